"""`pulumi-inference doctor`: checks that the cluster can run a stack. It changes nothing."""

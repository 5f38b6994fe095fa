"""`pulumi-inference doctor`: holds a stack against its cluster, and changes nothing."""

"""A stand-in for the kubelet: it runs each container of a pod as a process."""

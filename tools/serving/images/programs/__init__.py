"""What runs inside pods, on their Python. Each folder goes first on the PATH of one image."""

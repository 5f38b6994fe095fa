"""A node whose pods are real processes, and a gateway in front of them."""

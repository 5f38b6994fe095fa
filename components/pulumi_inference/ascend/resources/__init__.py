"""How Pulumi creates, changes and waits for an InferServiceSet."""

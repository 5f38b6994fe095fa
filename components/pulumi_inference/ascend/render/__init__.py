"""The manifests of an InferServiceSet and of what it needs."""

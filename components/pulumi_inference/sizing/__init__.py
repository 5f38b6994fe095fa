"""The command `new`: from a model and an accelerator to a service that fits."""

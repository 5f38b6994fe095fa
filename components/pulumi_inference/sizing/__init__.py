"""From a model and an accelerator to a service that fits."""

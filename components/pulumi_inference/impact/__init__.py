"""From a Pulumi preview to a report of what the change costs."""

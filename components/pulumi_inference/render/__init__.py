"""From a valid service to manifests. No Pulumi, no I/O, and the same bytes for the same input."""

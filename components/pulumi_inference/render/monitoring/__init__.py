"""PodMonitors and alerts."""

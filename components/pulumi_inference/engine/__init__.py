"""vLLM's command line: how the launcher starts it, and how to read it back from a container."""

"""vLLM. Its flags, variables and metrics are named in this folder alone."""

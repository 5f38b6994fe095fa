"""Programs that run in the Python which has vLLM, and not in ours."""

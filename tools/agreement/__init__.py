"""Asks real vLLM and the real picker what they accept: for our tables, and to measure our verdicts."""

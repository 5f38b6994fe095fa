"""The endpoint picker: reading, writing and judging its config, by release."""

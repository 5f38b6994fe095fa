"""The commands that only read files: `render` and `check`."""

"""From bytes to plain values that know their file and line."""

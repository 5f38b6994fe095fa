"""From files and stack keys to valid services."""

"""From Motor's files, or from a service with an `ascend` section, to a valid set."""

"""`make bench`: our cost beside the alternatives', measured in one run."""

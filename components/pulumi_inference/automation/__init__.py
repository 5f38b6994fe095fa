"""Runs Pulumi on a stack, through its Automation API."""

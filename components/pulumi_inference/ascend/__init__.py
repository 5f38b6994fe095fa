"""All that is particular to MindIE Motor on Ascend NPUs.

Each folder or file here is named after the layer that it belongs to, and imports only what that layer may.
`motor.py` holds the facts.
"""

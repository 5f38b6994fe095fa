"""Everything that is Pulumi's: parents, order, waits, ownership, outputs and live look-ups."""

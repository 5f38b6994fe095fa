"""All that asks a running cluster. Loading, rendering and checking never import it."""

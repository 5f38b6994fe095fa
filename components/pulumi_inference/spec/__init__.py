"""The models of what people write, and the rules between their fields."""

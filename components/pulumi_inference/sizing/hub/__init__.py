"""What the Hugging Face hub says about a model, and the command that stores it."""

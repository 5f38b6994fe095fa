"""A model's config and file sizes, from the Hugging Face hub."""

"""The InferServiceSets that run, and how one takes the place of another."""

"""The endpoint picker's config: reading it, writing it, and telling where it sends requests."""

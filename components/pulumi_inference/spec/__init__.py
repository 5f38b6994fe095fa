"""What people write: loading, merging and validation. It ends in frozen models."""

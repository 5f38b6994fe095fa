"""Real KEDA for the serving sandbox."""

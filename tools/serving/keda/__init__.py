"""KEDA for the serving sandbox: the real one, and a stand-in."""

"""A light stand-in for vLLM, for tests that need many pods or a KV hand-over.

It loads no model. It behaves as vLLM does towards Kubernetes, the picker, the sidecar and its own
workers, and every answer says which pods took part. Pods run it as the top-level package `stand_in`,
so its imports are relative.
"""

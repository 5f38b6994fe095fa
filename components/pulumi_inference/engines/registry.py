"""The engines, and which of them a service runs."""

from pulumi_inference.engines.base import Engine
from pulumi_inference.engines.vllm.engine import VLLM
from pulumi_inference.spec.service import Document

DEFAULT_ENGINE: Engine = VLLM


def engine_of(document: Document) -> Engine:
    """Returns the engine of a service. No field chooses one yet."""
    return DEFAULT_ENGINE

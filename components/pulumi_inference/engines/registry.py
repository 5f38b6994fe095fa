"""The engines, and which of them a service runs."""

from collections.abc import Iterator

from pulumi_inference.engines.base import Container, Engine
from pulumi_inference.engines.sglang.engine import SGLANG
from pulumi_inference.engines.vllm.engine import VLLM
from pulumi_inference.facts import defaults
from pulumi_inference.reading.errors import FieldError, not_one_of
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.service import Document

DEFAULT_ENGINE: Engine = VLLM
ENGINES: dict[str, Engine] = {engine.runtime: engine for engine in (VLLM, SGLANG)}


def engine_in(container: Container, otherwise: Engine = DEFAULT_ENGINE) -> Engine:
    """Returns the engine that a container's command starts."""
    others = (engine for engine in ENGINES.values() if engine is not otherwise)
    return next((engine for engine in others if engine.is_started_by(container)), otherwise)


def engine_of(document: Document) -> Engine:
    """Returns the engine that `spec.runtime` names, or else the one in a command of the user's own."""
    if document.spec.runtime in ENGINES:
        return ENGINES[document.spec.runtime]
    return engine_in(container_named(document.spec.template, defaults.MAIN))


def engine_rules(document: Document) -> Iterator[FieldError]:
    if (runtime := document.spec.runtime) and runtime not in ENGINES:
        yield FieldError(("spec", "runtime"), not_one_of(runtime, ENGINES))
    yield from engine_of(document).refusals(document)

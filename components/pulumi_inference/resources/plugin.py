"""Serves the components to Pulumi programs in any language."""

import argparse
import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import grpc
import pulumi
from pulumi.provider import ConstructResult, Provider
from pulumi.provider.server import ProviderServicer
from pulumi.runtime.proto import provider_pb2_grpc

from pulumi_inference.ascend.resources.component import InferServiceSet
from pulumi_inference.facts import tokens
from pulumi_inference.reading.errors import did_you_mean
from pulumi_inference.resources.component import outputs_of
from pulumi_inference.resources.plugin_schema import INPUTS, PACKAGE, schema
from pulumi_inference.resources.service import LLMInferenceService

_CLASSES = {tokens.SERVICE: LLMInferenceService, tokens.SET: InferServiceSet}
_LARGEST_MESSAGE = 400 * 2**20


def _with_integers(value: Any) -> Any:
    """Pulumi's protocol has only one kind of number, and a count must be a whole one."""
    if isinstance(value, dict):
        return {key: _with_integers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_integers(item) for item in value]
    if isinstance(value, pulumi.Output):
        return value.apply(_with_integers)
    return int(value) if isinstance(value, float) and value.is_integer() else value


class Components(Provider):
    """Makes the same components as a Python program does, with no parent of its own above them."""

    def __init__(self) -> None:
        release = version(PACKAGE)
        super().__init__(release, json.dumps(schema(release)))

    def construct(
        self,
        name: str,
        resource_type: str,
        inputs: Mapping[str, Any],
        options: pulumi.ResourceOptions | None = None,
    ) -> ConstructResult:
        if resource_type not in _CLASSES:
            raise pulumi.RunError(
                f"there is no component {resource_type}{did_you_mean(resource_type, _CLASSES)}"
            )
        known = INPUTS[resource_type]
        if unknown := [
            f"{name}: {key}: unknown key{did_you_mean(key, known)}" for key in inputs if key not in known
        ]:
            raise pulumi.RunError("\n".join(["invalid input, so nothing was changed:", *unknown]))
        arguments = {key.replace("userConfig", "user_config"): _with_integers(inputs[key]) for key in inputs}
        component = _CLASSES[resource_type](name, opts=options, **arguments)
        return ConstructResult(component.urn, outputs_of(component))


class _Servicer(ProviderServicer):
    """Passes our messages on as they are. The SDK's own would print a traceback for each."""

    async def Construct(self, request: Any, context: Any) -> Any:
        try:
            return await super().Construct(request, context)
        except pulumi.RunError as error:
            await context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))


def serve() -> None:
    """Answers Pulumi's engine on a free port of loopback, until the engine ends this process."""
    parser = argparse.ArgumentParser()
    parser.add_argument("engine")
    known, arguments = parser.parse_known_args()

    async def run() -> None:
        server = grpc.aio.server(options=[("grpc.max_receive_message_length", _LARGEST_MESSAGE)])
        provider_pb2_grpc.add_ResourceProviderServicer_to_server(
            _Servicer(Components(), arguments, known.engine), server
        )
        port = server.add_insecure_port("127.0.0.1:0")
        await server.start()
        print(port, flush=True)
        await server.wait_for_termination()

    with suppress(KeyboardInterrupt):
        asyncio.run(run())

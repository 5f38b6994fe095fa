"""Runs a Pulumi program under mocks, with no binary and no cluster, and returns plain data.

    from pulumi_inference import testing
    result = testing.run("__main__.py")
    assert result.one("Deployment", "chat-kserve").manifest["spec"]["replicas"] == 2

Mocks show what a program asks for. They show nothing of diffs, order or waits.
"""

import asyncio
import json
import logging
import runpy
from collections.abc import Callable, Coroutine, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from typing import Any

import pulumi
from pulumi.runtime import mocks, rpc

from pulumi_inference.facts import tokens
from pulumi_inference.resources import lookups, sdk

__all__ = ["UNKNOWN", "Resource", "Result", "Secret", "run"]
UNKNOWN = "<unknown>"
"""Stands in a preview for a value that only the update will know."""


@dataclass(frozen=True)
class Secret:
    """A value that Pulumi would encrypt."""

    value: Any


@dataclass(frozen=True)
class Resource:
    """One resource that the program registered, with its options."""

    type: str
    name: str
    """The logical name."""
    urn: str
    parent: str
    """The parent's URN."""
    manifest: dict[str, Any]
    """The inputs, after transforms."""
    depends_on: list[str] = field(default_factory=list)
    """URNs."""
    provider: str = ""
    """The provider's URN; empty for the default one."""
    protect: bool = False
    retain_on_delete: bool = False
    delete_before_replace: bool = False
    ignore_changes: list[str] = field(default_factory=list)
    replace_on_changes: list[str] = field(default_factory=list)
    timeouts: dict[str, str] = field(default_factory=dict)
    """By create, update and delete."""


@dataclass(frozen=True)
class Result:
    """All that a program asked for."""

    resources: list[Resource]
    """Components too, sorted by URN."""
    reads: list[str]
    """What was looked up in the cluster, as Kind/namespace/name."""
    warnings: list[str]
    outputs: dict[str, Any]
    """What the program exported."""

    @property
    def objects(self) -> list[Resource]:
        """The Kubernetes objects. Where a patch fills an object in, the patch stands for both."""
        objects = [resource for resource in self.resources if "kind" in resource.manifest]
        patched = {
            resource.urn.replace(f"{tokens.PATCH}::", "::")
            for resource in objects
            if resource.type.endswith(tokens.PATCH)
        }
        return [resource for resource in objects if resource.urn not in patched]

    @property
    def manifests(self) -> list[dict[str, Any]]:
        return [resource.manifest for resource in self.objects]

    def all(self, kind: str) -> list[Resource]:
        return [resource for resource in self.objects if resource.manifest["kind"] == kind]

    def one(self, kind: str, name: str | None = None) -> Resource:
        """Raises LookupError unless exactly one object has this kind and this `metadata.name`."""
        names = [resource.manifest.get("metadata", {}).get("name") for resource in self.all(kind)]
        matching = [
            resource for resource, own in zip(self.all(kind), names, strict=True) if name in (None, own)
        ]
        if len(matching) != 1:
            raise LookupError(f"expected one {kind} {name or ''}, but there are {names}")
        return matching[0]


def _plain(value: Any) -> Any:
    if hasattr(value, "keys"):
        fields = {key: _plain(item) for key, item in sorted(value.items())}
        is_secret = sdk.is_serialized_secret(fields)
        return Secret(fields["value"]) if is_secret else fields
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, str):
        return UNKNOWN if value == rpc.UNKNOWN else value
    return value if value is None or isinstance(value, int) else [_plain(item) for item in value]


class _Cluster(pulumi.runtime.Mocks):
    """Answers registrations, and look-ups from the given objects."""

    def __init__(self, objects: Iterable[Mapping[str, Any]], *, preview: bool) -> None:
        self.objects = {
            f"{o['kind']}/{o['metadata']['namespace']}/{o['metadata']['name']}": o for o in objects
        }
        self.preview = preview
        self.reads: list[str] = []
        self.transforms: dict[tuple[str, str], list[Any]] = {}

    def new_resource(self, args: pulumi.runtime.MockResourceArgs) -> tuple[str | None, dict[str, Any]]:
        self.transforms[args.typ, args.name] = list(getattr(args, "transforms", None) or ())
        if args.resource_id:
            self.reads.append(f"{args.typ.rpartition(':')[2]}/{args.resource_id}")
            return args.resource_id, dict(self.objects.get(self.reads[-1], {}))
        return None if self.preview else args.name, args.inputs

    def call(self, args: pulumi.runtime.MockCallArgs) -> tuple[dict[str, Any], None]:
        return {}, None


class _Recorder(mocks.MockMonitor):
    """Keeps every registration, with the options that Pulumi's mocks do not pass on."""

    def __init__(self, cluster: _Cluster) -> None:
        super().__init__(cluster)
        self.registered: list[Resource] = []

    def make_urn(self, parent: str, type_: str, name: str) -> str:
        """Makes a URN as the engine does. Pulumi's mocks keep only the nearest parent's type."""
        chain = parent.split("::")[2] + "$" if parent and "::pulumi:pulumi:Stack::" not in parent else ""
        return f"urn:pulumi:{pulumi.get_stack()}::{pulumi.get_project()}::{chain}{type_}::{name}"

    def RegisterResource(self, request: Any) -> Any:
        response = super().RegisterResource(request)  # type: ignore[no-untyped-call]
        timeouts = {step: getattr(request.customTimeouts, step) for step in ("create", "update", "delete")}
        resource = Resource(
            request.type,
            request.name,
            response.urn,
            request.parent,
            _plain(request.object),
            sorted(request.dependencies),
            request.provider.rpartition("::")[0],
            request.protect,
            request.retainOnDelete,
            request.deleteBeforeReplace,
            list(request.ignoreChanges),
            list(request.replaceOnChanges),
            {step: limit for step, limit in timeouts.items() if limit},
        )
        self.registered.append(resource)
        return response


class _Log(logging.Logger):
    """Keeps the program's warnings and errors."""

    def __init__(self) -> None:
        super().__init__("pulumi", logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def handle(self, record: logging.LogRecord) -> None:
        self.records.append(record)


def _as_the_engine_sees_it(resource: Resource, by_urn: dict[str, Resource], cluster: _Cluster) -> Resource:
    """Hands `transforms` down from a resource's parents, as the engine does."""
    lineage = [resource]
    while parent := by_urn.get(lineage[-1].parent):
        lineage.append(parent)
    inputs = resource.manifest
    for transform in (
        transform for owner in lineage for transform in cluster.transforms.get((owner.type, owner.name), ())
    ):
        is_custom = not resource.type.startswith(tokens.PREFIX)
        result = transform(
            pulumi.ResourceTransformArgs(
                is_custom, resource.type, resource.name, inputs, pulumi.ResourceOptions()
            )
        )
        inputs = dict(result.props) if result else inputs
    return replace(resource, manifest=inputs)


def _log_unless_run_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A check that fails after a look-up fails every input that waited for it. `run` raises it once."""
    if not isinstance(context.get("exception"), pulumi.RunError):
        loop.default_exception_handler(context)


def _run_apart(work: Coroutine[Any, Any, None]) -> None:
    """Runs on event loops of its own and closes them, so that other tests' Pulumi state stays as it is."""
    with (
        closing(asyncio.new_event_loop()) as for_mocks,
        asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner,
    ):
        runner.get_loop().set_default_executor(
            ThreadPoolExecutor(1, "mocks", asyncio.set_event_loop, (for_mocks,))
        )
        runner.get_loop().set_exception_handler(_log_unless_run_error)
        runner.run(work)


def run(
    program: Callable[[], object] | str | PathLike[str],
    *,
    config: Mapping[str, Any] | None = None,
    cluster: Iterable[Mapping[str, Any]] = (),
    preview: bool = False,
    project: str = "inference",
    stack: str = "test",
) -> Result:
    """Raises what the program raises: `pulumi.RunError` for bad input and failed checks.

    :param program: A function, or the path of a Python file.
    :param config: Stack keys, such as `inference:services`.
    :param cluster: The ServiceAccounts and ConfigMaps that look-ups find. Others read as empty.
    :param preview: Whether the ids of new resources stay unknown.
    """
    fake, log = _Cluster(cluster, preview=preview), _Log()
    recorder = _Recorder(fake)
    exported: dict[str, Any] = {}

    async def work() -> None:
        sdk.forget_last_program()
        lookups.SETTLE_SECONDS.set(0)
        pulumi.runtime.set_mocks(fake, project, stack, preview, log, recorder)
        pulumi.runtime.set_all_config(
            {k: v if isinstance(v, str) else json.dumps(v) for k, v in (config or {}).items()}
        )
        try:
            if callable(program):
                program()
            else:
                runpy.run_path(fspath(program), run_name="__main__")
            exported.update(_plain(await sdk.serialized_exports()))
        finally:
            await sdk.end_program()

    try:
        _run_apart(work())
    except pulumi.RunError as error:
        errors = [record.getMessage() for record in log.records if record.levelno >= logging.ERROR]
        raise pulumi.RunError("\n".join([str(error), *errors])) from None
    registered = [resource for resource in recorder.registered if resource.type != "pulumi:pulumi:Stack"]
    by_urn = {resource.urn: resource for resource in registered}
    if twice := [resource.urn for resource in registered if by_urn[resource.urn] is not resource]:
        raise pulumi.RunError(f"duplicate resource URN {twice[0]}")
    resources = [_as_the_engine_sees_it(by_urn[urn], by_urn, fake) for urn in sorted(by_urn)]
    return Result(resources, sorted(fake.reads), [record.getMessage() for record in log.records], exported)

"""Runs Pulumi on the project's own state and backend, for one service alone."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import psutil

from pulumi_inference.adopt.cluster import AdoptionError, wait_for
from pulumi_inference.adopt.record import Record
from pulumi_inference.automation.command import PulumiError, RunOptions
from pulumi_inference.automation.guardian import is_alive
from pulumi_inference.automation.stack import PulumiStack
from pulumi_inference.facts import kinds, tokens
from pulumi_inference.facts.untyped import dig, mapping, mappings
from pulumi_inference.loading.adoptions import ADOPTING_VARIABLE
from pulumi_inference.loading.services import KServeService
from pulumi_inference.loading.stack_file import StackConfig
from pulumi_inference.plan import Plan
from pulumi_inference.render.rendered import OWN, SET, Rendered

# From 4.29 the provider creates over an existing object only with the first of these:
# https://github.com/pulumi/pulumi-kubernetes/blob/v4.32.0/provider/pkg/await/await.go, Creation
_TAKE_OVER = {"PULUMI_K8S_UPSERT_EXISTING_OBJECTS": "true", "PULUMI_K8S_ENABLE_PATCH_FORCE": "true"}
_NEEDED_KEYS = ("upsertExistingObjects", "enablePatchForce", "enableServerSideApply")
# A file backend empties a state's metadata file before it writes it again:
# https://github.com/google/go-cloud/blob/master/blob/fileblob/attrs.go, setAttrs
_EMPTY_METADATA = "failed to load checkpoint: EOF"
_EMPTY_METADATA_HINT = (
    "A killed run may have left an empty .json.attrs file under the backend's .pulumi/stacks. "
    "Delete that file, which holds no state"
)
_LOCK_HOLDER = re.compile(r"\(pid (\d+)\)")


def _has_ended(pid: int) -> bool:
    try:
        process = psutil.Process(pid)
        return "pulumi" not in process.name() or not is_alive(process)
    except psutil.NoSuchProcess:
        return True


class ServiceUpdate:
    """The runs of Pulumi that put one service into the state. They leave the stack's other services alone."""

    def __init__(
        self, config: StackConfig, options: RunOptions, plan: Plan, rendered: Rendered, record: Record
    ) -> None:
        self._plan, self._rendered, self._record = plan, rendered, record
        self._prefix = f"urn:pulumi:{config.name.rpartition('/')[2]}::{config.project.name}"
        variables = _TAKE_OVER | {ADOPTING_VARIABLE: rendered.service.key}
        self._stack = PulumiStack(config, options, variables, record.note_pulumi_process)

    def _urn(self, name: str, *types: str) -> str:
        return f"{self._prefix}::{'$'.join(types)}::{name}"

    def _own_urn(self, rendered: Rendered, suffix: str = "", *types: str) -> str:
        own = tokens.SERVICE if isinstance(rendered.service, KServeService) else tokens.SET
        return self._urn(rendered.service.logical_name + suffix, own, *types)

    def _service_urns(self) -> Iterator[str]:
        rendered = self._rendered
        yield self._own_urn(rendered)
        for child in rendered.children:
            is_direct = child.parent == OWN or (
                child.parent == SET and not isinstance(rendered.service, KServeService)
            )
            part = () if is_direct else (tokens.PREFIX + child.parent.component,)
            yield self._own_urn(rendered, child.parent.suffix if part else "", *part)
            for token in tokens.tokens_of(kinds.kind_of(child.manifest)):
                yield self._own_urn(rendered, child.suffix, *part, token)

    def _shared_urns(self) -> Iterator[str]:
        """A look-up is read in every run, and needs its namespace and the first service that asks for it."""
        for namespace in self._plan.new_namespaces:
            yield self._urn(namespace["metadata"]["name"], tokens.token_of(kinds.NAMESPACE) + tokens.PATCH)
        askers = {lookup: one for one in reversed(self._plan.services) for lookup in one.facts_asked_for}
        yield from map(self._own_urn, askers.values())
        # Another service may have been the first until now. Pulumi then has to forget what that one read.
        yield from (
            urn for urn, one in self._stored().items() if one.get("external") and tokens.PREFIX in urn
        )

    def _run_unlocked(self, operation: Callable[..., object], **options: object) -> None:
        """Removes the stack's lock if a killed run of ours has left it, and no other."""
        run = partial(operation, on_output=print, show_secrets=False, **options)
        try:
            run()
        except PulumiError as error:
            holders = set(map(int, _LOCK_HOLDER.findall(str(error))))
            if not (holders and holders <= set(self._record.pulumi_processes())):
                raise AdoptionError(f"Pulumi has failed. {error}".strip()) from None
            self._stack.api.cancel()
            run()

    def _state(self) -> dict[str, Any]:
        try:
            return dict(self._stack.api.export_stack().deployment or {})
        except PulumiError as error:
            next_step = f"\n{_EMPTY_METADATA_HINT}" if _EMPTY_METADATA in str(error) else ""
            raise AdoptionError(f"Pulumi's state cannot be read. {error}{next_step}") from None

    def wait_for_earlier_runs(self) -> None:
        """Pulumi may have outlived the run that started it."""
        for pid in self._record.pulumi_processes():
            wait_for(f"Pulumi's process {pid} to end", partial(_has_ended, pid))

    def try_program(self, context: str) -> None:
        """Previews the component alone, which already needs the backend, the secrets and the program."""
        targets = {self._own_urn(self._rendered), *self._shared_urns()}
        done = self._stack.preview(*(f"--target={urn}" for urn in sorted(targets)))
        preview = done.document
        if done.has_failed:
            errors = [
                one["message"]
                for one in mappings(preview.get("diagnostics"))
                if one["severity"] in ("error", "info#err")
            ]
            raise AdoptionError(f"pulumi preview has failed. {''.join([*errors, done.stderr]).strip()}")
        config = {key.removeprefix("kubernetes:"): value for key, value in mapping(preview, "config").items()}
        if config.get("context", context) not in (context, "[secret]"):
            raise AdoptionError(f"the stack deploys to the context {config['context']}, and not to {context}")
        for key in (
            *(key for key in _NEEDED_KEYS if config.get(key) == "false"),
            *config.keys() & {"renderYamlToDirectory"},
        ):
            raise AdoptionError(
                f"with its kubernetes:{key}, the stack cannot take over objects. Remove that key"
            )

    def up(self) -> None:
        own = set(self._service_urns())
        pending = {dig(one, "resource", "urn") for one in mappings(self._state().get("pending_operations"))}
        if pending and pending <= own:
            # What a killed run was creating exists already, and the next run takes it over again.
            stored = sorted(own & self._stored().keys())
            self._run_unlocked(self._stack.api.refresh, clear_pending_creates=True, target=stored)
        targets = sorted({*own, *self._shared_urns()})
        self._run_unlocked(self._stack.api.up, suppress_outputs=True, target=targets)

    def _stored(self) -> dict[str, Any]:
        return {resource["urn"]: resource for resource in mappings(self._state().get("resources"))}

    def field_managers(self) -> set[str]:
        """Returns the managers under which Pulumi applies the children. Raises if its state lacks one."""
        stored, own = self._stored(), set(self._service_urns())
        if missing := sorted(own - stored.keys()):
            raise AdoptionError(f"Pulumi's state lacks {missing[0]}. The program must call deploy_stack()")
        return {manager for urn in own if (manager := dig(stored[urn], "outputs", "__fieldManager"))}

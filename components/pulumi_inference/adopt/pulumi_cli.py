"""Runs Pulumi on the project's own state and backend, for one service alone."""

import json
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pulumi_inference.adopt.cluster import AdoptionError, wait_for
from pulumi_inference.adopt.record import Record
from pulumi_inference.facts import kinds, tokens
from pulumi_inference.facts.untyped import dig, mapping, mappings
from pulumi_inference.loading.adoptions import ADOPTING_VARIABLE
from pulumi_inference.loading.services import KServeService
from pulumi_inference.loading.stack_file import project_name
from pulumi_inference.plan import Plan
from pulumi_inference.render.rendered import OWN, SET, Rendered

# From 4.29 the provider creates over an existing object only with the first of these:
# https://github.com/pulumi/pulumi-kubernetes/blob/v4.32.0/provider/pkg/await/await.go, Creation
_TAKE_OVER = {"PULUMI_K8S_UPSERT_EXISTING_OBJECTS": "true", "PULUMI_K8S_ENABLE_PATCH_FORCE": "true"}
_NEEDED_KEYS = ("upsertExistingObjects", "enablePatchForce", "enableServerSideApply")
# A file backend empties a state's metadata file before it writes it again:
# https://github.com/google/go-cloud/blob/master/blob/fileblob/attrs.go, setAttrs
_EMPTY_METADATA = "failed to load checkpoint: EOF"
_MEND_EMPTY_METADATA = (
    "A killed run may have left an empty .json.attrs file under the backend's .pulumi/stacks. "
    "Delete that file, which holds no state"
)
_LOCK_HOLDER = re.compile(r"\(pid (\d+)\)")


class PulumiCli(NamedTuple):
    """How Pulumi is started for a stack."""

    command: Callable[..., list[str]]
    """Turns Pulumi's arguments into a command line."""
    environment: dict[str, str]


def _has_ended(pid: int) -> bool:
    listed = subprocess.run(
        ["ps", "-o", "stat=,comm=", "-p", str(pid)], capture_output=True, text=True
    ).stdout
    return "pulumi" not in listed or listed.lstrip().startswith("Z")


class ServiceUpdate:
    """The runs of Pulumi that put one service into the state. They leave the stack's other services alone."""

    def __init__(self, cli: PulumiCli, stack: str, plan: Plan, rendered: Rendered, record: Record) -> None:
        self._cli, self._plan, self._rendered, self._record = cli, plan, rendered, record
        self._prefix = f"urn:pulumi:{stack.rpartition('/')[2]}::{project_name()}"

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

    def _run(self, *arguments: str, shows_output: bool = False) -> subprocess.CompletedProcess[str]:
        command = self._cli.command(*arguments)
        environment = self._cli.environment | _TAKE_OVER | {ADOPTING_VARIABLE: self._rendered.service.key}
        output = None if shows_output else subprocess.PIPE
        try:
            process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                text=True,
            )
        except OSError as error:
            raise AdoptionError(f"{Path(command[0]).name} cannot be started: {error.strerror}") from None
        self._record.note_pulumi_process(process.pid)
        printed, errors = process.communicate()
        return subprocess.CompletedProcess(command, process.returncode, printed or "", errors)

    def _run_unlocked(self, *arguments: str) -> None:
        """Lifts the stack's lock if a killed run of ours has left it, and no other."""
        done = self._run(*arguments, "--yes", "--skip-preview", shows_output=True)
        holders = set(map(int, _LOCK_HOLDER.findall(done.stderr)))
        if done.returncode and holders and holders <= set(self._record.pulumi_processes()):
            self._run("cancel", "--yes")
            done = self._run(*arguments, "--yes", "--skip-preview", shows_output=True)
        if done.returncode:
            raise AdoptionError(f"pulumi {arguments[0]} has failed. {done.stderr}".strip())

    def _state(self) -> dict[str, Any]:
        done = self._run("stack", "export")
        if done.returncode:
            next_step = f"\n{_MEND_EMPTY_METADATA}" if _EMPTY_METADATA in done.stderr else ""
            raise AdoptionError(f"Pulumi's state cannot be read. {done.stderr.strip()}{next_step}")
        return mapping(json.loads(done.stdout), "deployment")

    def wait_for_earlier_runs(self) -> None:
        """Pulumi may have outlived the run that started it."""
        for pid in self._record.pulumi_processes():
            wait_for(f"Pulumi's process {pid} to end", partial(_has_ended, pid))

    def try_program(self, context: str) -> None:
        """Previews the component alone, which already needs the backend, the secrets and the program."""
        targets = {self._own_urn(self._rendered), *self._shared_urns()}
        done = self._run(
            "preview", "--json", "--refresh=false", *(f"--target={urn}" for urn in sorted(targets))
        )
        preview = json.loads(done.stdout) if done.stdout.startswith("{") else {}
        if done.returncode:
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
            self._run_unlocked(
                "refresh",
                "--clear-pending-creates",
                *(f"--target={urn}" for urn in sorted(own & self._stored().keys())),
            )
        targets = (f"--target={urn}" for urn in sorted({*own, *self._shared_urns()}))
        self._run_unlocked("up", "--refresh=false", "--suppress-outputs", *targets)

    def _stored(self) -> dict[str, Any]:
        return {resource["urn"]: resource for resource in mappings(self._state().get("resources"))}

    def field_managers(self) -> set[str]:
        """Returns the managers under which Pulumi applies the children. Raises if its state lacks one."""
        stored, own = self._stored(), set(self._service_urns())
        if missing := sorted(own - stored.keys()):
            raise AdoptionError(f"Pulumi's state lacks {missing[0]}. The program must call deploy_stack()")
        return {manager for urn in own if (manager := dig(stored[urn], "outputs", "__fieldManager"))}

"""One pod's life: its network and volumes, its containers in their order, and its removal."""

import asyncio
import shutil
import time
from pathlib import Path
from typing import Any

from pulumi_inference.cluster.client import Kube
from pulumi_inference.facts.kinds import Manifest
from tools.installs import ToolError
from tools.serving.files import NodeFiles
from tools.serving.kubelet import status
from tools.serving.kubelet.container import Container
from tools.serving.kubelet.errors import CannotStartError
from tools.serving.kubelet.probes import Target
from tools.serving.kubelet.process_spec import process_spec
from tools.serving.kubelet.references import References
from tools.serving.kubelet.reporter import Reporter
from tools.serving.kubelet.runtime import Process
from tools.serving.kubelet.volumes import Volumes
from tools.serving.network import NODE_ADDRESS, PodNetwork

_LONGEST_TERMINATION_MESSAGE = 2048


class Deletion:
    """The grace periods with which a pod is deleted: the first, and a shorter one that may follow."""

    def __init__(self) -> None:
        self.first: asyncio.Future[int] = asyncio.Future()
        self.shorter: asyncio.Future[int] = asyncio.Future()

    def request(self, grace_seconds: int) -> None:
        if not self.first.done():
            self.first.set_result(grace_seconds)
        elif grace_seconds < self.first.result() and not self.shorter.done():
            self.shorter.set_result(grace_seconds)


class Pod:
    """Runs one bound pod, from its volumes to its removal."""

    def __init__(self, manifest: Manifest, network: PodNetwork, kube: Kube, files: NodeFiles) -> None:
        spec = manifest["spec"]
        self.grace_seconds: int = spec["terminationGracePeriodSeconds"]
        self._manifest, self._network, self._files = manifest, network, files
        self._folder = files.pods / manifest["metadata"]["uid"]
        self._references = References(kube, manifest, network.address)
        claims = files.claims / manifest["metadata"]["namespace"]
        self._volumes = Volumes(self._folder / "volumes", claims, spec, self._references)
        self._reporter = Reporter(kube, manifest)
        self._reported: Manifest = {"conditions": [], "startTime": status.now()}

        init_policy = "Never" if spec["restartPolicy"] == "Never" else "OnFailure"
        self._init = [Container(self, entry, init_policy) for entry in spec.get("initContainers", [])]
        self._main = [Container(self, entry, spec["restartPolicy"]) for entry in spec["containers"]]
        self._is_initialized = False

    async def run(self, deletion: Deletion) -> None:
        """Runs the pod until it is deleted, and then removes it."""
        deleted = deletion.first
        running = asyncio.create_task(self._run_containers())
        endings: list[asyncio.Future[Any]] = [running, deleted]
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        running.cancel()
        cutting_short = asyncio.create_task(self._kill_containers_after(deletion.shorter))
        await self._stop_containers(deleted.result() if deleted.done() else self.grace_seconds)
        cutting_short.cancel()
        await deleted
        await self._volumes.unmount()
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)
        await self._reporter.remove_pod()

    async def start_process(self, container: Manifest) -> Target:
        address, log = self._network.address, self._log(container)
        etc = self._folder / "etc" / container["name"]
        try:
            await self._volumes.create_missing()
            spec = await asyncio.to_thread(
                process_spec, self._manifest, container, address, self._references, self._volumes, etc
            )
            return Target(container, address, await Process.start(spec, self._network.pause_pid, log))
        except (ToolError, OSError, ValueError) as error:
            raise CannotStartError(str(error), "CreateContainerError") from error

    def _log(self, container: Manifest) -> Path:
        metadata = self._manifest["metadata"]
        return self._files.container_log(metadata["namespace"], metadata["name"], container["name"])

    def last_lines(self, container: Manifest) -> str:
        return self._log(container).read_text(errors="replace")[-_LONGEST_TERMINATION_MESSAGE:]

    def warn(self, reason: str, message: str) -> None:
        self._reporter.warning(reason, message)

    def status_changed(self) -> None:
        init = [container.status for container in self._init]
        main = [container.status for container in self._main]
        current = {
            "phase": status.phase(init, main),
            "conditions": status.conditions(init, main, self._is_initialized, self._reported["conditions"]),
            "initContainerStatuses": [container.manifest() for container in init],
            "containerStatuses": [container.manifest() for container in main],
            "hostIP": NODE_ADDRESS,
            "podIP": self._network.address,
            "podIPs": [{"ip": self._network.address}, {"$patch": "replace"}],
            "startTime": self._reported["startTime"],
        }
        if current != self._reported:
            self._reported = current
            self._reporter.status(current)

    async def _run_containers(self) -> None:
        """Returns when no main container will run again. Cancelling it leaves the containers running."""
        self.status_changed()
        for container in self._init:
            life = container.start()
            if container.status.is_sidecar:
                await container.has_started.wait()
                continue
            await asyncio.wait([life])
            if not container.status.has_succeeded:
                return
            container.status.is_ready = True
        self._is_initialized = True
        await asyncio.wait([container.start() for container in self._main])

    async def _kill_containers_after(self, grace_seconds: asyncio.Future[int]) -> None:
        await asyncio.sleep(await grace_seconds)
        for container in (*self._main, *self._init):
            container.kill()

    async def _stop_containers(self, grace_seconds: int) -> None:
        """Sidecars stop last, in reverse order, within the same grace period."""
        deadline = time.monotonic() + grace_seconds
        await asyncio.gather(*(container.stop(deadline) for container in self._main))
        for container in reversed(self._init):
            await container.stop(deadline)
        self.status_changed()

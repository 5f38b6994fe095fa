"""Tells the API server about one pod: its status, its events and its end."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial

from pulumi_inference.cluster.client import ApiError, Kube
from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts.kinds import Manifest
from tools.serving.kubelet.status import now


class Reporter:
    """Sends in order, in the background. It names the pod's UID, so a successor of that name is safe."""

    def __init__(self, kube: Kube, pod: Manifest) -> None:
        self._kube = kube
        self._identity = {key: pod["metadata"][key] for key in ("namespace", "name", "uid")}
        self._namespace, self._name, self._uid = self._identity.values()
        self._requests: asyncio.Queue[Callable[[], object]] = asyncio.Queue()
        self._sender = asyncio.create_task(self._send_all())

    def status(self, status: Manifest) -> None:
        # A strategic merge keeps the scheduler's condition.
        patch = {"metadata": {"uid": self._uid}, "status": status}
        media = "application/strategic-merge-patch+json"
        self._requests.put_nowait(
            partial(self._kube.patch, POD, self._namespace, self._name, patch, "status", media)
        )

    def warning(self, reason: str, message: str) -> None:
        event = {
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {"namespace": self._namespace, "generateName": f"{self._name}."},
            "involvedObject": {"apiVersion": "v1", "kind": "Pod", **self._identity},
            "type": "Warning",
            "reason": reason,
            "message": message,
            "lastTimestamp": now(),
        }
        self._requests.put_nowait(partial(self._kube.create, event))

    async def remove_pod(self) -> None:
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": self._uid}}
        self._requests.put_nowait(partial(self._kube.delete, POD, self._namespace, self._name, options))
        await self._requests.join()
        self._sender.cancel()

    async def _send_all(self) -> None:
        while True:
            await self._send(await self._requests.get())
            self._requests.task_done()

    async def _send(self, request: Callable[[], object]) -> None:
        """Repeats the request until the API server takes or refuses it."""
        while True:
            try:
                await asyncio.to_thread(request)
                return
            except OSError as error:
                logging.warning("%s/%s: %s", self._namespace, self._name, error)
                if isinstance(error, ApiError) and error.status < 500 and error.status != 429:
                    return
            await asyncio.sleep(1)

"""Keeps an update going until each workload has rolled out, and says how far it is and what blocks it."""

import asyncio
import time
from typing import TYPE_CHECKING

import pulumi

from pulumi_inference.ascend.resources.lifecycle import set_seconds
from pulumi_inference.checks.api import COUNT_LOST
from pulumi_inference.cluster.address import ClusterAddress, ClusterError
from pulumi_inference.facts import defaults, kinds, labels, tags
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.resources import connection
from pulumi_inference.resources.lifecycle import update_seconds
from pulumi_inference.resources.objects import KubernetesObject

if TYPE_CHECKING:
    from pulumi_inference.ascend.cluster.succession import SetFollower
    from pulumi_inference.cluster.client import Kube
    from pulumi_inference.cluster.waiting import DownloadFollower, Follower, Report

    AnyFollower = DownloadFollower | Follower | SetFollower

_QUIET_SECONDS = 10
"""A change that is over this soon gets no message."""
_SECONDS_BETWEEN_REPORTS = 30
_SECONDS_WITHOUT_AN_ANSWER = 120
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.2, 3.0


class RolloutWait:
    """The wait for one workload, one InferServiceSet, or one download."""

    def __init__(
        self, resource: KubernetesObject, manifest: Manifest, rendered: Rendered, owner: pulumi.Resource
    ) -> None:
        self._resource, self._manifest, self._rendered, self._owner = resource, manifest, rendered, owner
        self._server = rendered.server_of(manifest)
        self._follower: AnyFollower | None = None
        self._is_download = kinds.kind_of(manifest) is kinds.JOB
        self._subject = f"{manifest['kind']} {manifest['metadata']['name']}"
        self._started = self._reported_at = time.monotonic()
        self._reported, self._warned = "", set[tuple[str, str]]()

    async def run(self, namespace: pulumi.Input[str]) -> None:
        """Returns when the rollout is complete. Raises RunError where it cannot be."""
        if not (address := await connection.address_for(self._owner)):
            return
        applied = asyncio.ensure_future(self._resource.metadata.future())
        place = self._manifest["metadata"] | {"namespace": await pulumi.Output.from_input(namespace).future()}
        while not (await asyncio.wait([applied], timeout=_QUIET_SECONDS))[0]:
            await self._explain_providers_wait(address, place)
        metadata = applied.result()
        # An update with --target skips what it does not name.
        is_followed = (
            self._rendered.set_with_revisions or kinds.kind_of(self._manifest) is not kinds.INFER_SERVICE_SET
        )
        if metadata and "uid" in metadata and is_followed:
            await self._follow(address, metadata)

    def _new_follower(self) -> "AnyFollower":
        from pulumi_inference.ascend.cluster.succession import SetFollower
        from pulumi_inference.cluster.waiting import DownloadFollower, Follower

        if self._is_download:
            return DownloadFollower(self._rendered)
        if rendered_set := self._rendered.set_with_revisions:
            return SetFollower(self._manifest, rendered_set, waits=self._rendered.service.waits)
        return Follower(self._manifest, self._server, waits=self._rendered.service.waits)

    @property
    def _allowed_seconds(self) -> int:
        if self._is_download:
            return defaults.DOWNLOAD_SECONDS
        return set_seconds(self._rendered) if self._rendered.ascend else update_seconds(self._server)

    def _live(self, kube: "Kube", metadata: Manifest) -> tuple["AnyFollower", Manifest | None]:
        self._follower = self._follower or self._new_follower()
        return self._follower, kube.get(
            kinds.kind_of(self._manifest), metadata["namespace"], metadata["name"]
        )

    async def _explain_providers_wait(self, address: ClusterAddress, place: Manifest) -> None:
        def look(kube: "Kube") -> "Report | None":
            follower, live = self._live(kube, place)
            return follower.look(kube, live) if live else None

        try:
            if self._rendered.service.waits and (report := await connection.ask(address, look)):
                self._say(report)
        except ClusterError as error:
            self._warn_once("unseen", f"cannot tell how far it is: {error}")

    async def _follow(self, address: ClusterAddress, metadata: Manifest) -> None:
        def advance(kube: "Kube") -> "Report | None":
            follower, live = self._live(kube, metadata)
            if not live or live["metadata"]["uid"] != metadata["uid"]:
                return None
            return follower.advance(kube, live)

        is_only_wait = dig(metadata, "annotations", labels.WAIT_FOR) == labels.CONTROLLER_HAS_SEEN_IT
        is_only_wait |= self._is_download and self._rendered.service.waits
        answered = time.monotonic()
        deadline, pause = answered + self._allowed_seconds, _SHORTEST_PAUSE
        while True:
            try:
                report = await connection.ask(address, advance)
            except ClusterError as error:
                if self._gives_up_asking(error, time.monotonic() - answered, is_only_wait=is_only_wait):
                    return
            else:
                if report is None:
                    message = "is not the object that Pulumi's state holds. Run pulumi up --refresh"
                    if is_only_wait:
                        raise pulumi.RunError(f"{self._rendered.service.key}: {self._subject} {message}")
                    self._warn_once("gone", message)
                    return
                if report.is_done:
                    return
                answered = time.monotonic()
                self._say(report)
                if report.fatal_cause or answered > deadline:
                    raise self._failure(report)
            await asyncio.sleep(pause)
            pause = min(pause * 1.3, _LONGEST_PAUSE)

    def _gives_up_asking(self, error: ClusterError, seconds: float, *, is_only_wait: bool) -> bool:
        """Raises RunError where the provider has not waited either, so that nobody has seen a ready pod."""
        if seconds < (_SECONDS_WITHOUT_AN_ANSWER if is_only_wait else _QUIET_SECONDS):
            if seconds > _QUIET_SECONDS:
                self._warn_once("unseen", f"cannot tell how far it is: {error}")
            return False
        if is_only_wait:
            raise pulumi.RunError(f"{self._rendered.service.key}: cannot follow {self._subject}: {error}")
        if self._server and not self._rendered.service.waives(COUNT_LOST):
            message = f"cannot follow {self._subject}, so its count may not be the intended one: {error}"
            pulumi.log.warn(tags.tagged(COUNT_LOST, message), self._owner)
        return True

    def _failure(self, report: "Report") -> pulumi.RunError:
        why = "the error is permanent" if report.fatal_cause else "it has taken too long"
        causes = [report.fatal_cause] if report.fatal_cause else report.causes
        lines = [
            f"{self._rendered.service.key}: gave up on {self._subject} ({report.progress}), as {why}.",
            *(line for cause in causes for line in cause.lines()),
            "Nothing was rolled back. Fix the cause or revert the change, and run pulumi up again.",
        ]
        return pulumi.RunError("\n".join(lines))

    def _warn_once(self, key: str, text: str, detail: str = "") -> None:
        if (key, detail) not in self._warned:
            self._warned.add((key, detail))
            pulumi.log.warn(f"{self._subject}: {text}", self._owner)

    def _say(self, report: "Report") -> None:
        now = time.monotonic()
        if now - self._started < _QUIET_SECONDS:
            return
        for cause in (cause for cause in report.causes if cause.is_fault):
            # While it runs, Pulumi shows only the first line of a warning.
            headline, *last_lines, next_step = cause.lines()
            self._warn_once(cause.reason, "\n".join([headline + next_step, *last_lines]), cause.message)
        text = "; ".join([report.progress, *(cause.lines()[0] for cause in report.causes)])
        if text != self._reported or now - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
            self._reported, self._reported_at = text, now
            waited = f"{self._subject}, after {now - self._started:.0f} s: {text}"
            pulumi.log.info(waited, self._owner, ephemeral=True)

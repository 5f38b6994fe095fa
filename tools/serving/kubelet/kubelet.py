"""Starts every pod that the scheduler has bound, on whichever node, and passes its deletion on."""

import asyncio
import shutil

from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts.kinds import Manifest
from tools.serving.cluster import Cluster
from tools.serving.files import NodeFiles
from tools.serving.kubelet.pod import Deletion, Pod
from tools.serving.network import pod_network


async def _run_pod(manifest: Manifest, deletion: Deletion, cluster: Cluster, files: NodeFiles) -> None:
    async with pod_network() as network:
        await Pod(manifest, network, cluster.kube, files).run(deletion)


def _has_ended(pod: Manifest) -> bool:
    """Whether it ran to its end before this kubelet started, and is only kept for its status."""
    return pod["status"]["phase"] in ("Succeeded", "Failed") and "deletionTimestamp" not in pod["metadata"]


async def run_pods(cluster: Cluster, files: NodeFiles) -> None:
    # After a restart of the node, its pods start again with empty volumes.
    shutil.rmtree(files.pods, ignore_errors=True)
    files.logs.mkdir(exist_ok=True)
    deletions: dict[str, Deletion] = {}
    async with asyncio.TaskGroup() as group:
        async for _ in cluster.changes():
            bound = {pod["metadata"]["uid"]: pod for pod in cluster.items(POD) if pod["spec"].get("nodeName")}
            for uid, pod in bound.items():
                if uid not in deletions and not _has_ended(pod):
                    deletions[uid] = Deletion()
                    group.create_task(_run_pod(pod, deletions[uid], cluster, files))
            for uid, deletion in list(deletions.items()):
                # A pod that was deleted by force is gone at once, and gets no grace.
                grace = bound[uid]["metadata"].get("deletionGracePeriodSeconds") if uid in bound else 0
                if grace is not None:
                    deletion.request(grace)
                if uid not in bound:
                    del deletions[uid]

"""What a new sandbox holds: CRDs, LeaderWorkerSet's webhooks, a Gateway, nodes and volumes."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from pulumi_inference.cluster.kinds import GATEWAY
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Kind, Manifest
from pulumi_inference.spec.settings import GatewaySettings

MISSING_REGISTRY = "missing.invalid"
STORAGE_CLASS = "sandbox"


class NodePool(NamedTuple):
    """Nodes that are all alike."""

    name: str
    size: int
    labels: dict[str, str]
    accelerators: dict[str, str]


NODE_POOLS = (
    NodePool("gpu", 16, {"nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3"}, {"nvidia.com/gpu": "8"}),
    NodePool(
        "npu",
        4,
        {"accelerator": "huawei-Ascend910", "accelerator-type": "module-a3-16"},
        {"huawei.com/Ascend910": "16"},
    ),
)


def _documents(file: Path) -> list[Manifest]:
    return [document for document in yaml.load_all(file.read_text(), yaml.CSafeLoader) if document]


def _permissive_crd(kind: Kind) -> Manifest:
    version: Manifest = {
        "name": kind.api_version.partition("/")[2],
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
    }
    if kind is kinds.INFER_SERVICE_SET:
        # Or each report of the operator would be a new generation.
        version["subresources"] = {"status": {}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{kind.plural}.{kind.group}",
            # The API server demands this of groups under k8s.io.
            "annotations": {"api-approved.kubernetes.io": "unapproved, a stand-in"},
        },
        "spec": {
            "group": kind.group,
            "scope": "Namespaced",
            "names": {"kind": kind.kind, "plural": kind.plural},
            "versions": [version],
        },
    }


def crd(kind: Kind, folder: Path | None) -> Manifest:
    """Returns the definition in `folder/<plural>.<group>.yaml`, else one that accepts anything."""
    file = folder / f"{kind.plural}.{kind.group}.yaml" if folder else None
    return _documents(file)[0] if file and file.exists() else _permissive_crd(kind)


def crds(lws: Path, folder: Path | None) -> Iterator[Manifest]:
    """Yields the definition of every custom kind that we create, and of Gateways."""
    yield from _documents(lws / "crds.yaml")
    for kind in (*kinds.KINDS.values(), GATEWAY):
        if kind.provided_by and kind != kinds.LWS:
            yield crd(kind, folder)


def lws_webhooks(lws: Path, port: int, certificate: Path) -> Iterator[Manifest]:
    """Yields LeaderWorkerSet's webhook configurations, pointed at its process on loopback."""
    bundle = base64.b64encode(certificate.read_bytes()).decode()
    for configuration in _documents(lws / "webhooks.yaml"):
        for webhook in configuration["webhooks"]:
            path = webhook["clientConfig"]["service"]["path"]
            webhook["clientConfig"] = {"url": f"https://127.0.0.1:{port}{path}", "caBundle": bundle}
            if webhook["rules"][0]["resources"] == ["pods"]:
                only_groups = {"key": "leaderworkerset.sigs.k8s.io/name", "operator": "Exists"}
                webhook["objectSelector"] = {"matchExpressions": [only_groups]}
        yield configuration


def kwok_stages(kwok: Path) -> list[Manifest]:
    """Returns how kwok plays the nodes.

    A pod becomes ready, and a Job's pod then succeeds, unless its image is in `MISSING_REGISTRY`.
    """
    stages = {file.stem: _documents(file)[0] for file in sorted(kwok.glob("*.yaml"))}
    ready = stages["pod-ready"]
    is_missing = {"key": f'.spec.containers[0].image | startswith("{MISSING_REGISTRY}/")', "values": ["true"]}
    waiting = {"reason": "ErrImagePull", "message": "the image was not found"}
    container = {
        "name": "{{ (index .spec.containers 0).name }}",
        "ready": False,
        "state": {"waiting": waiting},
    }
    is_new = {"key": ".status.containerStatuses", "operator": "DoesNotExist"}
    missing = {
        "resourceRef": ready["spec"]["resourceRef"],
        "selector": {"matchExpressions": [is_missing | {"operator": "In"}, is_new]},
        "next": {"statusTemplate": json.dumps({"containerStatuses": [container]})},
    }
    ready["spec"]["selector"]["matchExpressions"].append(is_missing | {"operator": "NotIn"})
    of_job = {"key": ".metadata.ownerReferences.[].kind", "operator": "In", "values": ["Job"]}
    is_running = {"key": ".status.phase", "operator": "In", "values": ["Running"]}
    succeeded = {
        "resourceRef": ready["spec"]["resourceRef"],
        "selector": {"matchExpressions": [of_job, is_running]},
        "next": {"statusTemplate": json.dumps({"phase": "Succeeded"})},
    }
    own = {"pod-without-image": missing, "pod-of-job": succeeded}
    return [
        *stages.values(),
        *(ready | {"metadata": {"name": name}, "spec": spec} for name, spec in own.items()),
    ]


def persistent_volumes() -> Iterator[Manifest]:
    """Yields volumes for the claims that name `STORAGE_CLASS`. Their path is never used."""
    spec = {
        "storageClassName": STORAGE_CLASS,
        "accessModes": ["ReadWriteMany"],
        "capacity": {"storage": "100Ti"},
        "hostPath": {"path": "/unused"},
    }
    for index in range(8):
        yield {
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"name": f"shared-{index}"},
            "spec": spec,
        }


def scheduler_config(kubeconfig: Path) -> Manifest:
    """Returns a scheduler that also stands in for Volcano. It places pod by pod, and knows no gangs."""
    return {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": str(kubeconfig)},
        "leaderElection": {"leaderElect": False},
        "profiles": [{"schedulerName": name} for name in ("default-scheduler", "volcano")],
    }


def gateway(address: Manifest, port: int) -> Manifest:
    """Returns the Gateway that routes name by default. It has no controller, so we write its status."""
    default = GatewaySettings()
    listener = {
        "name": "http",
        "protocol": "HTTP",
        "port": port,
        "allowedRoutes": {"namespaces": {"from": "All"}},
    }
    programmed = {"type": "Programmed", "status": "True", "reason": "Programmed", "message": "a stand-in"}
    return {
        "apiVersion": GATEWAY.api_version,
        "kind": GATEWAY.kind,
        "metadata": {"name": default.name, "namespace": default.namespace},
        "spec": {"gatewayClassName": "sandbox", "listeners": [listener]},
        "status": {
            "addresses": [address],
            "conditions": [programmed | {"lastTransitionTime": "2026-01-01T00:00:00Z"}],
        },
    }


def node(name: str, node_labels: dict[str, str], accelerators: dict[str, str]) -> Manifest:
    capacity = {"cpu": "192", "memory": "2Ti", "ephemeral-storage": "8Ti", "pods": "250", **accelerators}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {labels.NODE: name, **node_labels}},
        "status": {"capacity": capacity, "allocatable": capacity},
    }


def nodes() -> Iterator[Manifest]:
    for pool in NODE_POOLS:
        for index in range(pool.size):
            zone = {labels.ZONE: f"zone-{index % 2}"}
            yield node(f"{pool.name}-{index}", pool.labels | zone, pool.accelerators)

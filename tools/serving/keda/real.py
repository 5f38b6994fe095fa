"""Installs real KEDA on the serving sandbox: its CRDs, operator, metrics adapter and admission webhook."""

import base64
from collections.abc import Iterator
from pathlib import Path

import yaml

from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.conditions import is_true
from pulumi_inference.cluster.kinds import CRD
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Kind, Manifest
from pulumi_inference.resources.certificate import self_signed
from tools.serving.add_ons import AddOns
from tools.serving.keda.build import keda
from tools.watching import wait_for

_METRICS_GROUP = "external.metrics.k8s.io"
_API_SERVICE = Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", namespaced=False)
_OPERATOR_ADDRESS = "127.0.0.1:9666"


def _object(kind: Kind, name: str, **body: object) -> Manifest:
    metadata = {"name": name} | ({"namespace": "default"} if kind.namespaced else {})
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, **body}


def _replace_crd(kube: Kube, crd: Manifest) -> None:
    name = crd["metadata"]["name"]
    if kube.exists(CRD, "", name):
        kube.delete(CRD, "", name)
        wait_for(f"the removal of {name}", lambda: not kube.exists(CRD, "", name))
    kube.create(crd)
    wait_for(name, lambda: is_true(kube.get(CRD, "", name)["status"], "Established"))


def _certificates(folder: Path) -> Path:
    folder.mkdir()
    certificate, key = self_signed(["localhost"], also_for_clients=True)
    for name, text in (("ca.crt", certificate), ("tls.crt", certificate), ("tls.key", key)):
        (folder / name).write_text(text)
    return folder


def _adapters_objects(port: int) -> Iterator[Manifest]:
    name = "keda-metrics"
    yield _object(kinds.SERVICE, name, spec={"type": "ExternalName", "externalName": "localhost"})
    # The sandbox's API server has no certificate with which to tell the adapter who is asking.
    rules = [
        {"apiGroups": [_METRICS_GROUP], "resources": ["*"], "verbs": ["get", "list"]},
        {"nonResourceURLs": ["/apis", f"/apis/{_METRICS_GROUP}/*"], "verbs": ["get"]},
    ]
    yield _object(kinds.CLUSTER_ROLE, name, rules=rules)
    role = {"apiGroup": kinds.CLUSTER_ROLE.group, "kind": kinds.CLUSTER_ROLE.kind, "name": name}
    yield _object(
        kinds.CLUSTER_ROLE_BINDING,
        name,
        roleRef=role,
        subjects=[{"kind": "User", "name": "system:anonymous"}],
    )
    spec = {
        "group": _METRICS_GROUP,
        "version": "v1beta1",
        "groupPriorityMinimum": 100,
        "versionPriority": 100,
        "insecureSkipTLSVerify": True,
        "service": {"namespace": "default", "name": name, "port": port},
    }
    yield _object(_API_SERVICE, f"v1beta1.{_METRICS_GROUP}", spec=spec)


def _webhook_configuration(port: int, certificates: Path) -> Manifest:
    configuration: Manifest = yaml.safe_load((keda() / "webhooks.yaml").read_text())
    bundle = base64.b64encode((certificates / "ca.crt").read_bytes()).decode()
    for webhook in configuration["webhooks"]:
        url = f"https://127.0.0.1:{port}{webhook['clientConfig']['service']['path']}"
        # KEDA's own policy lets an object pass where the webhook does not answer, which would prove nothing.
        webhook |= {"clientConfig": {"url": url, "caBundle": bundle}, "failurePolicy": "Fail"}
    return configuration


def start_keda(add_ons: AddOns) -> None:
    """Changes the sandbox for good, so give it one of its own."""
    sandbox, programs = add_ons.sandbox, keda()
    for file in sorted((programs / "crds").iterdir()):
        _replace_crd(sandbox.kube, yaml.safe_load(file.read_text()))
    certificates = _certificates(sandbox.folder / "keda-certificates")
    adapter_port, webhook_port = add_ons.shared_port(), add_ons.shared_port()
    without_probes = ("--metrics-bind-address=0", "--health-probe-bind-address=0")
    flags = {
        "operator": (f"--metrics-service-bind-address={_OPERATOR_ADDRESS}", *without_probes),
        "webhooks": (f"--port={webhook_port}", *without_probes),
        "adapter": (
            f"--secure-port={adapter_port}",
            "--port=0",  # For its own metrics. The default, 8080, is taken.
            f"--metrics-service-address={_OPERATOR_ADDRESS}",
            f"--tls-cert-file={certificates / 'tls.crt'}",
            f"--tls-private-key-file={certificates / 'tls.key'}",
            "--authentication-skip-lookup",
            *(
                f"--{use}-kubeconfig={sandbox.kubeconfig}"
                for use in ("authentication", "authorization", "lister")
            ),
        ),
    }
    variables = {"WATCH_NAMESPACE": "", "KEDA_CLUSTER_OBJECT_NAMESPACE": "default"}
    for name, own in flags.items():
        add_ons.start(
            f"keda-{name}", programs / name, f"--cert-dir={certificates}", *own, variables=variables
        )
    for manifest in (*_adapters_objects(adapter_port), _webhook_configuration(webhook_port, certificates)):
        sandbox.kube.create(manifest)
    wait_for("KEDA's adapter", lambda: sandbox.kube.find(f"/apis/{_METRICS_GROUP}/v1beta1"))

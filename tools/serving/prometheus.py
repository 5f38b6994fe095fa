"""Real Prometheus in the pods' network, behind a stand-in for the Prometheus Operator.

The stand-in turns PodMonitors and PrometheusRules into Prometheus's own files, as
https://github.com/prometheus-operator/prometheus-operator/blob/v0.80.0/pkg/prometheus/promcfg.go does.
To save time it scrapes every 2 seconds, and lets an alert fire after 4, whatever its `for` says.
"""

import json
import re
import signal
import subprocess
import sys
import time
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from tools import toolchain
from tools.installs import conda, say
from tools.sandbox import Sandbox
from tools.serving.add_ons import AddOns
from tools.serving.kube_state_metrics import kube_state_metrics
from tools.serving.sandbox import WITHOUT_PROXY
from tools.watching import wait_for

_KUBE_STATE_METRICS_PORT = 9181
_POD = "__meta_kubernetes_pod_"


def query(url: str, expression: str) -> list[Manifest]:
    """Returns the series of an instant query."""
    with WITHOUT_PROXY.open(
        f"{url}/api/v1/query?{urllib.parse.urlencode({'query': expression})}", timeout=30
    ) as answer:
        return list(json.load(answer)["data"]["result"])


def start_prometheus(add_ons: AddOns, *, with_kube_state_metrics: bool = False) -> str:
    """Returns its URL, which is the same on this machine and in the pods' network."""
    # The pods' network cannot download anything.
    conda(toolchain.TEST_TOOLS)
    if with_kube_state_metrics:
        flags = (
            f"--port={_KUBE_STATE_METRICS_PORT}",
            "--telemetry-port=0",
            "--resources=deployments,statefulsets",
        )
        add_ons.start(
            "kube-state-metrics", kube_state_metrics(), f"--kubeconfig={add_ons.sandbox.kubeconfig}", *flags
        )
    port = add_ons.shared_port()
    add_ons.start_module(__name__, str(add_ons.sandbox.folder), str(port))
    url = f"http://127.0.0.1:{port}"
    wait_for("Prometheus", lambda: query(url, "vector(1)"))
    return url


def _label_name(key: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_]", "_", key)


def _relabelings(spec: Manifest, endpoint: Manifest) -> Iterator[Manifest]:
    wanted = {
        f"{_POD}label_{_label_name(key)}": value for key, value in spec["selector"]["matchLabels"].items()
    }
    for source, value in (wanted | {f"{_POD}container_port_number": endpoint["portNumber"]}).items():
        yield {"action": "keep", "source_labels": [source], "regex": str(value)}
    copied = {f"{_POD}label_{name}": name for name in map(_label_name, spec.get("podTargetLabels", ()))}
    for source, target in (
        copied | {"__meta_kubernetes_namespace": "namespace", f"{_POD}name": "pod"}
    ).items():
        yield {"source_labels": [source], "target_label": target}
    for own in endpoint.get("relabelings", ()):
        yield {
            re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", key): value for key, value in own.items()
        }


def _jobs(sandbox: Sandbox) -> Iterator[Manifest]:
    yield {
        "job_name": "kube-state-metrics",
        "static_configs": [{"targets": [f"127.0.0.1:{_KUBE_STATE_METRICS_PORT}"]}],
    }
    for monitor in sandbox.kube.items(kinds.POD_MONITOR):
        namespace, spec = monitor["metadata"]["namespace"], monitor["spec"]
        discovery = {
            "role": "pod",
            "kubeconfig_file": str(sandbox.kubeconfig),
            "namespaces": {"names": [namespace]},
        }
        for index, endpoint in enumerate(spec["podMetricsEndpoints"]):
            yield {
                "job_name": f"{namespace}/{monitor['metadata']['name']}/{index}",
                "kubernetes_sd_configs": [discovery],
                "relabel_configs": list(_relabelings(spec, endpoint)),
            }


def _files(sandbox: Sandbox) -> dict[str, Any]:
    groups = [
        {
            "name": one["metadata"]["uid"] + group["name"],
            "rules": [rule | {"for": "4s"} for rule in group["rules"]],
        }
        for one in sandbox.kube.items(kinds.PROMETHEUS_RULE)
        for group in one["spec"]["groups"]
    ]
    pace = {"scrape_interval": "2s", "evaluation_interval": "2s"}
    config = {"global": pace, "scrape_configs": list(_jobs(sandbox)), "rule_files": ["rules.yml"]}
    return {"rules.yml": {"groups": groups}, "prometheus.yml": config}


def _run(sandbox: Sandbox, port: str) -> None:
    """Runs until its process group is ended."""
    folder = sandbox.folder / f"prometheus-{port}"
    folder.mkdir()
    written, prometheus = None, None
    while not prometheus or prometheus.poll() is None:
        try:
            if (files := _files(sandbox)) != written:
                for name, content in files.items():
                    (folder / name).write_text(json.dumps(content))
                if prometheus:
                    prometheus.send_signal(signal.SIGHUP)
                else:
                    command = [
                        str(conda(toolchain.TEST_TOOLS) / "prometheus"),
                        f"--web.listen-address=127.0.0.1:{port}",
                    ]
                    prometheus = subprocess.Popen(command, cwd=folder)
                written = files
        except OSError as error:
            say(f"Trying again after: {error}")
        time.sleep(2)


if __name__ == "__main__":
    _run(Sandbox(Path(sys.argv[1])), sys.argv[2])

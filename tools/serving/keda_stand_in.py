"""A stand-in for KEDA that only wakes workloads and puts them to sleep. Run it in the pods' network.

Real Prometheus scrapes what the PodMonitors select, and answers the ScaledObjects' own queries.
The rules are those of https://keda.sh/docs/2.18/concepts/scaling-deployments/#activating-and-scaling-thresholds.
"""

import json
import subprocess
import sys
import time
import urllib.parse
from collections.abc import Iterator
from pathlib import Path

from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.live.client import ApiError, Kube
from pulumi_inference.live.kinds import POD
from tools import toolchain
from tools.installs import conda, say
from tools.sandbox import Sandbox
from tools.serving.cluster import has_labels
from tools.serving.sandbox import WITHOUT_PROXY

PROMETHEUS_URL = "http://127.0.0.1:9090"
_DEFAULT_COOLDOWN_SECONDS = 300


def _scrape_targets(kube: Kube) -> Iterator[Manifest]:
    for monitor in kube.items(kinds.POD_MONITOR):
        namespace, spec = monitor["metadata"]["namespace"], monitor["spec"]
        for pod in kube.items(POD, namespace):
            if has_labels(pod, spec["selector"]["matchLabels"]) and "podIP" in pod["status"]:
                labels = {"namespace": namespace, "pod": pod["metadata"]["name"]}
                for endpoint in spec["podMetricsEndpoints"]:
                    address = f"{pod['status']['podIP']}:{endpoint['portNumber']}"
                    yield {"targets": [address], "labels": labels}


def _is_active(trigger: Manifest) -> bool | None:
    """Returns None where the query has no value, which KEDA counts as an error."""
    metadata = trigger["metadata"]
    query = urllib.parse.urlencode({"query": metadata["query"]})
    with WITHOUT_PROXY.open(f"{metadata['serverAddress']}/api/v1/query?{query}", timeout=30) as response:
        samples = json.load(response)["data"]["result"]
    return float(samples[0]["value"][1]) > float(metadata.get("activationThreshold", 0)) if samples else None


def _scale(kube: Kube, scaled: Manifest, last_active: dict[str, float]) -> None:
    namespace, uid, spec = scaled["metadata"]["namespace"], scaled["metadata"]["uid"], scaled["spec"]
    target = spec["scaleTargetRef"]
    kind = kinds.kind_of(target)
    if not (workload := kube.get(kind, namespace, target["name"])):
        return
    current = wanted = workload["spec"]["replicas"]
    verdicts = [_is_active(trigger) for trigger in spec["triggers"]]
    cooldown = spec.get("cooldownPeriod", _DEFAULT_COOLDOWN_SECONDS)
    if any(verdicts):
        last_active[uid] = time.monotonic()
        wanted = max(current, spec["minReplicaCount"])
    elif None not in verdicts and (uid not in last_active or time.monotonic() > last_active[uid] + cooldown):
        wanted = spec.get("idleReplicaCount", current)
    if wanted != current:
        say(f"{target['name']} goes to {wanted}: its triggers say {verdicts}")
        kube.patch(kind, namespace, target["name"], {"spec": {"replicas": wanted}}, "scale")


def run(sandbox: Sandbox) -> None:
    """Runs until its process group is ended."""
    folder = sandbox.folder / "prometheus"
    folder.mkdir(exist_ok=True)
    targets, draft = folder / "targets.json", folder / "draft"
    job = {"job_name": "pods", "file_sd_configs": [{"files": [str(targets)]}]}
    config = {"global": {"scrape_interval": "2s"}, "scrape_configs": [job]}
    (folder / "prometheus.yml").write_text(json.dumps(config))
    listen = f"--web.listen-address={PROMETHEUS_URL.removeprefix('http://')}"
    prometheus = subprocess.Popen([conda(toolchain.TEST_TOOLS) / "prometheus", listen], cwd=folder)

    last_active: dict[str, float] = {}
    while prometheus.poll() is None:
        time.sleep(1)
        try:
            draft.write_text(json.dumps(list(_scrape_targets(sandbox.kube))))
            draft.replace(targets)
            for scaled in sandbox.kube.items(kinds.SCALED_OBJECT):
                _scale(sandbox.kube, scaled, last_active)
        except (OSError, ApiError) as error:
            say(f"Trying again after: {error}")


if __name__ == "__main__":
    run(Sandbox(Path(sys.argv[1])))

"""A stand-in for KEDA that only wakes workloads and puts them to sleep. It needs no compiling.

Real Prometheus answers the ScaledObjects' own queries.
The rules are those of https://keda.sh/docs/2.18/concepts/scaling-deployments/#activating-and-scaling-thresholds.
"""

import sys
import time
from pathlib import Path

from pulumi_inference.cluster.client import Kube
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from tools.installs import say
from tools.sandbox import Sandbox
from tools.serving.prometheus import query

_DEFAULT_COOLDOWN_SECONDS = 300


def _is_active(trigger: Manifest) -> bool | None:
    """Returns None where the query has no value, which KEDA counts as an error."""
    metadata = trigger["metadata"]
    samples = query(metadata["serverAddress"], metadata["query"])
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


def run(kube: Kube) -> None:
    """Runs until it is ended."""
    last_active: dict[str, float] = {}
    while True:
        time.sleep(1)
        try:
            for scaled in kube.items(kinds.SCALED_OBJECT):
                _scale(kube, scaled, last_active)
        except OSError as error:
            say(f"Trying again after: {error}")


if __name__ == "__main__":
    run(Sandbox(Path(sys.argv[1])).kube)

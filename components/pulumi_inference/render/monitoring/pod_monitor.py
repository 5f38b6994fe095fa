"""The PodMonitor of one side of a service."""

from collections.abc import Sequence
from typing import Any

from pulumi_inference.facts import kinds, labels
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.rendered import ParentComponent


def _moved_to(port: int) -> dict[str, Any]:
    """`portNumber` finds only a port that the container declares, and it declares the first rank's alone."""
    move = {"sourceLabels": ["__address__"], "regex": "(.*):[0-9]+", "targetLabel": "__address__"}
    return {"relabelings": [move | {"replacement": f"$1:{port}", "action": "replace"}]}


def add_pod_monitor(
    ctx: KServeContext, part: ParentComponent, suffix: str, side: str, ports: Sequence[int], *, tls: bool
) -> None:
    endpoint: dict[str, Any] = {"portNumber": ports[0], "path": "/metrics", "interval": "15s"}
    if tls:
        endpoint |= {"scheme": "https", "tlsConfig": {"insecureSkipVerify": True}}
    spec = {
        "selector": {"matchLabels": ctx.selector(side)},
        "podMetricsEndpoints": [endpoint, *(endpoint | _moved_to(port) for port in ports[1:])],
        # The dashboard finds a service's series by these.
        "podTargetLabels": [labels.SERVICE, labels.SIDE],
    }
    monitor_labels = ctx.base_labels("workload") | ctx.settings.prometheus.pod_monitor_labels
    ctx.add(part, kinds.POD_MONITOR, suffix, monitor_labels, {"spec": spec})

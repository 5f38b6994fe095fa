"""Compiles kube-state-metrics, whose figures tell Prometheus what Kubernetes thinks of a workload."""

from pathlib import Path

from tools import golang
from tools.installs import install_once

MODULE, VERSION = "k8s.io/kube-state-metrics/v2", "v2.18.0"
PROGRAM = "kube-state-metrics"


def _build(folder: Path) -> None:
    golang.new_module(folder, f"{MODULE}@{VERSION}")
    golang.build(MODULE, folder / PROGRAM, folder)


def kube_state_metrics() -> Path:
    what = f"{PROGRAM} {VERSION} (compiles for about 2 minutes)"
    return install_once(f"{PROGRAM}-{VERSION}", what, _build) / PROGRAM

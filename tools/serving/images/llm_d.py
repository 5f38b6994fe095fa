"""Compiles llm-d's endpoint picker and routing sidecar from their Go module."""

from pathlib import Path

from tools import golang
from tools.installs import install_once, say

MODULE, VERSION = "github.com/llm-d/llm-d-inference-scheduler", "v0.7.1"
# The picker asks for a release of this library that not every Go module proxy serves.
KV_CACHE_MODULE, KV_CACHE_ASKED_FOR, KV_CACHE_USED = "github.com/llm-d/llm-d-kv-cache", "v0.7.1", "v0.9.0"
PICKER, SIDECAR = "epp", "pd-sidecar"


def _build(folder: Path) -> None:
    golang.go("mod", "init", "sandbox", folder=folder)
    golang.go(
        "mod",
        "edit",
        f"-require={MODULE}@{VERSION}",
        f"-require={KV_CACHE_MODULE}@{KV_CACHE_USED}",
        f"-exclude={KV_CACHE_MODULE}@{KV_CACHE_ASKED_FOR}",
        folder=folder,
    )
    say("  downloading Go modules")
    for program in (PICKER, SIDECAR):
        golang.build(f"{MODULE}/cmd/{program}", folder / program, folder)


def _programs() -> Path:
    what = f"llm-d's endpoint picker and routing sidecar {VERSION} (compiles for about 4 minutes)"
    return install_once(f"llm-d-{VERSION}", what, _build)


def picker() -> Path:
    """Returns the endpoint picker's binary."""
    return _programs() / PICKER


def sidecar() -> Path:
    """Returns the routing sidecar's binary."""
    return _programs() / SIDECAR

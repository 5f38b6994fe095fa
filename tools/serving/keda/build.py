"""Compiles KEDA's three programs from its Go module."""

import json
import shutil
from pathlib import Path

from tools import golang
from tools.installs import install_once, say

MODULE, VERSION = "github.com/kedacore/keda/v2", "v2.18.0"
PROGRAMS = ("operator", "adapter", "webhooks")


def _build(folder: Path) -> None:
    say("  downloading Go modules")
    golang.go("mod", "init", "sandbox", folder=folder)
    golang.go("mod", "edit", f"-require={MODULE}@{VERSION}", folder=folder)
    source = golang.module_source(MODULE, folder)
    # Go follows only the main module's `replace` lines, and KEDA does not compile without its own.
    for pin in json.loads(golang.go("mod", "edit", "-json", str(source / "go.mod"), folder=folder))[
        "Replace"
    ]:
        old, new = pin["Old"], pin["New"]
        golang.go("mod", "edit", f"-replace={old['Path']}={new['Path']}@{new['Version']}", folder=folder)
    for program in PROGRAMS:
        golang.build(f"{MODULE}/cmd/{program}", folder / program, folder)
    (folder / "crds").mkdir()
    for file in source.glob("config/crd/bases/*.yaml"):
        shutil.copyfile(file, folder / "crds" / file.name)
    shutil.copyfile(source / "config/webhooks/validation_webhooks.yaml", folder / "webhooks.yaml")


def keda() -> Path:
    """Returns the folder of KEDA's programs, its CRDs and its webhook configuration."""
    return install_once(f"keda-{VERSION}", f"KEDA {VERSION} (compiles for about 5 minutes)", _build)

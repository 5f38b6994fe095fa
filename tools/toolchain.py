"""Installs Pulumi, the provider and a Kubernetes control plane into a per-user cache.

Each part has a folder named after its version, so a second checkout costs nothing.
"""

import asyncio
import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

PULUMI = ("pulumi-core ==3.125.0", "pulumi-sdk-python ==3.125.0")
CONTROL_PLANE = ("etcd ==3.4.16", "kubernetes-server ==1.34.3", "kubernetes-client ==1.34.3")
TEST_TOOLS = ("kubernetes-helm ==4.2.0", "actionlint ==1.7.12", "prometheus ==2.34.0")
GO = ("go-nocgo ==1.26.3",)
OLDEST_GO = (1, 26)

LWS_MODULE, LWS_VERSION = "sigs.k8s.io/lws", "v0.10.0"
KWOK_MODULE, KWOK_VERSION = "sigs.k8s.io/kwok", "v0.8.0"
KWOK_STAGES = (
    "node/fast/node-initialize.yaml",
    "node/heartbeat-with-lease/node-heartbeat-with-lease.yaml",
    "pod/fast/pod-ready.yaml",
    "pod/fast/pod-delete.yaml",
)
PROVIDER_MODULE = "github.com/pulumi/pulumi-kubernetes/provider/v4"
PROVIDER_REVISION, PROVIDER_VERSION = "v4.0.0-20260115033456-f47bc2d6f199", "4.25.0"
# The module's own main package embeds generated files that the module does not contain.
PROVIDER_MAIN = f"""package main

import "{PROVIDER_MODULE}/pkg/provider"

func main() {{ provider.Serve("kubernetes", "{PROVIDER_VERSION}", []byte("{{}}"), nil) }}
"""


class ToolError(Exception):
    """A failure whose message is all that the user needs."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pulumi-inference"


def _once(name: str, what: str, install: Callable[[Path], None]) -> Path:
    """Returns the part's folder, filling it first unless an earlier run finished doing so."""
    folder = cache_folder() / name
    done = folder / ".complete"
    if done.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            say(f"Installing {what}")
            started = time.monotonic()
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            done.touch()
            say(f"  done in {time.monotonic() - started:.0f} s")
    return folder


def conda(specs: tuple[str, ...]) -> Path:
    """Returns the bin folder of these conda-forge packages."""

    async def install(prefix: Path) -> None:
        import rattler

        packages = cache_folder() / "packages"
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=packages / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=packages, show_progress=sys.stderr.isatty())

    digest = hashlib.sha256(" ".join(specs).encode()).hexdigest()[:8]
    what = ", ".join(spec.replace("==", "") for spec in specs)
    return _once(f"{specs[0].split()[0]}-{digest}", what, lambda prefix: asyncio.run(install(prefix))) / "bin"


@cache
def _go_program() -> str:
    if installed := shutil.which("go"):
        answer = subprocess.run([installed, "version"], capture_output=True, text=True).stdout
        found = re.search(r"go(\d+)\.(\d+)", answer)
        if found and (int(found[1]), int(found[2])) >= OLDEST_GO:
            return installed
    return str(conda(GO) / "go")


def _go(*args: str, folder: Path) -> str:
    env = os.environ | {"CGO_ENABLED": "0", "GOBIN": str(folder), "GOWORK": "off"}
    command = [_go_program(), *args]
    started = time.monotonic()
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        while True:
            try:
                output, errors = process.communicate(timeout=30)
                break
            except subprocess.TimeoutExpired:
                say(f"  go {args[0]}: {time.monotonic() - started:.0f} s so far")
    if process.returncode:
        raise ToolError(f"go {' '.join(args)} failed:\n{errors[-2000:]}")
    return output


def _go_install(module: str, release: str, package: str, data: dict[str, str], minutes: int) -> Path:
    """Builds one program, and keeps the module's files that `data` names beside it."""

    def install(folder: Path) -> None:
        _go("install", f"{module}/{package}@{release}", folder=folder)
        source = Path(
            json.loads(_go("mod", "download", "-json", f"{module}@{release}", folder=folder))["Dir"]
        )
        for target, pattern in data.items():
            (folder / target).write_text("\n---\n".join(f.read_text() for f in sorted(source.glob(pattern))))

    name = module.rpartition("/")[2]
    return _once(f"{name}-{release}", f"{name} {release} (compiles for about {minutes} minutes)", install)


def lws() -> Path:
    data = {"crds.yaml": "config/crd/bases/*.yaml", "webhooks.yaml": "config/webhook/manifests.yaml"}
    return _go_install(LWS_MODULE, LWS_VERSION, "cmd", data, 3)


def kwok() -> Path:
    data = {Path(stage).name: f"kustomize/stage/{stage}" for stage in KWOK_STAGES}
    return _go_install(KWOK_MODULE, KWOK_VERSION, "cmd/kwok", data, 2)


def pulumi() -> Path:
    """The user's own CLI where there is one."""
    installed = shutil.which("pulumi")
    return Path(installed) if installed else conda(PULUMI) / "pulumi"


@dataclass(frozen=True)
class Provider:
    folder: Path
    version: str


def _download_provider(folder: Path, release: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"PULUMI_HOME": home, "PULUMI_SKIP_UPDATE_CHECK": "true"}
        command = [str(pulumi()), "plugin", "install", "resource", "kubernetes", release]
        try:
            subprocess.run(command, env=env, capture_output=True, timeout=300, check=True)
        except subprocess.SubprocessError as error:
            raise ToolError("Pulumi could not download it") from error
        shutil.copytree(Path(home, "plugins", f"resource-kubernetes-v{release}"), folder, dirs_exist_ok=True)


def _build_provider(folder: Path) -> None:
    (folder / "main.go").write_text(PROVIDER_MAIN)
    _go("mod", "init", "sandboxprovider", folder=folder)
    _go("get", f"{PROVIDER_MODULE}@{PROVIDER_REVISION}", folder=folder)
    _go("build", "-mod=mod", "-o", "pulumi-resource-kubernetes", ".", folder=folder)


def sandbox_provider() -> Provider:
    """The released provider, else an older build that must never meet a real cluster.

    That build takes over existing objects silently. Only the sandbox puts it on PATH.
    """
    release = version("pulumi-kubernetes")
    built = f"provider-build-{PROVIDER_VERSION}"
    if not (cache_folder() / built / ".complete").exists():
        try:
            what = f"the Kubernetes provider {release}"
            return Provider(
                _once(f"provider-{release}", what, lambda f: _download_provider(f, release)), release
            )
        except ToolError as error:
            say(f"  {error}")
    what = (
        f"the Kubernetes provider {PROVIDER_VERSION}, for the sandbox alone (compiles for about 10 minutes)"
    )
    return Provider(_once(built, what, _build_provider), PROVIDER_VERSION)


def install_for_sandbox() -> None:
    pulumi()
    conda(CONTROL_PLANE)
    sandbox_provider()
    lws()
    kwok()


if __name__ == "__main__":
    try:
        install_for_sandbox()
        conda(TEST_TOOLS)
    except ToolError as failure:
        sys.exit(str(failure))

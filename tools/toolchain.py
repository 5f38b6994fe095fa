"""Installs Pulumi, the provider and a Kubernetes control plane into the per-user cache."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from tools import golang
from tools.installs import ToolError, cache_folder, conda, digest, install_once, run, say

PULUMI = ("pulumi-core ==3.125.0", "pulumi-sdk-python ==3.125.0")
CONTROL_PLANE = ("etcd ==3.4.16", "kubernetes-server ==1.34.3", "kubernetes-client ==1.34.3")
TEST_TOOLS = ("kubernetes-helm ==4.2.0", "actionlint ==1.7.12", "prometheus ==2.34.0")
TUTORIAL_TOOLS = ("jq 1.*", "curl 8.*")
NODE = ("nodejs 22.*",)
NODE_MODULES = ("@pulumi/pulumi@3.280.0", "typescript@5.9.3", "@types/node@20")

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
PROVIDER_SDK_MODULE = "github.com/pulumi/pulumi-kubernetes/sdk/v4"
# One file of the provider's SDK imports a generated package for every Kubernetes API group: a third
# of all the source, and the slowest to compile. Only the provider's YAML and Helm components call it,
# to register an object, and that needs no Go type for each kind.
PROVIDER_TYPED_KINDS = "go/kubernetes/yaml/v2/kinds.go"
PROVIDER_UNTYPED_KINDS = """package v2

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

func RegisterResource(
	ctx *pulumi.Context, apiVersion, kind, name string, manifest pulumi.Input, opts ...pulumi.ResourceOption,
) (pulumi.CustomResource, error) {
	if apiVersion == "v1" {
		apiVersion = "core/v1"
	}
	object := &struct{ pulumi.CustomResourceState }{}
	return object, ctx.RegisterResource("kubernetes:"+apiVersion+":"+kind, name, manifest, object, opts...)
}
"""


def _copy_documents(source: Path, pattern: str, target: Path) -> None:
    target.write_text("\n---\n".join(file.read_text() for file in sorted(source.glob(pattern))))


def _build_controllers(folder: Path) -> None:
    """Builds both in one module, so that the Kubernetes libraries are compiled once."""
    lws_package, kwok_package = f"{LWS_MODULE}/cmd", f"{KWOK_MODULE}/cmd/kwok"
    golang.new_module(folder, f"{lws_package}@{LWS_VERSION}", f"{kwok_package}@{KWOK_VERSION}")

    golang.build(lws_package, folder / "lws" / "lws", folder)
    source = golang.module_source(LWS_MODULE, folder)
    _copy_documents(source, "config/crd/bases/*.yaml", folder / "lws" / "crds.yaml")
    _copy_documents(source, "config/webhook/manifests.yaml", folder / "lws" / "webhooks.yaml")

    golang.build(kwok_package, folder / "kwok" / "kwok", folder)
    source = golang.module_source(KWOK_MODULE, folder)
    for stage in KWOK_STAGES:
        _copy_documents(source, f"kustomize/stage/{stage}", folder / "kwok" / Path(stage).name)


def _controllers() -> Path:
    what = f"LeaderWorkerSet {LWS_VERSION} and kwok {KWOK_VERSION} (compiles for about 3 minutes)"
    return install_once(f"lws-{LWS_VERSION}-kwok-{KWOK_VERSION}", what, _build_controllers)


def lws() -> Path:
    """Returns the folder of LeaderWorkerSet's controller, CRDs and webhooks."""
    return _controllers() / "lws"


def kwok() -> Path:
    """Returns the folder of kwok, which plays the nodes, and of its stages."""
    return _controllers() / "kwok"


def pulumi() -> Path:
    """The user's own CLI where there is one."""
    installed = shutil.which("pulumi")
    return Path(installed) if installed else conda(PULUMI) / "pulumi"


@dataclass(frozen=True)
class Provider:
    """An installed build of Pulumi's Kubernetes provider."""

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
    golang.new_module(folder, f"{PROVIDER_MODULE}/pkg/provider@{PROVIDER_REVISION}")
    sdk = folder / "sdk"
    source = golang.module_source(PROVIDER_SDK_MODULE, folder)
    # Unlike copytree, this leaves the module cache's read-only modes behind.
    for file in (source / "go.mod", *source.glob("go/**/*.go")):
        copy = sdk / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    (sdk / PROVIDER_TYPED_KINDS).write_text(PROVIDER_UNTYPED_KINDS)
    golang.go("mod", "edit", f"-replace={PROVIDER_SDK_MODULE}=./sdk", folder=folder)
    golang.build(".", folder / "pulumi-resource-kubernetes", folder)
    shutil.rmtree(sdk)


def sandbox_provider() -> Provider:
    """The released provider, else an older build that must never meet a real cluster.

    That build takes over existing objects silently. Only the sandbox puts it on PATH.
    """
    release = version("pulumi-kubernetes")
    built = f"provider-build-{PROVIDER_VERSION}"
    must_be_released = os.environ.get("SANDBOX_PROVIDER") == "released"
    if must_be_released or not (cache_folder() / built / ".complete").exists():
        try:
            what = f"the Kubernetes provider {release}"
            return Provider(
                install_once(f"provider-{release}", what, lambda f: _download_provider(f, release)), release
            )
        except ToolError as error:
            if must_be_released:
                raise
            say(f"  {error}")
    what = f"the Kubernetes provider {PROVIDER_VERSION}, for the sandbox alone (compiles for about 4 minutes)"
    return Provider(install_once(built, what, _build_provider), PROVIDER_VERSION)


def node() -> tuple[Path, Path]:
    """Returns the folder of Node.js, and that of the modules which a TypeScript program needs."""
    installed = shutil.which("npm")
    programs = Path(installed).parent if installed else conda(NODE)

    def install(folder: Path) -> None:
        path = f"PATH={programs}{os.pathsep}{os.environ['PATH']}"
        run(
            "env", path, "npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", *NODE_MODULES
        )

    return programs, install_once(
        f"node-modules-{digest(*NODE_MODULES)}", ", ".join(NODE_MODULES), install
    ) / "node_modules"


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
        node()
    except ToolError as failure:
        sys.exit(str(failure))

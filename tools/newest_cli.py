"""Compiles Pulumi's newest CLI, and prints the folders to put first on PATH. conda-forge has only 3.125."""

import os
import sys
from pathlib import Path

from tools import golang, toolchain
from tools.installs import ToolError, conda, install_once

VERSION, YAML_VERSION = "3.280.0", "1.36.0"
_MODULE, _YAML_MODULE = "github.com/pulumi/pulumi/pkg/v3", "github.com/pulumi/pulumi-yaml"
_VERSION_VARIABLE = "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version"
# Pulumi's Node.js host is not published as a module. This calls the generator that it would.
_NODE_SDK_MAIN = f"""package main

import (
	"encoding/json"
	"os"

	"{_MODULE}/codegen/nodejs"
	"{_MODULE}/codegen/schema"
)

func must[T any](value T, err error) T {{
	if err != nil {{
		panic(err)
	}}
	return value
}}

func main() {{
	var spec schema.PackageSpec
	must(0, json.NewDecoder(os.Stdin).Decode(&spec))
	bound := must(schema.ImportSpec(spec, nil, schema.NewNullLoader(), schema.ValidationOptions{{}}))
	files := must(nodejs.GeneratePackage("pulumi", bound, nil, nil, true, nil))
	must(0, json.NewEncoder(os.Stdout).Encode(files))
}}
"""


def _build_cli(folder: Path) -> None:
    package = f"{_MODULE}/cmd/pulumi"
    (folder / "main.go").write_text(_NODE_SDK_MAIN)
    golang.new_module(folder, "-tool", f"{package}@v{VERSION}")
    golang.build(package, folder / "pulumi", folder, f"-ldflags=-s -w -X {_VERSION_VARIABLE}=v{VERSION}")
    golang.build(".", folder / "generate-node-sdk", folder)
    # No newer host for Python is published as a module.
    for host in conda(toolchain.PULUMI).glob("pulumi-language-python*"):
        (folder / host.name).symlink_to(host)


def _build_yaml_host(folder: Path) -> None:
    package = f"{_YAML_MODULE}/cmd/pulumi-language-yaml"
    golang.new_module(folder, "-tool", f"{package}@v{YAML_VERSION}")
    golang.build(package, folder / "pulumi-language-yaml", folder)


def cli_folder() -> Path:
    return install_once(f"pulumi-{VERSION}", f"Pulumi {VERSION} (compiles for about 4 minutes)", _build_cli)


def folders() -> list[Path]:
    yaml_host = install_once(f"pulumi-yaml-{YAML_VERSION}", f"Pulumi YAML {YAML_VERSION}", _build_yaml_host)
    return [cli_folder(), yaml_host]


if __name__ == "__main__":
    try:
        print(os.pathsep.join(map(str, folders())))
    except ToolError as failure:
        sys.exit(str(failure))

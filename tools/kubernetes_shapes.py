"""Writes spec/kubernetes_shapes.json from the schema that the sandbox's API server publishes.

Run `python -m tools.kubernetes_shapes` after raising the Kubernetes version in tools/toolchain.py.
"""

import json
import tempfile
from pathlib import Path
from typing import Any

from pulumi_inference.cluster.client import Kube
from tools.sandbox import ROOT, Sandbox

TARGET = ROOT / "components/pulumi_inference/spec/kubernetes_shapes.json"
_ROOTS = {"apps/v1": "PodSpec", "autoscaling/v2": "HorizontalPodAutoscalerSpec"}
_SCALARS = {
    "string": "string",
    "integer": "int",
    "boolean": "bool",
    "Quantity": "quantity",
    "IntOrString": "intOrString",
    "Time": "string",
    "FieldsV1": "any",
}


def _shape(schema: dict[str, Any], schemas: dict[str, Any], tables: dict[str, dict[str, str]]) -> str:
    """Returns a schema in the notation of spec/shapes.py, and adds the types that it names to `tables`."""
    if reference := schema.get("allOf", [schema])[0].get("$ref"):
        name = str(reference.rpartition(".")[2])
        if name not in _SCALARS and name not in tables:
            target, tables[name] = schemas[name], {}
            for field, inner in target["properties"].items():
                shape = _shape(inner, schemas, tables)
                tables[name][field] = f"{shape}!" if field in target.get("required", ()) else shape
        return _SCALARS.get(name, name)
    if "enum" in schema:
        return f"({'|'.join(schema['enum'])})"
    if schema["type"] == "array":
        return f"[{_shape(schema['items'], schemas, tables)}]"
    if schema["type"] == "object":
        return f"{{{_shape(schema['additionalProperties'], schemas, tables)}}}"
    return _SCALARS[schema["type"]]


def shapes_of(kube: Kube) -> str:
    """Returns the file's content, with one line for each type."""
    tables: dict[str, dict[str, str]] = {}
    for api_version, root in _ROOTS.items():
        published = kube.request("GET", f"/openapi/v3/apis/{api_version}")["components"]["schemas"]
        _shape(
            {"$ref": root}, {name.rpartition(".")[2]: schema for name, schema in published.items()}, tables
        )
    rows = (f"{json.dumps(name)}: {json.dumps(table)}" for name, table in sorted(tables.items()))
    return "{\n" + ",\n".join(rows) + "\n}\n"


if __name__ == "__main__":
    sandbox = Sandbox(Path(tempfile.mkdtemp()))
    try:
        sandbox.start()
        TARGET.write_text(shapes_of(sandbox.kube))
    finally:
        sandbox.remove()

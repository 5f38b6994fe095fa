"""The schema from which Pulumi generates the components' SDK for each language."""

from typing import Any

from pulumi_inference.facts import tokens

PACKAGE = tokens.PREFIX.partition(":")[0]
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
# With a type for each field, an SDK would drop a misspelt key before we could name it.
_MAPPING = {"type": "object", "additionalProperties": {"$ref": "pulumi.json#/Any"}}
_FILE = _TEXT | {"plain": True}

_SHARED_INPUTS = {
    "patch": (_MAPPING, "Merged over the document."),
    "settings": (_MAPPING, "As the stack key inference:settings."),
}
INPUTS: dict[str, dict[str, tuple[dict[str, Any], str]]] = {
    tokens.SERVICE: {
        "spec": (_MAPPING, "KServe's spec. Give this, document or file."),
        "metadata": (_MAPPING, "Goes with spec: name, labels and annotations."),
        "document": (_MAPPING, "A whole LLMInferenceService."),
        "file": (_FILE, "A YAML or JSON file with one service, and perhaps its configs."),
        "configs": (
            {"type": "array", "items": {"$ref": "pulumi.json#/Any"}},
            "The documents or files that baseRefs names.",
        ),
        "namespace": (_TEXT, "For a document that names none."),
        **_SHARED_INPUTS,
    },
    tokens.SET: {
        "userConfig": (_MAPPING, "The content of user_config.json. Give this or file."),
        "file": (_FILE, "A user_config.json. Its env.json is found beside it."),
        "env": (_MAPPING, "The content of env.json."),
        **_SHARED_INPUTS,
    },
}
_OUTPUTS = {
    "endpoint": (_TEXT, "The address within the cluster."),
    "url": (_TEXT, "What clients put before /v1."),
    "urlPath": (_TEXT, "The service's path at the gateway; empty without a route."),
    "modelNames": (_TEXTS, "The names under which clients can ask for the model and its adapters."),
    "childNames": (_TEXTS, "Every child, as Kind/name."),
    "roles": (
        {"type": "object", "additionalProperties": _TEXT},
        "By workload: prefill, decode, both or unknown.",
    ),
}
_DESCRIPTIONS = {
    tokens.SERVICE: "A KServe LLMInferenceService, as its children: workloads, router and autoscalers.",
    tokens.SET: "A MindIE Motor deployment on Ascend NPUs.",
}


def _properties(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: shape | {"description": description} for name, (shape, description) in fields.items()}


def schema(version: str) -> dict[str, Any]:
    resources = {
        token: {
            "isComponent": True,
            "description": description,
            "inputProperties": _properties(INPUTS[token]),
            "properties": _properties(_OUTPUTS),
            "required": list(_OUTPUTS),
        }
        for token, description in _DESCRIPTIONS.items()
    }
    languages = {name: {"respectSchemaVersion": True} for name in ("csharp", "go", "nodejs", "python")}
    return {"name": PACKAGE, "version": version, "resources": resources, "language": languages}

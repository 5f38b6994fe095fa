"""The JSON Schema of a service document, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from pulumi_inference.spec import shapes
from pulumi_inference.spec.descriptions import descriptions
from pulumi_inference.spec.service import Document

_SCALARS: dict[str, dict[str, Any]] = {
    "any": {},
    "string": {"type": "string"},
    "int": {"type": "integer"},
    "bool": {"type": "boolean"},
    "intOrString": {"type": ["integer", "string"]},
    "quantity": {"type": ["number", "string"]},
}
# The pool of v1alpha1, which loading converts.
_OLD_POOL = {
    "selector": {"type": "object"},
    "targetPortNumber": {"type": "integer"},
    "extensionRef": {"type": "object"},
}


def _of_shape(shape: str, tables: dict[str, Any]) -> dict[str, Any]:
    """Returns the schema of a shape, and adds the tables that it needs."""
    shape = shape.removesuffix("!")
    if shape in _SCALARS:
        return dict(_SCALARS[shape])
    if shape[0] == "(":
        return {"enum": shape[1:-1].split("|")}
    if shape[0] == "[":
        return {"type": "array", "items": _of_shape(shape[1:-1], tables)}
    if shape[0] == "{":
        return {"type": "object", "additionalProperties": _of_shape(shape[1:-1], tables)}
    if shape not in tables:
        table = shapes.tables()[shape]
        tables[shape] = {"type": "object", "additionalProperties": False}
        tables[shape]["required"] = [key for key, field in table.items() if field.endswith("!")]
        tables[shape]["properties"] = {key: _of_shape(field, tables) for key, field in table.items()}
    return {"$ref": f"#/shapes/{shape}"}


class _Generator(GenerateJsonSchema):
    """Writes pydantic's schema with our descriptions, and marks the fields that follow a shape."""

    def function_plain_schema(self, schema: Any) -> dict[str, Any]:
        return {"x-shape": schema["function"]["function"].__self__.shape}

    def default_schema(self, schema: Any) -> dict[str, Any]:
        # The descriptions tell the defaults, which are mostly decided later than the models.
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> dict[str, Any]:
        result, model = super().model_schema(schema), schema["cls"]
        for name, field in model.model_fields.items():
            result["properties"][field.alias]["description"] = descriptions(model)[name]
        return result


def _with_shapes(value: Any, tables: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_with_shapes(item, tables) for item in value]
    if not isinstance(value, dict):
        return value
    rest = {key: _with_shapes(item, tables) for key, item in value.items() if key != "x-shape"}
    return _of_shape(value["x-shape"], tables) | rest if "x-shape" in value else rest


def document_schema() -> dict[str, Any]:
    tables: dict[str, Any] = {}
    schema = _with_shapes(Document.model_json_schema(schema_generator=_Generator), tables)
    tables["InferencePoolSpec"]["properties"] |= _OLD_POOL
    # An export from a cluster has more here.
    schema["properties"]["status"] = {"type": "object"}
    del schema["$defs"]["Metadata"]["additionalProperties"]
    return {"$schema": _Generator.schema_dialect, **schema, "title": "LLMInferenceService", "shapes": tables}

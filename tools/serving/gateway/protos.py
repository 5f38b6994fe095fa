"""Envoy's way of naming the type of a part of its configuration."""

from typing import Any

from pulumi_inference.facts.kinds import Manifest


def typed(type_name: str, **fields: Any) -> Manifest:
    return {"@type": f"type.googleapis.com/envoy.{type_name}", **fields}


def extension(name: str, type_name: str, **fields: Any) -> Manifest:
    return {"name": name, "typed_config": typed(f"extensions.{type_name}", **fields)}

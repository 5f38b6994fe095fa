"""Reads values that no model has validated, where anything may stand anywhere."""

from typing import Any


def dig(value: Any, *path: str | int) -> Any:
    """Returns the value under a path of keys, or None where there is none."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def mapping(value: Any, *path: str | int) -> dict[str, Any]:
    """Returns the mapping under a path of keys, or an empty one where there is none."""
    if path:
        value = dig(value, *path)
    return value if isinstance(value, dict) else {}


def mappings(value: Any) -> list[dict[str, Any]]:
    """Returns the items of a list that are mappings."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def named(value: Any, name: str) -> dict[str, Any]:
    """Returns the item of a list that has this name, or an empty one where there is none."""
    return next((item for item in mappings(value) if item.get("name") == name), {})


def texts(value: Any) -> list[str]:
    """Returns the items of a list that are text."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []

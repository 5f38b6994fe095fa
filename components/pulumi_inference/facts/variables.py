"""The entries of a container's `env`."""

from typing import Any

Variable = dict[str, Any]


def from_values(values: dict[str, str]) -> list[Variable]:
    return [{"name": name, "value": value} for name, value in values.items()]


def from_field(name: str, path: str) -> Variable:
    """Returns a variable that holds a field of its pod, such as `status.podIP`."""
    return {"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}}


def value_of(container: dict[str, Any], name: str) -> str | None:
    """Returns a variable's value: empty where it comes from elsewhere, and None where it is not set."""
    values = (variable.get("value", "") for variable in container.get("env", ()) if variable["name"] == name)
    return next(values, None)


def set_default(container: dict[str, Any], name: str, value: str) -> None:
    """Adds a variable to a container, unless it has one of that name."""
    if value_of(container, name) is None:
        container["env"] = [*container.get("env", ()), {"name": name, "value": value}]

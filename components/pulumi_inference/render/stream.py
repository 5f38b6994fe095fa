"""Manifests as a YAML stream."""

import re
from collections.abc import Iterable
from typing import Any

import yaml

from pulumi_inference.facts.kinds import Manifest

# Go's YAML parser takes more for a number or a boolean than Python's does.
_NOT_TEXT_IN_GO = re.compile(r"[yYnN]|[-+]?[0-9.][0-9a-fA-F_.xXoO+-]*")


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """Writes a repeated value out each time, where PyYAML would use an alias."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> Any:
    style = "|" if "\n" in text else "'" if _NOT_TEXT_IN_GO.fullmatch(text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def yaml_stream(manifests: Iterable[Manifest]) -> str:
    """Returns the manifests as YAML documents. Keys are sorted, so their order in the input does not show."""
    return str(
        yaml.dump_all(manifests, Dumper=_Dumper, explicit_start=True, allow_unicode=True, width=1 << 20)
    )

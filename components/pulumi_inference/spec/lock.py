"""The file in which `lock` keeps what the hub says about a stack's models."""

from typing import Annotated, Any

from pydantic import Field

from pulumi_inference.spec.base import Model, matching

_Bytes = Annotated[int, Field(ge=0, lt=2**53)]


class LockedModel(Model):
    """One `hf://` URI, as the hub described it."""

    revision: Annotated[str, matching("[0-9a-f]{40}", "a commit of 40 hexadecimal digits")]
    weight_bytes: _Bytes = 0
    """What an engine loads. 0 where the files do not tell."""
    download_bytes: _Bytes = 0
    """All files of the repository."""
    config: dict[str, Any] = {}
    """The part of config.json that checks read."""


class Lock(Model):
    """By URI, as services write it."""

    models: dict[str, LockedModel]


def pinned_uri(uri: str, locked: LockedModel) -> str:
    return f"hf://{uri.removeprefix('hf://').partition(':')[0]}:{locked.revision}"

"""Where a pod keeps its LoRA adapters."""

import hashlib
import re

from pulumi_inference.facts import defaults
from pulumi_inference.spec.service import Adapter


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def adapter_folders(adapters: list[Adapter]) -> dict[str, str]:
    """Returns a folder for each adapter's name. Names that differ only in special characters get two."""
    folders: dict[str, str] = {}
    for adapter in adapters:
        folder = f"{defaults.LORA_PATH}/{re.sub(r'[^a-zA-Z0-9._-]', '-', adapter.name)[:200]}"
        folders[adapter.name] = (
            f"{folder}-{short_digest(adapter.name)}" if folder in folders.values() else folder
        )
    return folders

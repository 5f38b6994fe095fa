"""Makes a folder for each of a pod's volumes."""

import asyncio
import re
from collections.abc import Iterator
from pathlib import Path

from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Kind, Manifest
from tools.serving.kubelet.errors import unsupported
from tools.serving.kubelet.references import References
from tools.serving.network import run_command

_File = tuple[str, bytes, int]
"""Its path in the volume, its content and its mode."""


def size_in_bytes(quantity: str) -> int:
    parts = re.fullmatch(r"(\d+)(?:([kKMGT])(i?))?", quantity)
    if not parts:
        raise unsupported(f"the sizeLimit {quantity}")
    number, prefix, is_binary = parts.groups()
    power = "KMGT".index(prefix.upper()) + 1 if prefix else 0
    return int(int(number) * (1024 if is_binary else 1000) ** power)


def _entries(kind: Kind, source: Manifest, mode: int, references: References) -> Iterator[_File]:
    if "items" not in source:
        yield from ((key, content, mode) for key, content in references.data(kind, source).items())
    for item in source.get("items", []):
        if (content := references.entry(kind, source, item["key"])) is not None:
            yield item["path"], content, item.get("mode", mode)


def files_of(volume: Manifest, references: References, mode: int = 0o644) -> Iterator[_File]:
    """Yields the files of a volume, or of one source of a projected volume."""
    ((volume_type, source),) = ((key, value) for key, value in volume.items() if key != "name")
    mode = source.get("defaultMode", mode)
    match volume_type:
        case "emptyDir" | "persistentVolumeClaim":
            pass
        case "secret":
            yield from _entries(kinds.SECRET, source, mode, references)
        case "configMap":
            yield from _entries(kinds.CONFIG_MAP, source, mode, references)
        case "downwardAPI":
            for item in source["items"]:
                yield item["path"], references.field(item).encode(), item.get("mode", mode)
        case "serviceAccountToken":
            yield source["path"], references.token(source).encode(), mode
        case "projected":
            for part in source["sources"]:
                yield from files_of(part, references, mode)
        case _:
            raise unsupported(f"{volume_type} volumes")


class Volumes:
    """The volumes of one pod. Each is filled once: a later change of a Secret does not reach it."""

    def __init__(self, folder: Path, claims: Path, pod_spec: Manifest, references: References) -> None:
        """`claims` has a folder for each claim of the namespace, which all nodes share."""
        self._folder, self._claims, self._references = folder, claims, references
        self._specs = {volume["name"]: volume for volume in pod_spec.get("volumes", [])}
        self._in_memory: list[Path] = []
        self._lock = asyncio.Lock()

    def path(self, name: str) -> Path:
        claim = self._specs[name].get("persistentVolumeClaim")
        return self._claims / str(claim["claimName"]) if claim else self._folder / name

    def is_writable(self, name: str) -> bool:
        claim = self._specs[name].get("persistentVolumeClaim")
        return not claim.get("readOnly") if claim else "emptyDir" in self._specs[name]

    async def create_missing(self) -> None:
        async with self._lock:
            for name, volume in self._specs.items():
                if not self.path(name).exists():
                    await self._create(self.path(name), volume)

    async def unmount(self) -> None:
        for folder in self._in_memory:
            await run_command("umount", "--lazy", str(folder))

    async def _create(self, folder: Path, volume: Manifest) -> None:
        files = await asyncio.to_thread(list, files_of(volume, self._references))
        empty_dir = volume.get("emptyDir", {})
        size = size_in_bytes(empty_dir["sizeLimit"]) if "sizeLimit" in empty_dir else "50%"
        folder.mkdir(parents=True, exist_ok=True)
        if empty_dir.get("medium") == "Memory":
            await run_command("mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", str(folder))
            self._in_memory.append(folder)
        for name, content, mode in files:
            file = folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            file.chmod(mode)

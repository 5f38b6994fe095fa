"""The files that `adopt` writes beside a stack."""

from pathlib import Path
from typing import NamedTuple

import yaml

from pulumi_inference.adopt.found import Found
from pulumi_inference.adopt.server_defaults import as_written
from pulumi_inference.loading.adoptions import PODS_FILE, UNFINISHED_FILE
from pulumi_inference.render.stream import yaml_stream
from pulumi_inference.spec.adoption import KeptPods

_PODS_HEADER = """\
# Written by pulumi-inference adopt. Commit it: without it, the next update replaces the running pods.
# To move to the pods that the stack describes, set keepPods to false and run pulumi up.
# After that rollout, delete this folder and run pulumi up again.
"""


def write(file: Path, text: str) -> None:
    """Writes all of the text or none, wherever the process is killed."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)


def documents_of(found: Found) -> str:
    """Returns the LLMInferenceService and its configs, as `kubectl apply` and a stack both take them."""
    return yaml_stream(map(as_written, filter(None, [*found.configs, found.parent])))


class Record(NamedTuple):
    """The folder of one adopted service."""

    folder: Path

    @property
    def backup(self) -> Path:
        return self.folder / "found.yaml"

    @property
    def marker(self) -> Path:
        """Exists from the first step to the last. It holds the process ids of the Pulumi runs so far."""
        return self.folder / UNFINISHED_FILE

    @property
    def is_finished(self) -> bool:
        return (self.folder / PODS_FILE).exists() and not self.marker.exists()

    def earlier(self) -> Found | None:
        """Returns what an interrupted run has found."""
        if not (self.marker.exists() and self.backup.exists()):
            return None
        return Found.of(list(yaml.safe_load_all(self.backup.read_text(encoding="utf-8"))))

    def save(self, found: Found, kept: KeptPods) -> None:
        write(self.marker, self.marker.read_text() if self.marker.exists() else "")
        write(self.backup, yaml_stream(found.manifests))
        if found.parent:
            write(self.folder / "kserve.yaml", documents_of(found))
        rest = yaml_stream([kept.dump_fields("input_digest", "workloads", "children")]).removeprefix("---\n")
        write(self.folder / PODS_FILE, f"{_PODS_HEADER}keepPods: true\n{rest}")

    def pulumi_processes(self) -> list[int]:
        return list(map(int, self.marker.read_text().split()))

    def note_pulumi_process(self, pid: int) -> None:
        write(self.marker, " ".join(map(str, [*self.pulumi_processes(), pid])))

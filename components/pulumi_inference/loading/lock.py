"""Reads the lock file that `lock` has left beside a stack."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pulumi_inference.reading.errors import LocatedError
from pulumi_inference.reading.files import Sourced, read_mapping
from pulumi_inference.spec.base import validate
from pulumi_inference.spec.lock import Lock, LockedModel


class LockFile(NamedTuple):
    """The locked models by their URI, and the file for messages."""

    models: dict[str, LockedModel]
    content: Sourced

    def unused_entries(self, uris: set[str]) -> Iterator[LocatedError]:
        for uri in sorted(self.models.keys() - uris):
            yield self.content.problem(
                "is the URI of no service. Run `pulumi-inference lock`", ("models", uri)
            )


def lock_path(stacks: Path, stack: str) -> Path:
    return stacks / f"{stack.rpartition('/')[2]}.lock.yaml"


def read_lock(file: Path, problems: list[LocatedError]) -> LockFile | None:
    """Returns None where the stack has no lock, or a faulty one."""
    if not file.exists():
        return None
    before = len(problems)
    content = read_mapping(file, problems)
    if len(problems) > before:
        return None
    lock, field_errors = validate(Lock, content.value, lambda _: ())
    problems += [content.problem(error.message, error.path) for error in field_errors]
    return LockFile(lock.models, content) if lock and not field_errors else None

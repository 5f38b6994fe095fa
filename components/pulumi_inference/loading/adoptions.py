"""Reads the records that `adopt` has left beside a stack."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pulumi_inference.reading.errors import LocatedError
from pulumi_inference.reading.files import read_mapping, shown_name
from pulumi_inference.spec.base import validate

if TYPE_CHECKING:
    from pulumi_inference.spec.adoption import KeptPods

PODS_FILE, UNFINISHED_FILE = "pods.yaml", "unfinished"
ADOPTING_VARIABLE = "PULUMI_INFERENCE_ADOPTING"
"""Names the service that `adopt` is taking over, to the Pulumi program that it runs."""


class Adoption(NamedTuple):
    """The record of one service."""

    record: "KeptPods"
    folder: Path
    is_unfinished: bool = False
    """Whether `adopt` stopped before its last step."""
    is_running: bool = False
    """Whether `adopt` itself is asking."""

    @property
    def file(self) -> str:
        return shown_name(self.folder / PODS_FILE)


def records_folder(stacks: Path, stack: str) -> Path:
    return stacks / "adopted" / stack.rpartition("/")[2]


def record_folder(records: Path, service_key: str) -> Path:
    # A namespace holds no dot.
    return records / service_key.replace("/", ".")


def read_adoptions(records: Path, running: str, problems: list[LocatedError]) -> dict[str, Adoption]:
    """Returns the records by `namespace/name`. `running` is the service that `adopt` is taking over."""
    adoptions = {}
    for file in sorted(records.glob(f"*/{PODS_FILE}")):
        # Most stacks have no record, and need not wait for this import.
        from pulumi_inference.spec.adoption import KeptPods, kept_pods_rules

        before = len(problems)
        content = read_mapping(file, problems)
        if len(problems) > before:
            continue
        record, field_errors = validate(KeptPods, content.value, kept_pods_rules)
        problems += [content.problem(error.message, error.path) for error in field_errors]
        if record:
            key, is_unfinished = (
                file.parent.name.replace(".", "/", 1),
                file.with_name(UNFINISHED_FILE).exists(),
            )
            adoptions[key] = Adoption(record, file.parent, is_unfinished, is_running=key == running)
    return adoptions

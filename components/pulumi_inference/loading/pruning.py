"""Keys that the API server drops from a pod spec without a word, and whose loss changes nothing.

Any other unknown key is an error, since it is more likely a misspelt one that should have had an effect.
"""

from typing import Any

from pulumi_inference.reading.errors import FieldError, FieldPath

REQUIRED_TERMS = "requiredDuringSchedulingIgnoredDuringExecution"


def without_stray_weights(value: Any, notes: list[FieldError], path: FieldPath = ()) -> Any:
    """Returns a copy in which no required affinity term has a `weight`, and adds a note for each."""
    if isinstance(value, list):
        return [without_stray_weights(item, notes, (*path, index)) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    is_stray = (
        "weight" in value and REQUIRED_TERMS in path and "affinity" in path and isinstance(path[-1], int)
    )
    if is_stray:
        notes.append(FieldError((*path, "weight"), "is dropped: only a preferred term has a weight"))
    kept = (key for key in value if not (is_stray and key == "weight"))
    return {key: without_stray_weights(value[key], notes, (*path, key)) for key in kept}

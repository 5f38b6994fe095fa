"""A field that a user wrote takes effect, or gets a message that names it."""

from typing import Literal, get_args, get_origin

import pytest

from pulumi_inference.reading.errors import InvalidInputError, dotted
from pulumi_inference.spec.base import keys_of, model_in
from pulumi_inference.spec.service import Document
from tests import examples
from tests.examples import places, replaced
from tests.support import plan


def leaves(model, path=()):
    for key, annotation in keys_of(model).items():
        if inner := model_in(annotation):
            is_collection = get_origin(annotation) in (list, dict)
            yield from leaves(inner, (*path, key, "*") if is_collection else (*path, key))
        else:
            yield (*path, key), annotation


def literals(annotation):
    return (
        list(get_args(annotation))
        if get_origin(annotation) is Literal
        else [value for part in get_args(annotation) for value in literals(part)]
    )


def other_values(value, annotation):
    if isinstance(value, dict | list):
        inner = [(path, item) for path, item in places(value) if not isinstance(item, dict | list)]
        return [
            None,
            *(replaced(value, path, other) for path, item in inner for other in other_values(item, None)),
        ]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value + 1, value * 2, type(value)(value / 2)]
    return [*literals(annotation), f"{value}1", "2Gi", "800I_A2", None]


def outcome(document):
    result = plan(document, examples.BASE, settings=examples.SETTINGS)
    return [child.manifest for child in result.services[0].children], [
        finding.problem.path for finding in result.findings if finding.id == "no-effect"
    ]


def takes_effect(document, path, value, annotation):
    manifests, named = outcome(document)
    if any(f"{dotted(path)}.".startswith((f"{name}.", f"{name}[")) for name in filter(None, named)):
        return True
    for other in other_values(value, annotation):
        try:
            if outcome(replaced(document, path, other))[0] != manifests:
                return True
        except InvalidInputError:
            continue
    return False


TESTED_APART = {
    ("apiVersion",): "both versions mean the same",
    ("kind",): "decides what is loaded",
    ("spec", "baseRefs", "*", "name"): "test_merging.py",
    ("spec", "ascend", "scriptsFolder"): "test_boot.py, as it needs files",
    ("spec", "ascend", "roles", "*", "scalingPolicy", "type"): "has one value",
}
FIELDS = {path: annotation for path, annotation in leaves(Document) if path not in TESTED_APART}
PLACES = [(document, path, value) for document in examples.DOCUMENTS for path, value in places(document)]


@pytest.mark.parametrize("field", FIELDS, ids=".".join)
def test_a_change_alters_a_manifest_or_the_field_is_named(field):
    uses = [
        use
        for use in PLACES
        if len(use[1]) == len(field)
        and all(wanted in ("*", key) for wanted, key in zip(field, use[1], strict=True))
    ]
    assert uses, "add the new field to tests/examples.py"
    assert any(takes_effect(*use, FIELDS[field]) for use in uses)


def test_the_walk_would_catch_a_field_without_effect():
    assert not takes_effect(
        examples.DOCUMENTS[1], ("apiVersion",), "serving.kserve.io/v1alpha2", keys_of(Document)["apiVersion"]
    )

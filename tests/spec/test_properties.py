import contextlib
import json
import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pulumi_inference.reading import parsing
from pulumi_inference.reading.errors import InvalidInputError
from pulumi_inference.render.stream import yaml_stream
from tests import examples
from tests.examples import places, replaced
from tests.support import plan

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", 200)),
    suppress_health_check=list(HealthCheck),
)
SEEDS = [*examples.DOCUMENTS, examples.MOTOR]
PARTS = [value for document in SEEDS for _, value in places(document)]
KEYS = sorted(
    {path[-1] for document in SEEDS for path, _ in places(document) if path and isinstance(path[-1], str)}
)
AWKWARD = [
    "",
    " ",
    "{{",
    "{{ .Name }}",
    "{{ if .Spec.Prefill }}a{{ end }}",
    "$(A) `b` '",
    "-tp 0",
    "50%",
    "oci://m",
    "hf://",
    "../..",
    "é\n",
]
SCALARS = st.sampled_from(
    [None, True, False, 0, 1, 3, 64, -1, 2**31 - 1, 2**70, 0.5, float("nan"), *AWKWARD]
) | st.text(max_size=8)
VALUES = st.recursive(
    SCALARS | st.sampled_from(PARTS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=4,
)


@st.composite
def documents(draw):
    """A valid document with a few values replaced, often by one of the same type so that it stays valid."""
    document = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 3))):
        path, old = draw(st.sampled_from([place for place in places(document) if place[0]]))
        alike = [
            value for value in (*AWKWARD, 0, 1, 3, 2**31 - 1, {}, [], *PARTS) if type(value) is type(old)
        ]
        document = replaced(document, path, draw(st.sampled_from(alike or [None]) | VALUES))
    return document


def rendered(document):
    result = plan(document, examples.BASE, settings=examples.SETTINGS)
    return yaml_stream(child.manifest for service in result.services for child in service.children)


def backwards(value):
    if isinstance(value, dict):
        return {key: backwards(value[key]) for key in reversed(value)}
    return [backwards(item) for item in value] if isinstance(value, list) else value


@seeded
@given(documents())
def test_any_document_gives_our_own_error_or_the_same_bytes_twice(document):
    before = json.dumps(document)
    with contextlib.suppress(InvalidInputError):
        first = rendered(document)
        assert first == rendered(document)
    assert json.dumps(document) == before


def test_the_order_of_keys_does_not_show():
    for document in SEEDS:
        assert rendered(document) == rendered(backwards(document))


@seeded
@given(
    st.lists(
        st.sampled_from(
            [
                "a",
                ":",
                " ",
                "\n",
                "- ",
                "&x ",
                "*x",
                "<<: ",
                "[",
                "]",
                "{",
                "}",
                '"',
                "!!binary ",
                "? ",
                "---",
                "|",
                "1e9",
                "\t",
                "\0",
            ]
        ),
        max_size=14,
    )
)
def test_any_text_gives_documents_or_errors(pieces):
    documents, errors = parsing.parse("".join(pieces))
    assert all(isinstance(error, parsing.ParseError) for error in errors)
    assert isinstance(json.loads(json.dumps(documents)), list)

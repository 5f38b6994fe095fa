"""An adoption record tells the user's changes from those of a new release."""

import re

import pytest

from pulumi_inference.facts import images
from pulumi_inference.reading.errors import InvalidInputError
from pulumi_inference.reading.merge import merge
from pulumi_inference.render.adopted import digests, input_digest
from tests import examples
from tests.adopt.support import SETTINGS, adoption_of
from tests.spec.test_every_field import other_values
from tests.support import ROUTER, adapters, finding, findings, hpa, plan, pod, service

DOCUMENT = service(replicas=2, template=pod(1), router=ROUTER)


@pytest.fixture
def upgraded(monkeypatch):
    """Adopts the service, and then changes a default of its pods as a new release would."""

    def upgraded(**record):
        adoption = adoption_of(DOCUMENT, **record)
        monkeypatch.setitem(images.DEFAULT_IMAGES, "storage_initializer", "downloader:next")
        return {"settings": SETTINGS, "adoptions": {"demo/llm": adoption}}

    return upgraded


def changed(**spec):
    return merge(DOCUMENT, {"spec": spec})


@pytest.mark.parametrize(
    "spec",
    [
        {},
        {"replicas": 5},
        {"replicas": None, "scaling": hpa()},
        {"router": {"route": {"http": {"spec": {"hostnames": ["llm.example.com"]}}}}},
        {"router": {"scheduler": {"replicas": 3}}},
        {"availability": {"maxDisrupted": 2}, "rolloutStrategy": {"maxSurge": 1}},
    ],
)
def test_a_new_default_is_no_change_of_the_users(upgraded, spec):
    assert findings("pods-kept", changed(**spec), **upgraded()) == []


def test_settings_that_reach_no_pod_are_no_change(upgraded):
    options = upgraded()
    options["settings"] = {"defaults": 2, "protect": True, "cluster": {"budget": {"nvidia.com/gpu": 64}}}
    assert findings("pods-kept", DOCUMENT, **options) == []


@pytest.mark.parametrize(
    "spec", [{"template": pod(image="other:1")}, {"tracing": {}}, {"labels": {"team": "ml"}}]
)
def test_a_change_of_the_users_is_still_an_error(upgraded, spec):
    assert finding("pods-kept", changed(**spec), **upgraded())[0] == "error"


def test_a_record_of_format_2_stays_deployable_and_is_completed_by_one_line(upgraded):
    options = upgraded(input_digest=None)
    assert finding("pods-kept", DOCUMENT, **options)[0] == "warning"
    (digest,) = re.findall(r'`inputDigest: "(\w+)"`', " ".join(plan(DOCUMENT, **options).notices))
    adoption = options["adoptions"]["demo/llm"]
    completed = adoption._replace(record=adoption.record.model_copy(update={"input_digest": digest}))
    assert findings("pods-kept", DOCUMENT, settings=SETTINGS, adoptions={"demo/llm": completed}) == []


@pytest.mark.parametrize("model", [{"uri": "hf://org/other"}, {"name": "other"}, adapters(1)])
def test_another_model_is_an_error_with_a_record_of_format_2_too(upgraded, model):
    assert finding("pods-kept", changed(model=model), **upgraded(input_digest=None))[0] == "error"


def hashes(document):
    planned = plan(document, examples.BASE, settings=examples.SETTINGS)
    (rendered,) = planned.services
    return digests(rendered, planned.loaded), input_digest(rendered, planned.loaded)


@pytest.mark.parametrize("document", [one for one in examples.DOCUMENTS if "ascend" not in one["spec"]])
def test_every_field_that_changes_a_pod_changes_the_digest(document):
    pods, digest = hashes(document)
    missed = []
    for path, value in examples.places(document["spec"], ("spec",)):
        for other in [None] if isinstance(value, dict | list) else other_values(value, None)[:1]:
            try:
                other_pods, other_digest = hashes(examples.replaced(document, path, other))
            except InvalidInputError:
                continue
            if other_digest == digest and any(
                other_pods.get(title, one) != one for title, one in pods.items()
            ):
                missed.append(path)
    assert missed == []

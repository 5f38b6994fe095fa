import pytest

from pulumi_inference.adopt.obstacles import obstacles
from pulumi_inference.facts import kinds
from pulumi_inference.reading.merge import merge
from tests import kserve_children, samples
from tests.adopt.support import SETTINGS, running
from tests.support import ROUTER, adapters, group, hpa, needs_samples, plan, pod, service

DOCUMENT = service(replicas=2, template=pod(1), router=ROUTER)


def reasons(found, *items, **settings):
    planned = plan(*items, settings=SETTINGS | settings)
    return list(obstacles(found, found.parent, planned.services[0], planned.loaded.settings))


@needs_samples
@pytest.mark.parametrize("file", sorted(samples.CHILDREN.rglob("*.yaml")), ids=lambda file: file.stem)
def test_nothing_stands_in_the_way_of_what_kserve_has_made(file):
    path = file.relative_to(samples.CHILDREN)
    found = running(*kserve_children.recorded(path, "demo"))
    assert reasons(found, *samples.with_configs(samples.KSERVE / path)) == []


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"model": {"uri": "hf://org/other"}}, "another model"),
        ({"model": {"name": "llm-2"}}, "calls the model llm-2"),
        ({"model": adapters(1)}, "other adapters"),
        (group(1, data=2, dataLocal=1), "LeaderWorkerSet llm-kserve-mn, which does not run"),
        ({"prefill": {}}, "Deployment llm-kserve-prefill, which does not run"),
        ({"router": None}, "HTTPRoute llm-kserve-route runs, and the stack does not describe it"),
        ({"replicas": 3}, "has 2 replicas, and the stack states 3"),
        (
            {"replicas": None, "scaling": hpa(2, 4)},
            "has no autoscaler, and in the stack it scales from 2 to 4",
        ),
        ({"router": {"route": {"group": "g", "weight": 1}}}, "route group"),
        ({"router": {"route": {"http": {"spec": {"hostnames": ["a.example.com"]}}}}}, "other hostnames"),
    ],
)
def test_a_stack_that_describes_something_else_is_refused(spec, reason):
    assert reason in "\n".join(reasons(running(DOCUMENT), merge(DOCUMENT, {"spec": spec})))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"tls": {"selfSigned": True}}, "speaks http"),
        ({"gateway": {"name": "other"}}, "is on the gateway"),
        ({"gateway": {"modelRouting": False}}, "the route would lose"),
    ],
)
def test_settings_that_clients_would_notice_are_refused(settings, reason):
    assert reason in "\n".join(reasons(running(DOCUMENT), DOCUMENT, **settings))


def test_another_group_size_is_refused():
    found = running(service(**group(1, data=2, dataLocal=1)))
    assert reasons(found, service(**group(1, data=3, dataLocal=1))) == [
        "the groups of LeaderWorkerSet llm-kserve-mn have size 2, and the stack gives 3"
    ]


def test_the_pool_that_the_gateway_has_accepted_must_stay():
    found = running(DOCUMENT)
    accepted = {"conditions": [{"type": "Accepted", "status": "True"}]}
    found.of_kind(kinds.OLD_POOL)[0]["status"] = {"parent": [accepted]}
    assert "Set poolGroup" in reasons(found, DOCUMENT)[0]
    assert reasons(found, DOCUMENT, poolGroup=kinds.OLD_POOL_GROUP) == []


def test_kserves_variant_autoscaling_goes_only_where_the_settings_say_so():
    document = service(scaling=hpa(), template=pod(1))
    found = running(document, kserve_children.imitated(document, "demo", wva={"discovery": "crd"}))
    (reason,) = reasons(found, document)
    assert "VariantAutoscaling llm-kserve-va would be deleted" in reason
    assert reasons(found, document, wva={"discovery": "crd"}) == []
    assert reasons(found, document, wva={"discovery": "annotations"}) == []

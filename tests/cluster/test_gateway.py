"""The output `url`."""

import pytest

from pulumi_inference import deploy, testing
from pulumi_inference.cluster.gateway import Entrance, origin_at
from tests.support import ROUTER, service

ORIGIN = "https://llm.example.com"


def urls(*documents, **settings):
    def program():
        stated = {"gateway": {"url": f"{ORIGIN}/"}} | settings
        for name, component in deploy("app", documents, namespace="demo", settings=stated).items():
            component.url.apply(lambda url, name=name: found.update({name.removeprefix("demo/"): url}))

    found = {}
    testing.run(program)
    return found


def named(name, **route):
    return service(name, model={"uri": f"hf://o/{name}", "name": "chat"}, router=ROUTER | {"route": route})


def test_it_passes_a_canarys_split_and_is_the_same_before_and_after():
    shared = f"{ORIGIN}/publishers/demo/models/chat"
    stable, canary = named("stable", group="g", weight=9), named("canary", group="g", weight=1)
    assert urls(named("stable")) == {"stable": shared}
    assert urls(stable, canary) == {"stable": shared, "canary": shared}
    assert urls(canary) == {"canary": shared}


def test_services_that_claim_one_models_path_without_a_group_get_their_own():
    assert urls(named("a"), named("b")) == {"a": f"{ORIGIN}/demo/a", "b": f"{ORIGIN}/demo/b"}


def test_it_follows_a_route_of_the_users():
    rule = {"matches": [{"path": {"type": "PathPrefix", "value": "/team/v1"}}]}
    rule["backendRefs"] = [{"name": "own-kserve-workload-svc", "port": 8000}]
    own = named("own", http={"spec": {"hostnames": ["team.example.com"], "rules": [rule]}})
    assert urls(own) == {"own": "https://team.example.com/team"}


def test_without_a_route_it_is_the_address_within_the_cluster():
    assert urls(service())["llm"].startswith("http://llm-kserve-workload-svc.demo")


@pytest.mark.parametrize(
    ("listeners", "address", "origin"),
    [
        ([{"protocol": "HTTP", "port": 80}], "192.0.2.1", "http://192.0.2.1"),
        ([{"protocol": "HTTP", "port": 8080}], "2001:db8::1", "http://[2001:db8::1]:8080"),
        (
            [{"protocol": "HTTP", "port": 80}, {"protocol": "HTTPS", "port": 443, "hostname": "a.example"}],
            "192.0.2.1",
            "https://a.example",
        ),
        ([{"protocol": "HTTP", "port": 80, "hostname": "*.example"}], "192.0.2.1", "http://192.0.2.1"),
        ([{"protocol": "TCP", "port": 80}], "192.0.2.1", ""),
    ],
)
def test_a_gateways_origin(listeners, address, origin):
    gateway = {
        "spec": {"listeners": [{"name": "any", **listener} for listener in listeners]},
        "status": {"addresses": [{"value": address}]},
    }
    assert origin_at(gateway, Entrance("kserve", "gateway", "", ())) == origin

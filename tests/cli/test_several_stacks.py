"""`check` of several stacks."""

import json

import pytest

from pulumi_inference import cli
from tests.support import ROUTER, pod, service


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stacks").mkdir()

    def run(**stacks):
        for name, config in stacks.items():
            (tmp_path / "stacks" / f"Pulumi.{name}.yaml").write_text(json.dumps({"config": config}))
        status = cli.run(["check", "--json", *(f"--stack={name}" for name in stacks)])
        found = json.loads(capsys.readouterr().out)
        assert status == any(one["severity"] == "error" for one in found)
        return {(one["stack"], one["id"], one["severity"]): one["message"] for one in found}

    return run


def stack(*services, context="prod", **settings):
    config = {"inference:services": services, "inference:settings": {**settings}}
    return config | {"kubernetes:context": context}


def chat(name, gpus=1, **spec):
    return service(name, **{"template": pod(gpus), "parallelism": {"tensor": gpus}, **spec})


def test_one_name_clashes_only_on_one_cluster(check):
    found = check(a=stack(chat("x")), b=stack(chat("x")), c=stack(chat("x"), context="test"))
    assert list(found) == [("a", "name-clash", "error"), ("b", "name-clash", "error")]
    assert "one of the stack b" in found["a", "name-clash", "error"]


def test_a_route_group_cannot_span_stacks(check):
    def member(name):
        return chat(
            name,
            model={"uri": "hf://o/m", "name": "m"},
            router=ROUTER | {"route": {"group": "g", "weight": 1}},
        )

    assert (
        "default/y of the stack b answers"
        in check(a=stack(member("x")), b=stack(member("y")))["a", "route-clash", "warning"]
    )


def test_a_pod_that_joins_another_stacks_pool_is_judged_by_it(check):
    joining = chat("y", labels={"app.kubernetes.io/name": "x"}, template=pod(1, args=["--port=9000"]))
    found = check(a=stack(chat("x", router=ROUTER)), b=stack(joining))
    assert "x-inference-pool" in found["b", "pool-port", "error"]


def test_a_backend_in_another_stack_is_no_longer_in_doubt(check):
    rules = [
        {
            "matches": [{"path": {"value": "/x"}}],
            "backendRefs": [{"name": "y-kserve-workload-svc", "port": 8000}],
        }
    ]
    routed = stack(chat("x", router={"route": {"http": {"spec": {"rules": rules}}}}))
    assert ("a", "unresolved-reference", "warning") in check(a=routed, b=stack(chat("z")))
    assert check(a=routed, b=stack(chat("y"))) == {}


def test_stacks_that_state_one_budget_share_it(check):
    def budget(count):
        return {"cluster": {"budget": {"nvidia.com/gpu": count}}}

    found = check(
        a=stack(chat("x", 2, replicas=4), **budget(12)), b=stack(chat("y", 2, replicas=4), **budget(12))
    )
    assert "with its neighbours, needs 16 nvidia.com/gpu and has 12" in found["b", "over-budget", "error"]
    assert (
        check(
            a=stack(chat("x", 2, replicas=4), **budget(12)), b=stack(chat("y", 2, replicas=4), **budget(10))
        )
        == {}
    )


def test_stacks_may_share_a_cache(check):
    storage = {"cache": {"size": "1Ti"}}
    assert check(a=stack(chat("x"), storage=storage), b=stack(chat("y"), storage=storage)) == {}

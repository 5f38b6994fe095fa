"""A preview takes a few services at a time, and still lists them all."""

import asyncio

import pulumi
import pytest

from pulumi_inference import deploy, testing
from pulumi_inference.resources import registrar
from tests.support import service

COUNT = registrar._PREVIEWED_AT_ONCE + 1
FIRST_WORKLOAD, LAST_SERVICE = "service-0-kserve", f"service-{COUNT - 1}"


def fleet(opts):
    services = [
        service(f"service-{index}", model={"uri": f"hf://owner/model-{index}"}) for index in range(COUNT)
    ]
    return deploy("fleet", services, opts=opts)


def first_workload_after(dependency):
    def transformation(args):
        if args.props.get("kind") == "Deployment" and "service-0" in args.name:
            args.opts.depends_on = [*args.opts.depends_on, dependency]
        return pulumi.ResourceTransformationResult(args.props, args.opts)

    return pulumi.ResourceOptions(transformations=[transformation])


def names_in_order(monkeypatch, program, *, preview):
    names, register = [], testing._Recorder.RegisterResource

    def recording(recorder, request):
        if "metadata" in request.object:
            names.append(request.object["metadata"]["name"])
        return register(recorder, request)

    monkeypatch.setattr(testing._Recorder, "RegisterResource", recording)
    testing.run(program, preview=preview)
    return names


@pytest.mark.parametrize("preview", [True, False])
def test_only_in_a_preview_a_later_service_waits_for_a_slow_earlier_one(monkeypatch, preview):
    def program():
        slow = pulumi.CustomResource("test:index:Slow", "slow", {"size": asyncio.sleep(0.5, 1)})
        fleet(first_workload_after(slow))

    names = names_in_order(monkeypatch, program, preview=preview)
    assert names.index("service-1-kserve") < names.index(FIRST_WORKLOAD)
    assert (names.index(FIRST_WORKLOAD) < names.index(f"{LAST_SERVICE}-kserve")) is preview


def test_a_preview_ends_where_the_first_service_depends_on_the_last(monkeypatch):
    def program():
        last = asyncio.get_running_loop().create_future()
        components = fleet(first_workload_after(pulumi.Output.from_input(last)))
        last.set_result(components[f"default/{LAST_SERVICE}"])

    monkeypatch.setattr(registrar, "_LONGEST_WAIT_FOR_A_TURN_SECONDS", 0.1)
    assert names_in_order(monkeypatch, program, preview=True)[-1] == FIRST_WORKLOAD

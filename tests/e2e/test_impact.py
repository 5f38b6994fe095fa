from collections import Counter

import pytest

from pulumi_inference.facts.kinds import DEPLOYMENT, LWS
from pulumi_inference.impact.assess import assess
from pulumi_inference.impact.preview import read_preview
from pulumi_inference.impact.report import report
from tests.support import ROUTER, group, hpa, pod, service

SIDES = {"main": "decode", "prefill": "prefill", "picker": "picker"}


def test_the_pods_that_the_report_names_are_exactly_those_that_go(project):
    def services(label="a", image="vllm:1", replicas=2, tensor=2, stop="false"):
        prefill = group(1, tensor=tensor) | {"replicas": replicas}
        annotations = {"serving.kserve.io/stop": stop}
        main = {
            "labels": {"team": label},
            "scaling": hpa(1, 6),
            "template": pod(2, image=image),
            "parallelism": {"tensor": 2},
        }
        return service(annotations=annotations, **main, prefill=prefill, router=ROUTER), service(
            "bystander", template=pod(1)
        )

    def apply(**edits):
        before, impact = project.pods(), project.impact(*services(**edits))
        project.up()
        project.settle()
        gone = [before[uid]["labels"] for uid in before.keys() - project.pods().keys()]
        roles = {role.unit.role: role for changed in impact.services for role in changed.roles}
        assert Counter(SIDES[labels["pulumi-inference/side"]] for labels in gone) == {
            name: r.restarts for name, r in roles.items() if r.restarts
        }
        assert {labels["pulumi-inference/service"] for labels in gone} <= {"llm"}
        return {
            name: (role.change, role.restarts, *role.causes)
            for name, role in roles.items()
            if role.change != "untouched"
        }, impact

    project.up(*services())
    state = {"label": "b"}
    assert apply(**state)[0] == {"decode": ("rolled", 1, "labels.team a -> b")}

    state["image"] = "vllm:2"
    assert apply(**state)[0] == {"decode": ("rolled", 1, "image vllm:1 -> vllm:2")}

    project.scale(DEPLOYMENT, "llm-kserve", 4)
    state["image"] = "vllm:3"
    assert "Counts may be stale" in report(project.impact(*services(**state), refresh=False))
    changed, impact = apply(**state)
    assert changed == {"decode": ("rolled", 4, "image vllm:2 -> vllm:3")}
    assert impact.outages == []
    assert "| 4 → 3 → 4 | 8 → 10 → 8 |" in report(impact)

    state["replicas"] = 3
    assert apply(**state)[0] == {"prefill": ("scaled", 0, "replicas 2 -> 3")}

    state["tensor"] = 3
    assert apply(**state)[0] == {
        "prefill": ("rolled", 6, "group size 2 -> 3", "tensor-parallel-size 2 -> 3", "nnodes 2 -> 3")
    }
    assert project.count(LWS, "llm-kserve-mn-prefill") == 3

    changed, impact = apply(**state, stop="true")
    assert changed == {"prefill": ("removed", 9), "decode": ("removed", 4), "picker": ("removed", 2)}
    assert impact.outages == [(f"{project.namespace}/llm", "the service is stopped or removed")]


SECRET_PROGRAM = """
import pulumi
from pulumi_inference import LLMInferenceService

env = [{{"name": "TOKEN", "value": pulumi.Output.secret("{value}")}}]
template = {{"containers": [{{"name": "main", "env": env}}]}}
spec = {{"model": {{"uri": "hf://o/m"}}, "replicas": 2, "template": template}}
group = spec | {{"worker": {{}}, "parallelism": {{"pipeline": 2}}}}
for name, written in (("one", spec), ("group", group)):
    LLMInferenceService(name, spec=written, namespace="{namespace}", settings={{"createNamespace": True}})
"""


def test_a_changed_secret_shows_as_a_roll_and_stays_hidden(project):
    project.program(SECRET_PROGRAM.format(value="hunter2", namespace=project.namespace))
    project.up()
    assert "hunter2" not in project.pulumi("stack", "export")
    assert "No changes" in report(project.impact())
    project.program(SECRET_PROGRAM.format(value="hunter3", namespace=project.namespace))
    impact = project.impact()
    assert [(role.change, role.restarts) for changed in impact.services for role in changed.roles] == [
        ("rolled", 4),
        ("rolled", 2),
    ]
    assert "hunter" not in report(impact)


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("import absent_module", "No module named 'absent_module'"),
        ("import sys; sys.exit('no region')", "no region"),
    ],
)
def test_the_report_of_a_program_that_died_names_the_cause(project, program, cause):
    project.program(program)
    (project.folder / "preview.json").write_text(project.stack.run("preview", "--json").stdout)
    assert cause in report(assess(read_preview(str(project.folder / "preview.json"))))


def test_adding_and_removing_workers_is_no_outage(project):
    single = service(replicas=2, template=pod(1))
    project.up(single)
    for document in (service(replicas=2, **group(1, pipeline=2)), single):
        assert project.impact(document).outages == []
        project.up()

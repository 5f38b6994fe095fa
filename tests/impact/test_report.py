"""The report, from made-up previews. tests/e2e holds it against real ones."""

import io
import json
import re

import pytest

from pulumi_inference import cli
from pulumi_inference.facts import labels
from tests.support import ROUTER, TWO_PODS, hpa, motor, plan, pod, service

SERVICE = "urn:pulumi:prod::inference::pulumi-inference:index:LLMInferenceService"


def objects(documents):
    return {
        (rendered.service.name, child.manifest["kind"], child.suffix): child.manifest
        for rendered in (plan(*documents).services if documents else ())
        for child in rendered.children
    }


def preview(before, after, live=None, replaced=()):
    old, new = objects(before), objects(after)
    steps = [{"op": "refresh", "urn": f"{SERVICE}::any"}]
    for key in old | new:
        name, kind, suffix = key
        urn = f"{SERVICE}$kubernetes:group/v1:{kind}::{name}{suffix}"
        operation = (
            "create"
            if key not in old
            else "delete"
            if key not in new
            else "same"
            if old[key] == new[key]
            else "update"
        )
        step = {"op": "replace" if kind in replaced else operation, "urn": urn}
        for side, manifests in (("oldState", old), ("newState", new)):
            if key in manifests:
                step[side] = {
                    "urn": urn,
                    "custom": True,
                    "parent": f"{SERVICE}::{name}",
                    "inputs": manifests[key],
                }
                is_live = (
                    manifests[key]["metadata"].get("annotations", {}).get("pulumi-inference/replicas")
                    == "live"
                )
                step[side] |= (
                    {"ignoreChanges": ["spec.replicas"], "outputs": {"spec": {"replicas": live}}}
                    if is_live
                    else {}
                )
        steps.append(step)
    return {"steps": steps}


@pytest.fixture
def impact(capsys, monkeypatch):
    def impact(document, *options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(document).encode())))
        return cli.run(["impact", "-", *options]), capsys.readouterr().out

    return impact


def sized(tensor, **spec):
    return service(parallelism={"tensor": tensor}, template=pod(8), **spec)


def test_a_roll_with_its_cause_and_cost(impact):
    status, text = impact(
        preview([sized(4, replicas=8, router=ROUTER)], [sized(8, replicas=8, router=ROUTER)]),
        "--fail-on-outage",
    )
    assert status == 0
    assert "| main | **rolled** | `tensor-parallel-size 4 -> 8` | 8 | 8 → 6 → 8 | 64 → 80 → 64 |" in text
    assert "| picker | untouched |" in text
    assert re.search(r"```mermaid\n.*route --> pool.*pool --> role1.*role1 --> role0", text, re.S)


def without_wait(document):
    for step in document["steps"]:
        if step["op"] == "create":
            step["newState"]["inputs"]["metadata"].setdefault("annotations", {})[labels.SKIP_AWAIT] = "true"
    return document


def test_a_change_of_kind_keeps_the_live_count(impact):
    _, text = impact(preview([service(scaling=hpa())], [service(scaling=hpa(), **TWO_PODS)], live=4))
    assert "| 4 → 4 → 4 |" in text
    assert "Outage" not in text


@pytest.mark.parametrize(("weight", "is_outage"), [(0, False), (1, True)])
def test_removing_a_member_of_a_group_is_an_outage_only_while_it_has_weight(impact, weight, is_outage):
    def member(name, weight):
        route = {"group": "chat", "weight": weight}
        return service(
            name, model={"uri": "hf://org/model", "name": "chat"}, router=ROUTER | {"route": route}
        )

    _, text = impact(preview([member("old", weight), member("new", 9)], [member("new", 9)]))
    assert ("**Outage**" in text) == is_outage
    assert ("only requests to its own path fail" in text) != is_outage


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (
            preview([service(**TWO_PODS)], [service(**TWO_PODS, labels={"a": "b"})]),
            "main restarts its only replica",
        ),
        (
            without_wait(preview([service(scaling=hpa())], [service(scaling=hpa(), **TWO_PODS)], live=4)),
            "starts again with 0 of 4 replicas",
        ),
        (preview([service(replicas=2)], [service(replicas=0)]), "main is scaled to zero"),
        (preview([service(router=ROUTER)], [service()]), "its route is removed"),
        (
            preview(
                [motor()],
                [motor({"image_name": "motor:2"}, pulumi_inference={"rolloutStrategy": "Recreate"})],
            ),
            "the whole set is deleted",
        ),
    ],
)
def test_an_outage_stands_at_the_top_and_can_fail_the_command(impact, document, words):
    status, text = impact(document)
    assert status == 0
    assert impact(document, "--fail-on-outage")[0] == 1
    assert words in text.split("\n\n")[1]


@pytest.mark.parametrize("kind", ["Service", "InferencePool", "HTTPRoute"])
def test_a_replaced_way_in_is_an_outage(impact, kind):
    documents = [service(replicas=2, router=ROUTER)]
    status, text = impact(preview(documents, documents, replaced=[kind]), "--fail-on-outage")
    assert status == 1
    assert f"the {kind} is replaced" in text


@pytest.mark.parametrize(
    ("after", "row"),
    [
        ({"replicas": 3, "labels": {"a": "b"}}, "| 6 | 3 → 2 → 3 |"),
        ({"replicas": 1}, "| 4 | 3 → 1 → 1 |"),
    ],
)
def test_every_pod_of_a_group_counts_as_a_restart(impact, after, row):
    _, text = impact(preview([service(**TWO_PODS, replicas=3)], [service(**TWO_PODS, **after)]))
    assert row in text


def test_every_pod_of_a_removed_group_counts(impact):
    _, text = impact(preview([service(**TWO_PODS, replicas=3)], []))
    assert "Pods that restart or stop: 6." in text


def test_counts_are_the_live_ones_within_the_new_bounds(impact):
    text = impact(preview([sized(8, scaling=hpa(1, 9))], [sized(8, scaling=hpa(1, 4))], live=7))[1]
    assert "| main | **scaled** | `replicas 7 -> 4` | 3 | 7 → 4 → 4 | 56 → 56 → 32 |" in text


def with_claim(devices, replicas):
    annotations = {labels.DRA_CLASS: "gpu.nvidia.com", labels.DRA_COUNT: str(devices)}
    document = service(replicas=replicas, template=pod(0))
    document["metadata"]["annotations"] = annotations
    return document


@pytest.mark.parametrize(("devices", "cell"), [(1, "| 2 → 3 → 3 |"), (4, "| 8 → 12 → 12 |")])
def test_the_devices_of_a_managed_claim_count_as_accelerators(impact, devices, cell):
    _, text = impact(preview([with_claim(devices, replicas=2)], [with_claim(devices, replicas=3)]))
    assert f"| 2 → 2 → 3 {cell}" in text


def test_a_claim_of_the_users_own_is_not_counted_as_no_accelerator(impact):
    template = {
        "containers": [{"name": "main", "resources": {"claims": [{"name": "mine"}]}}],
        "resourceClaims": [{"name": "mine", "resourceClaimTemplateName": "mine"}],
    }
    _, text = impact(preview([], [service(template=template)]))
    assert "| hidden by a secret or a claim |" in text
    assert "Totals leave out the accelerators" in text


def test_a_set_scales_in_place(impact):
    text = impact(preview([motor()], [motor({"d_instances_num": 3})]))[1]
    assert "| decode | **scaled** | `replicas 2 -> 3` | 0 | 2 → 2 → 3 | 16 → 24 → 24 |" in text
    assert "Outage" not in text


def test_what_may_be_a_credential_is_left_out(impact):
    def with_secret(value):
        template = pod(env={"ANY": value}, args=[f"--api-key={value}", f"--url=https://me:{value}@host"])
        return [service(replicas=2, template=template)]

    text = impact(preview(with_secret("hunter2"), with_secret("hunter3")))[1]
    assert "hunter" not in text
    assert "`api-key changed`" in text
    assert "`env.ANY.value changed`" in text


def test_a_secret_that_the_preview_shows_in_clear_stays_hidden(impact):
    document = preview([service(template=pod(image="a"))], [service(template=pod(image="hunter2"))])
    wrapped = json.dumps(
        {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "plaintext": '"hunter2"'}
    )
    text = impact(json.loads(json.dumps(document).replace('"hunter2"', wrapped)))[1]
    assert "hunter" not in text
    assert "`image changed`" in text


def test_users_text_cannot_break_out(impact):
    hostile = '` | <img src=x> ``` "] @team'
    document = preview([service()], [service(template=pod(1, image=hostile))])
    document["diagnostics"] = [{"severity": "warning", "message": f"warning: [a] {hostile}\n# heading"}]
    text = impact(
        json.loads(json.dumps(document).replace("Service::llm", f"Service::{json.dumps(hostile)[1:-1]}"))
    )[1]
    outside_code = re.sub(r"`[^`\n]*`", "", re.sub(r"```mermaid\n.*?\n```", "", text, flags=re.S))
    assert text.count("@team") == 4
    assert not re.search(r"@team|<img|`|^# ", outside_code, re.M)
    assert {line.count("|") for line in text.splitlines() if line.startswith("|")} == {7}


def test_a_huge_stack_fits_a_comment(impact):
    names = [f"service-{index}" for index in range(250)]
    text = impact(
        preview([service(name) for name in names], [service(name, template=pod(1)) for name in names])
    )[1]
    assert len(text.encode()) < 65_536
    assert "Services changed: 250 of 250" in text
    assert "did not fit this comment" in text
    assert "and 235 more" in text


def test_a_failed_preview_is_not_reported_as_harmless(impact):
    status, text = impact(
        {"diagnostics": [{"severity": "error", "message": "error: [probe-port] llm: nothing listens"}]}
    )
    assert status == 1
    assert "The preview failed" in text
    assert "[probe-port]" in text
    assert "No changes" not in text


@pytest.mark.parametrize(
    ("options", "row", "status"),
    [
        (
            {"rolloutStrategy": "BlueGreen"},
            "**replaced** | `vllm.image a -> b` | 3 | 3 → 3 → 3 | 24 → 48 → 24",
            0,
        ),
        (
            {"rolloutStrategy": "OneAtATime"},
            "**rolled** | `vllm.image a -> b` | 3 | 3 → 2 → 3 | 24 → 24 → 24",
            0,
        ),
        (
            {"rolloutStrategy": "Recreate"},
            "**replaced** | `vllm.image a -> b` | 3 | 3 → 0 → 3 | 24 → 24 → 24",
            1,
        ),
        (
            {"rolloutStrategy": "BlueGreen", "wait": False},
            "**replaced** | `vllm.image a -> b` | 3 | 3 → 0 → 3",
            1,
        ),
    ],
)
def test_each_strategy_of_a_set_has_its_price(impact, options, row, status):
    old, new = (
        motor({"image_name": image, "p_instances_num": 2, "d_instances_num": 3}, pulumi_inference=options)
        for image in "ab"
    )
    document = preview([old], [new])
    if "wait" in options:
        document = json.loads(
            json.dumps(document).replace(
                f'"{labels.ROLLOUT}"', f'"{labels.SKIP_AWAIT}": "true", "{labels.ROLLOUT}"'
            )
        )
    actual, text = impact(document, "--fail-on-outage")
    assert f"| decode | {row} |" in text
    assert actual == status

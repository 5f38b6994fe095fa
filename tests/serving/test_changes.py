"""Streaming requests during each kind of change, held against what the impact report predicted.

`make changes` runs this file, and prints the manual's table. Several services change in one update, each
under traffic of its own, since most of the time goes into waiting for pods to drain.
"""

from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import pytest

from pulumi_inference.facts import kinds
from tests.e2e.project import cordoned, kubectl
from tests.serving.project import picker_pod, router, stand_in, stand_in_pod
from tests.serving.traffic import TOKEN_SECONDS, Traffic
from tests.support import hpa
from tools.serving import images

NEW_FLAG = {"args": ["--max-num-seqs=64"]}
NEW_IMAGE = {"image": f"mirror.example/{images.STAND_IN_IMAGE}"}
NEW_PICKER_IMAGE = f"mirror.example/{images.PICKER_IMAGE}"
# While prefill comes or goes, a picker may take a plain pod for prefill, which then hands nothing over.
# test_first_service.py shows that vLLM answers such a request.
AS_VLLM = {"STAND_IN_ACCEPTS_EMPTY_PREFILL": "true"}


def side(*, is_group=False, count=None, env=None, **main):
    template = stand_in_pod(env={"STAND_IN_TOKEN_SECONDS": str(TOKEN_SECONDS), **(env or {})})
    template["containers"][0] |= main
    workers = {"worker": template, "parallelism": {"data": 2, "dataLocal": 1}} if is_group else {}
    return {"template": template, **workers, **(count or {"replicas": 2})}


def split(**main):
    return side(**main) | {"prefill": side(**main)}


def with_picker(spec, **scheduler):
    return spec | {"router": router(**scheduler)}


def member(name, weight):
    model = {"uri": f"hf://sandbox/{name}", "name": "chat"}
    return stand_in(name, **side(), model=model, router=router({"group": "chat", "weight": weight}))


class Row(NamedTuple):
    title: str
    name: str
    before: dict
    after: dict


@contextmanager
def under_traffic(project, *names):
    """Sends to each service's exported URL, until the pods that a change has stopped are gone."""
    outputs = {name: project.outputs(name) for name in names}
    with ExitStack() as stack:
        traffic = {}
        for name, output in outputs.items():
            assert output["url"].startswith(project.sandbox.gateway)
            path = output["url"].removeprefix(project.sandbox.gateway)
            traffic[name] = stack.enter_context(Traffic(project.gateway, path, output["modelNames"][0]))
        try:
            yield traffic
            project.settle()
        finally:
            for one in traffic.values():
                one.stop()


def serve(project, *documents):
    project.up(*documents)
    for document in documents:
        name = document["metadata"]["name"]
        project.wait_until_serving(name, document["spec"]["model"]["name"])
        if "prefill" in document["spec"]:
            project.wait_until_prefilling(name)


def predicted(project, *documents):
    """Returns the names of the services for which the report on these documents predicts an outage."""
    return {name.partition("/")[2] for name, _ in project.impact(*documents).outages}


def record(table, title, traffic, *, is_predicted=False):
    table.append((title, "yes" if is_predicted else "no", traffic.sent, len(traffic.failures)))
    assert traffic.sent > 10
    return {} if bool(traffic.failures) == is_predicted else {title: traffic.failures[:5]}


def change(project, table, *rows, outages=(), prepare=lambda: None):
    serve(project, *(stand_in(row.name, **row.before) for row in rows))
    prepare()
    assert predicted(project, *(stand_in(row.name, **row.after) for row in rows)) == set(outages)
    with under_traffic(project, *(row.name for row in rows)) as traffic:
        project.up()
    surprises = {}
    for row in rows:
        surprises |= record(table, row.title, traffic[row.name], is_predicted=row.name in outages)
    assert surprises == {}
    return traffic


def test_a_new_image_or_flag(project, table):
    traffic = change(
        project,
        table,
        Row("New image and flag, one role", "one", side(), side(**NEW_IMAGE, **NEW_FLAG)),
        Row("New image and flag, prefill/decode", "split", split(), split(**NEW_IMAGE, **NEW_FLAG)),
        Row(
            "New image and flag, multi-node",
            "wide",
            side(is_group=True),
            side(is_group=True, **NEW_IMAGE, **NEW_FLAG),
        ),
    )
    # The requests did run through the change: old pods answered some, and new pods others.
    assert set(traffic["one"].pods) > set(project.pod_names("one"))


@pytest.mark.only_for_the_table
def test_another_count(project, table):
    autoscaled, four = side(count={"scaling": hpa(1, 3)}), side(count={"replicas": 4})

    def scale_up():
        for name in ("fixed", "wider"):
            project.scale(kinds.DEPLOYMENT, f"{name}-kserve", 3)

    change(
        project,
        table,
        Row("Scaling down from 4 to 2", "down", four, side()),
        Row("Fixed to autoscaled", "auto", side(), autoscaled),
        Row("Autoscaled to fixed", "fixed", autoscaled, side()),
        Row(
            "Adding `worker`, autoscaled",
            "wider",
            autoscaled,
            side(is_group=True, count={"scaling": hpa(1, 3)}),
        ),
        prepare=scale_up,
    )
    assert [project.count(kinds.DEPLOYMENT, f"{name}-kserve") for name in ("down", "auto", "fixed")] == [
        2,
        2,
        2,
    ]
    assert project.count(kinds.LWS, "wider-kserve-mn") == 3


@pytest.mark.only_for_the_table
def test_prefill_and_picker(project, table):
    plugins = [{"type": "queue-scorer"}, {"type": "max-score-picker"}]
    change(
        project,
        table,
        Row("Adding prefill", "gains", side(), split(env=AS_VLLM)),
        Row("Removing prefill", "loses", split(env=AS_VLLM), side()),
        Row(
            "New picker config",
            "config",
            side(),
            with_picker(side(), config={"inline": {"plugins": plugins}}),
        ),
        Row(
            "New picker image, prefill/decode",
            "image",
            split(),
            with_picker(split(), template=picker_pod(image=NEW_PICKER_IMAGE)),
        ),
    )
    project.wait_until_prefilling("gains")


def test_a_bad_change_fails_early_and_its_rollback_loses_nothing(project, table):
    crashing = {"command": ["sh", "-c", "echo no such device >&2; exit 3"]}
    rows = [
        (
            Row(
                "A crashing picker, and the rollback",
                "picker",
                split(),
                with_picker(split(), template=picker_pod("--bad")),
            ),
            "unknown flag",
        ),
        (
            Row("A missing image, and the rollback", "image", side(), side(image="no-such-image:1")),
            "ErrImagePull",
        ),
        (
            Row(
                "A crashing group, and the rollback",
                "wide",
                side(is_group=True),
                side(is_group=True, **crashing),
            ),
            "no such device",
        ),
    ]
    good = [stand_in(row.name, **row.before) for row, _ in rows]
    serve(project, *good)
    with under_traffic(project, *(row.name for row, _ in rows)) as traffic:
        for index, (row, words) in enumerate(rows):
            documents = [*good[:index], stand_in(row.name, **row.after), *good[index + 1 :]]
            output = project.up(*documents, errorsAsWarnings=True, fails=True)
            assert "the error is permanent" in output
            assert words in output.partition("gave up on")[2]
            status, said = project.ask_cluster("status", row.name)
            assert status == 1, said
            assert f"/{row.name}: stuck" in said
        project.up(*good)
    assert {
        title: failures
        for row, _ in rows
        for title, failures in record(table, row.title, traffic[row.name]).items()
    } == {}
    assert project.ask_cluster("status")[0] == 0


def test_draining_each_node(project, table, sandbox):
    rows = {
        "one": ("one role", side()),
        "split": ("prefill/decode", split()),
        "wide": ("multi-node", side(is_group=True)),
    }
    serve(project, *(stand_in(name, **spec) for name, (_, spec) in rows.items()))
    before = set(project.pods())
    with under_traffic(project, *rows) as traffic:
        for node in ("node-0", "node-1"):
            with cordoned(project.kube, node):
                drain = kubectl(sandbox, "drain", node, "--delete-emptydir-data", "--timeout=400s")
                assert drain.returncode == 0, drain.stderr
    assert before.isdisjoint(project.pods())
    surprises = {}
    for name, (title, _) in rows.items():
        surprises |= record(table, f"Draining each node in turn, {title}", traffic[name])
    assert surprises == {}


@pytest.mark.only_for_the_table
def test_a_canary_from_a_tenth_to_promotion_which_is_also_a_rename(project, table):
    alone = member("stable", 1)
    alone["spec"]["router"] = router()
    serve(project, alone)
    url = project.outputs("stable")["url"]
    steps = (
        [member("stable", 90), member("next", 10)],
        [member("stable", 0), member("next", 100)],
        [member("next", 100)],
    )
    with under_traffic(project, "stable") as traffic:
        for documents in steps:
            assert predicted(project, *documents) == set()
            project.up()
            assert project.outputs("next")["url"] == url
            # As the runbook says, each step waits for the streams that began before it.
            traffic["stable"].wait_for_running_streams()
    assert {name.partition("-")[0] for name in traffic["stable"].pods} == {"stable", "next"}
    assert (
        record(table, "A canary from 10% to promotion, or a rename in the same steps", traffic["stable"])
        == {}
    )


def test_the_report_predicts_the_changes_that_lose_requests(project, table):
    one_group = {"is_group": True, "count": {"replicas": 1}}
    electing = "--ha-enable-leader-election"
    change(
        project,
        table,
        Row(
            "New flag, a single multi-node replica", "lone", side(**one_group), side(**one_group, **NEW_FLAG)
        ),
        Row(
            "New picker image, where pickers elect a leader",
            "elects",
            with_picker(split(), replicas=1, template=picker_pod(electing)),
            with_picker(split(), replicas=1, template=picker_pod(electing, image=NEW_PICKER_IMAGE)),
        ),
        outages=("lone", "elects"),
    )


@pytest.mark.only_for_the_table
def test_the_report_predicts_what_a_rename_in_one_update_loses(project, table):
    serve(project, stand_in("old", **side()))
    assert predicted(project, stand_in("new", **side())) == {"old"}
    with under_traffic(project, "old") as traffic:
        project.up()
    assert (
        record(table, "A rename of service and model in one update", traffic["old"], is_predicted=True) == {}
    )

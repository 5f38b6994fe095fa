"""What was not checked, and facts that match no service."""

import json

import pytest
import yaml

from pulumi_inference import cli
from tests.support import findings, plan, pod, service

ON_A_CLAIM = service(model={"uri": "pvc://weights/llm"}, replicas=2, template=pod(1))
FIGURES = {"num_attention_heads": 8, "hidden_size": 512, "num_hidden_layers": 2}
POOL = {"name": "a", "nodes": 4, "allocatable": {"nvidia.com/gpu": "8"}, "acceleratorMemory": "80Gi"}
CLAIMS = {"weights": {"accessModes": ["ReadOnlyMany"]}}
ALL_FACTS = {
    "models": {"llm": {"config": FIGURES}},
    "cluster": {"nodePools": [POOL], "claims": CLAIMS},
}


def test_each_check_that_lacked_facts_is_named_with_its_setting():
    assert plan(ON_A_CLAIM).unchecked == [
        "not checked for llm: model-memory. Set cluster.acceleratorMemory",
        "not checked for llm: claim-access-mode. Set cluster.claims",
        "not checked for llm: node-fit. Set cluster.nodePools",
        "not checked for llm: over-budget, rollout-stuck. Set cluster.nodePools or cluster.budget",
        "not checked for llm: model-layout, model-memory, probe-kills-loading. "
        "Set models.<name or URI>.configFile, or run `pulumi-inference lock`",
    ]


def test_with_all_facts_nothing_is_left_to_say():
    planned = plan(ON_A_CLAIM, settings=ALL_FACTS)
    assert (planned.findings, planned.notices, planned.unchecked) == ([], [], [])


def test_a_waived_check_lacks_nothing():
    document = service(annotations={"pulumi-inference/waive.node-fit": "It autoscales."})
    assert "node-fit" not in str(plan(document).unchecked)


@pytest.mark.parametrize("as_json", [False, True])
def test_it_stands_in_the_summary_and_never_in_the_list(as_json, tmp_path, capsys):
    (tmp_path / "llm.yaml").write_text(yaml.safe_dump(ON_A_CLAIM))
    assert cli.run(["check", "--strict", str(tmp_path / "llm.yaml"), *(["--json"] if as_json else [])]) == 0
    output, errors = capsys.readouterr()
    assert "not checked for llm: node-fit" in (errors if as_json else output)
    assert json.loads(output) == [] if as_json else output.endswith("1 service, 0 errors, 0 warnings\n")


def test_facts_under_a_misspelt_name_are_a_finding():
    (only,) = findings("no-effect", ON_A_CLAIM, settings={"models": {"lmm": {"weights": "1Gi"}}})
    assert only.problem.path == "models.lmm"
    assert "did you mean 'llm'" in only.problem.message


def test_shared_settings_that_know_more_get_a_notice():
    settings = ALL_FACTS | {"models": {"llm": {"config": FIGURES}, "other": {}}}
    settings["cluster"] = settings["cluster"] | {
        "configMaps": {"epp": {}},
        "serviceAccounts": {"default": {}},
    }
    planned = plan(ON_A_CLAIM, settings=settings)
    assert planned.findings == []
    assert [notice.split(": ")[1] for notice in planned.notices] == ["models.other", "cluster.configMaps.epp"]


def test_the_facts_of_a_stopped_service_still_match_it():
    stopped = service(annotations={"serving.kserve.io/stop": "true"})
    planned = plan(stopped, settings={"models": {"llm": {}}})
    assert (planned.findings, planned.notices) == ([], [])

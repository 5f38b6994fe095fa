"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest
import yaml

from pulumi_inference import cli, testing
from tests.documentation import blocks
from tests.support import PROMETHEUS, ROOT, plan, pod, service

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    examples = [(page.stem, block) for page in PAGES[1:] for block in blocks(page, language)]
    examples = [
        (name, block) for name, block in examples if "kind: ClusterRole" not in block
    ]  # Run in tests/e2e.
    return pytest.mark.parametrize(
        "block", [block for _, block in examples], ids=[name for name, _ in examples]
    )


@examples("yaml")
def test_a_document_or_a_stack_passes_without_a_finding(block, tmp_path):
    if block.startswith("config:"):
        result = testing.run(ROOT / "__main__.py", config=yaml.safe_load(block)["config"])
        assert result.objects
        assert result.warnings == []
    else:
        (tmp_path / "example.yaml").write_text(block)
        planned = plan(tmp_path, settings=PROMETHEUS)
        assert planned.services
        assert [str(finding) for finding in planned.findings] == []


@examples("python")
def test_a_program_runs(block, monkeypatch):
    monkeypatch.chdir(ROOT)
    if "\nassert " in block:
        exec(block, {})
        return
    result = testing.run(lambda: exec(block, {}))
    limits = {
        deployment.manifest["spec"].get("revisionHistoryLimit") for deployment in result.all("Deployment")
    }
    assert limits == {2 if "transforms" in block else None}
    assert result.warnings == []


def test_the_readmes_finding_is_what_its_command_prints(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "llama.yaml").write_text(blocks(PAGES[0], "yaml")[0])
    command, _, output = blocks(PAGES[0], "console")[0].partition("\n")
    assert cli.run(shlex.split(command)[2:]) == 1
    assert capsys.readouterr().out == output


def test_links_and_their_anchors_resolve():
    broken = []
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.M)
            if anchor and anchor not in (
                re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
            ):
                broken.append(f"{page.name}: {target}#{anchor}")
    assert broken == []
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_manuals_network_policy_selects_every_pod_of_a_service():
    documents = map(yaml.safe_load, blocks(ROOT / "docs" / "production.md", "yml"))
    (policy,) = (document for document in documents if document["kind"] == "NetworkPolicy")
    (requirement,) = policy["spec"]["podSelector"]["matchExpressions"]
    group = {"parallelism": {"pipeline": 2}, "template": pod(1), "worker": pod(1)}
    scheduler = {"config": {"inline": {"plugins": [{"type": "token-producer"}]}}}
    document = service("chat", **group, prefill={"template": pod(1)}, router={"scheduler": scheduler})
    (rendered,) = plan(document).services
    assert len(rendered.pods) == 5
    assert all(requirement["key"] in template.template["metadata"]["labels"] for template in rendered.pods)

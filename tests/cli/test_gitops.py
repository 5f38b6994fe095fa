import json

import pytest
import yaml

from pulumi_inference import cli
from tests.support import TWO_PODS, Objects, hpa, service


@pytest.fixture
def render(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(services, *options, **settings):
        (tmp_path / "services.json").write_text(json.dumps(services))
        (tmp_path / "settings.json").write_text(json.dumps(settings))
        assert (
            cli.run(["render", "services.json", "--settings=settings.json", "--namespace=llm", *options]) == 0
        )
        output, warnings = capsys.readouterr()
        return Objects(yaml.safe_load_all(output)), warnings

    return run


def counts(objects):
    workloads = objects.all("Deployment") + objects.all("LeaderWorkerSet")
    return {one["metadata"]["name"]: one["spec"].get("replicas") for one in workloads}


def test_only_a_stated_count_is_applied(render):
    services = [
        service("a", replicas=3),
        service("b", scaling=hpa(2)),
        service("c", **TWO_PODS, scaling=hpa()),
    ]
    assert counts(render(services, "--gitops")[0]) == {"a-kserve": 3, "b-kserve": None, "c-kserve-mn": None}
    assert counts(render(services)[0]) == {"a-kserve": 3, "b-kserve": 2, "c-kserve-mn": 1}


def test_the_empty_secret_is_left_out_and_named(render):
    objects, warnings = render([service()], "--gitops", tls={"selfSigned": True})
    assert objects.all("Secret") == []
    assert "the Secret llm-kserve-self-signed-certs is left out" in warnings


def test_what_holds_data_is_never_pruned(render):
    objects, _ = render([service()], "--gitops", createNamespace=True, storage={"cache": {"size": "1Ti"}})
    kept = [one["kind"] for one in objects if "Prune=false" in str(one["metadata"])]
    assert kept == ["Namespace", "PersistentVolumeClaim"]


def test_a_folder_holds_one_file_for_each_object_that_still_exists(render, tmp_path):
    folder = tmp_path / "out"
    render([service("old")], "--output-dir=out")
    (folder / "kustomization.yaml").write_text("resources: []")
    assert render([service("new")], "--output-dir=out")[0] == []
    assert sorted(file.name for file in folder.iterdir()) == [
        "kustomization.yaml",
        "llm_deployment_new-kserve.yaml",
        "llm_poddisruptionbudget_new-kserve-pdb.yaml",
        "llm_service_new-kserve-workload-svc.yaml",
    ]
    assert yaml.safe_load((folder / "llm_deployment_new-kserve.yaml").read_text()) == render(
        [service("new")]
    )[0].one("Deployment")

"""What the record of an adopted service does to its manifests."""

import pulumi
import pytest
import yaml

from pulumi_inference import cli, deploy_stack, testing
from pulumi_inference.adopt.record import Record
from pulumi_inference.facts import labels
from pulumi_inference.reading.merge import merge
from tests.adopt.support import SETTINGS, adoption_of, running
from tests.support import ROUTER, finding, findings, named, pod, render, service

DOCUMENT = service(replicas=2, template=pod(1), router=ROUTER)


def options(adoption):
    return {"settings": SETTINGS, "adoptions": {"demo/llm": adoption}}


def changed(**spec):
    return merge(DOCUMENT, {"spec": spec})


def test_kept_pods_have_our_labels_and_their_certificate_until_the_record_goes():
    kept = render(DOCUMENT, **options(adoption_of(DOCUMENT)))
    assert "tls-certs" in named(kept.pod()["volumes"])
    assert kept.templates()[0]["metadata"]["labels"][labels.SERVICE] == "llm"
    released, plain = (
        render(DOCUMENT, **options(adoption_of(DOCUMENT, keep_pods=False))),
        render(DOCUMENT, settings=SETTINGS),
    )
    assert released.templates() == plain.templates()
    assert released.one("Deployment", "llm-kserve")["spec"]["strategy"]["rollingUpdate"]["maxSurge"] == 0
    assert [len(objects.all("Secret")) for objects in (kept, released, plain)] == [1, 1, 0]


def test_a_change_to_kept_pods_is_refused_and_any_other_takes_effect():
    adopted = options(adoption_of(DOCUMENT))
    severity, _, message = finding("pods-kept", changed(template=pod(image="other:1")), **adopted)
    assert severity == "error"
    assert "Deployment llm-kserve, which adopt has kept" in message
    assert findings("pods-kept", changed(replicas=5), **adopted) == []
    assert render(changed(replicas=5), **adopted).one("Deployment", "llm-kserve")["spec"]["replicas"] == 5
    released = options(adoption_of(DOCUMENT, keep_pods=False))
    assert findings("pods-kept", changed(template=pod(image="other:1")), **released) == []


def test_only_adopt_itself_may_update_an_unfinished_adoption():
    unfinished = adoption_of(DOCUMENT)._replace(is_unfinished=True)
    assert "adopt demo/llm --stack prod" in finding("adoption-unfinished", DOCUMENT, **options(unfinished))[2]
    assert findings("adoption-unfinished", DOCUMENT, **options(unfinished._replace(is_running=True))) == []


def test_a_record_without_its_service_is_named():
    assert (
        "has no service demo/llm"
        in finding("no-effect", service("other"), **options(adoption_of(DOCUMENT)))[2]
    )


@pytest.fixture
def stack(tmp_path, monkeypatch):
    """The config of a stack in the current folder, whose service is adopted."""
    monkeypatch.chdir(tmp_path)
    record = Record(tmp_path / "stacks" / "adopted" / "test" / "demo.llm")
    record.save(running(DOCUMENT), adoption_of(DOCUMENT).record)
    record.marker.unlink()
    config = {
        "kubernetes:context": "none",
        "inference:namespace": "demo",
        "inference:settings": SETTINGS,
        "inference:services": [DOCUMENT],
    }
    (tmp_path / "stacks" / "Pulumi.test.yaml").write_text(yaml.safe_dump({"config": config}))
    return config


def test_a_looked_up_account_is_no_change_to_kept_pods(stack):
    metadata = {"name": "default", "namespace": "demo"}
    account = {"kind": "ServiceAccount", "metadata": metadata, "secrets": [{"name": "hub"}]}
    result = testing.run(deploy_stack, config=stack, cluster=[account])
    assert "tls-certs" in named(
        result.one("Deployment", "llm-kserve").manifest["spec"]["template"]["spec"]["volumes"]
    )


def test_a_damaged_record_stops_the_update(stack, tmp_path, capsys):
    file = tmp_path / "stacks" / "adopted" / "test" / "demo.llm" / "pods.yaml"
    file.write_text(file.read_text().replace("keepPods: true", "keepPod: false"))
    assert cli.run(["check", "--stack", "test"]) == 2
    assert "pods.yaml:4: keepPod: unknown key; did you mean 'keepPods'?" in capsys.readouterr().err
    with pytest.raises(pulumi.RunError, match="nothing was changed"):
        testing.run(deploy_stack, config=stack)

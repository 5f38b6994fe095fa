"""TLS on every hop: gateway, picker, sidecar and both engines."""

import base64
import subprocess

import pytest

from pulumi_inference.facts import kinds
from tests.serving.project import prefill_decode


@pytest.fixture(scope="module")
def served(shared_project):
    shared_project.up(prefill_decode("split"), tls={"selfSigned": True})
    shared_project.wait_until_prefilling("split")
    return shared_project


def curl_service(project, scheme, *options):
    """Asks the workload Service for its models under its DNS name, as a client in the cluster does."""
    service = project.get(kinds.SERVICE, "split-kserve-workload-svc")
    host = f"split-kserve-workload-svc.{project.namespace}.svc.cluster.local:8000"
    curl = ["curl", "--silent", "--show-error", "--fail", "--max-time", "60", "--noproxy", "*"]
    curl += ["--resolve", f"{host}:{service['spec']['clusterIP']}", *options, f"{scheme}://{host}/v1/models"]
    return subprocess.run(project.sandbox.in_pod_network(*curl), capture_output=True, text=True)


def test_prefill_and_decode_answer(served):
    served_by = served.ask("split").served_by
    assert [served_by["pod"]] == served.pod_names("split")
    assert [served_by["prefill_pod"]] == served.pod_names("split", "prefill")


def test_a_client_of_the_service_can_verify_the_certificate(served, tmp_path):
    (secret,) = served.kube.items(kinds.SECRET, served.namespace)
    authority = tmp_path / "ca.crt"
    authority.write_bytes(base64.b64decode(secret["data"]["ca.crt"]))
    done = curl_service(served, "https", "--cacert", str(authority))
    assert '"id": "split"' in done.stdout, done.stderr


def test_plain_http_is_refused(served):
    assert "400" in curl_service(served, "http").stderr


def test_a_picker_without_tls_picks(project):
    project.up(prefill_decode("split"), gateway={"pickerTls": False})
    project.wait_until_prefilling("split")
    assert [project.ask("split").served_by["prefill_pod"]] == project.pod_names("split", "prefill")

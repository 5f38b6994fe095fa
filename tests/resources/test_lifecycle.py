"""What Pulumi is told about waiting for a workload, replacing it and protecting it."""

import pytest

from tests.support import PROMETHEUS, ROUTER, TWO_PODS, findings, hpa, mocked, motor, service


def test_a_leader_worker_set_is_deleted_before_its_replacement():
    assert mocked(service(**TWO_PODS)).one("LeaderWorkerSet").delete_before_replace
    assert not mocked(service()).one("Deployment").delete_before_replace


@pytest.mark.parametrize("id", ["count-lost", "kind-missing"])
def test_a_previews_own_warnings_are_known_to_the_waivers(id):
    assert findings("bad-waiver", service(annotations={f"pulumi-inference/waive.{id}": "Known."})) == []


def protected_kinds(*documents, **settings):
    resources = mocked(*documents, settings=settings).resources
    return {resource.type.rpartition(":")[2] for resource in resources if resource.protect}


def test_protect_covers_what_requests_need_and_nothing_that_comes_and_goes():
    prometheus = PROMETHEUS["prometheus"] | {"podMonitors": True, "alerts": True}
    assert protected_kinds(service(router=ROUTER, scaling=hpa()), protect=True, prometheus=prometheus) == {
        *("LLMInferenceService", "Workload", "Router", "Deployment", "Service", "HTTPRoute", "InferencePool"),
        *("ServiceAccount", "Role", "RoleBinding", "ClusterRoleBinding"),
    }
    assert "InferServiceSet" in protected_kinds(motor(), protect=True)


def test_a_service_overrides_the_setting_protect():
    def annotated(value):
        return service(annotations={"pulumi-inference/protect": value})

    assert protected_kinds(service()) == set()
    assert (
        protected_kinds(annotated("false"), motor(pulumi_inference={"protect": False}), protect=True) == set()
    )
    assert "Deployment" in protected_kinds(annotated("true"))

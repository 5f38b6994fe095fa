import base64
import time
from contextlib import contextmanager
from urllib.parse import unquote

from pulumi_inference.cluster.client import ApiError
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import DEPLOYMENT, HPA, LWS, SCALED_OBJECT, VARIANT_AUTOSCALING, Kind
from tests.e2e.servers import serving
from tests.support import TWO_PODS, hpa, keda, render, service
from tools.watching import current_version, history, wait_for

WORKLOADS = ((DEPLOYMENT, "llm-kserve"), (LWS, "llm-kserve-mn-prefill"))
WEBHOOK = Kind(
    "admissionregistration.k8s.io/v1",
    "ValidatingWebhookConfiguration",
    "validatingwebhookconfigurations",
    namespaced=False,
)
API_SERVICE = Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", namespaced=False)
WVA_CRD = {"wva": {"discovery": "crd"}}
METRICS = "external.metrics.k8s.io"


def both(**fields):
    """A Deployment and a LeaderWorkerSet, which every step changes alike."""
    return service(**fields, prefill={**fields, **TWO_PODS})


@contextmanager
def kedas_webhook(sandbox, namespace):
    """Refuses a ScaledObject while an HPA that has not been exempted holds its target."""
    allowed = []

    def review(path, body):
        target = body["request"]["object"]["spec"]["scaleTargetRef"]
        holders = [
            autoscaler
            for autoscaler in sandbox.kube.items(HPA, namespace)
            if autoscaler["spec"]["scaleTargetRef"] == target
        ]
        is_free = all(
            holder["metadata"].get("annotations", {}).get("validations.keda.sh/hpa-ownership") == "false"
            for holder in holders
        )
        allowed.extend(holder["metadata"]["name"] for holder in holders if is_free)
        response = {
            "uid": body["request"]["uid"],
            "allowed": is_free,
            "status": {"code": 403, "message": "is already managed by the hpa"},
        }
        return {"apiVersion": body["apiVersion"], "kind": body["kind"], "response": response}

    with serving(sandbox, review) as port:
        webhook = {
            "name": "scaledobject.keda.example",
            "clientConfig": {
                "url": f"https://127.0.0.1:{port}/",
                "caBundle": base64.b64encode(sandbox.certificate.read_bytes()).decode(),
            },
            "rules": [
                {
                    "apiGroups": ["keda.sh"],
                    "apiVersions": ["*"],
                    "operations": ["CREATE", "UPDATE"],
                    "resources": ["scaledobjects"],
                }
            ],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        sandbox.kube.create(
            {
                "apiVersion": WEBHOOK.api_version,
                "kind": WEBHOOK.kind,
                "metadata": {"name": namespace},
                "webhooks": [webhook],
            }
        )
        try:
            yield allowed
        finally:
            sandbox.kube.delete(WEBHOOK, "", namespace)


def step(project, document, count):
    """One update, which lowers no count below `count` at any moment and leaves nothing to do."""
    since = current_version(project.kube)
    project.up(document, **WVA_CRD)
    for kind, name in WORKLOADS:
        seen = [
            revision["spec"]["replicas"] for revision in history(project.kube, kind, project.namespace, since)
        ]
        assert min([count, *seen]) == count
        assert project.count(kind, name) == count
    project.assert_settled()


def test_no_transition_lowers_a_running_count(project, sandbox, kube):
    project.up(both(replicas=3))
    step(project, both(scaling=hpa(1, 6)), 3)
    variants = [variant["metadata"]["uid"] for variant in kube.items(VARIANT_AUTOSCALING, project.namespace)]
    assert len(variants) == 2
    for workload in WORKLOADS:
        project.scale(*workload, 4)
    step(project, both(scaling=hpa(1, 6), labels={"edit": "unrelated"}), 4)
    edited = {"labels": {"edit": "unrelated"}}
    step(project, both(scaling=hpa(2, 8), **edited), 4)
    assert [
        (autoscaler["spec"]["minReplicas"], autoscaler["spec"]["maxReplicas"])
        for autoscaler in kube.items(HPA, project.namespace)
    ] == [(2, 8)] * 2

    with kedas_webhook(sandbox, project.namespace) as allowed:
        # The webhook does bite: without our annotation, the switch would be refused.
        exemption = {"validations.keda.sh/hpa-ownership": None}
        kube.patch(HPA, project.namespace, "llm-kserve-hpa", {"metadata": {"annotations": exemption}})
        scaled_object = render(
            service(scaling=keda()), settings={"prometheus": {"url": "http://p"}}, namespace=project.namespace
        ).one("ScaledObject")
        wait_for("the webhook", lambda: "already managed" in refusal(kube, scaled_object))
        project.up(refresh=True)
        step(project, both(scaling=keda(2, 8), **edited), 4)
        assert sorted(set(allowed)) == ["llm-kserve-hpa", "llm-kserve-prefill-hpa"]
        assert project.names(HPA) == []
        assert project.names(SCALED_OBJECT) == ["llm-kserve-keda", "llm-kserve-prefill-keda"]
        step(project, both(scaling=keda(1, 9), **edited), 4)
        assert project.get(SCALED_OBJECT, "llm-kserve-keda")["spec"]["maxReplicaCount"] == 9
        step(project, both(scaling=hpa(2, 8), **edited), 4)
    assert len(project.names(HPA)) == 2
    assert project.names(SCALED_OBJECT) == []
    assert [
        variant["metadata"]["uid"] for variant in kube.items(VARIANT_AUTOSCALING, project.namespace)
    ] == variants

    step(project, both(replicas=5, **edited), 5)
    assert project.names(HPA) + project.names(VARIANT_AUTOSCALING) == []
    step(project, both(scaling=keda(2, 8), **edited), 5)
    step(project, both(**edited), 5)
    assert project.names(SCALED_OBJECT) + project.names(VARIANT_AUTOSCALING) == []


def refusal(kube, manifest):
    try:
        kube.create(manifest, dry_run=True)
    except ApiError as error:
        return str(error)
    return ""


def test_a_change_of_kind_keeps_the_count_and_a_stop_starts_again_at_the_minimum(project):
    single, multi = service(scaling=hpa(2, 6)), service(scaling=hpa(2, 6), **TWO_PODS)
    project.up(single)
    project.scale(DEPLOYMENT, "llm-kserve", 4)
    for document, kind, name in ((multi, LWS, "llm-kserve-mn"), (single, DEPLOYMENT, "llm-kserve")):
        impact = project.impact(document)
        assert (impact.outages, impact.services[0].roles[0].least) == ([], 4)
        project.up()
        assert project.get(kind, name)["status"]["readyReplicas"] == 4
        assert project.get(HPA, "llm-kserve-hpa")["spec"]["scaleTargetRef"]["kind"] == kind.kind
        project.assert_settled()
    project.up(service(annotations={"serving.kserve.io/stop": "true"}, scaling=hpa(2, 6)))
    assert project.children() == set()
    project.up(single)
    assert project.count(DEPLOYMENT, "llm-kserve") == 2


@contextmanager
def wanted_replicas(sandbox, namespace, count):
    """Serves the metric to whoever selects on the variant and the namespace."""

    def answer(path, body):
        version = f"{METRICS}/v1beta1"
        if path.partition("?")[0] == f"/apis/{version}":
            resource = {
                "name": "wva_desired_replicas",
                "namespaced": True,
                "kind": "ExternalMetricValueList",
                "verbs": ["get"],
            }
            return {
                "kind": "APIResourceList",
                "apiVersion": "v1",
                "groupVersion": version,
                "resources": [resource],
            }
        if f"exported_namespace={namespace},variant_name=llm-kserve-hpa" in unquote(path):
            item = {
                "metricName": "wva_desired_replicas",
                "timestamp": "2026-01-01T00:00:00Z",
                "value": str(count),
            }
            return {"kind": "ExternalMetricValueList", "apiVersion": version, "metadata": {}, "items": [item]}
        return None

    kube, name = sandbox.kube, f"v1beta1.{METRICS}"
    with serving(sandbox, answer) as port:
        backend = {"name": "metrics", "namespace": namespace}
        kube.create(
            {
                "apiVersion": "v1",
                "kind": "Service",
                "metadata": backend,
                "spec": {"type": "ExternalName", "externalName": "localhost"},
            }
        )
        spec = {"group": METRICS, "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100}
        spec |= {"insecureSkipTLSVerify": True, "service": backend | {"port": port}}
        kube.create(
            {
                "apiVersion": API_SERVICE.api_version,
                "kind": API_SERVICE.kind,
                "metadata": {"name": name},
                "spec": spec,
            }
        )
        try:
            yield
        finally:
            kube.delete(API_SERVICE, "", name)


def test_the_real_hpa_controller_goes_to_the_wanted_count_where_kserves_runs_away(project, sandbox, kube):
    name, fast = (
        "llm-kserve-mn",
        {"behavior": {"scaleUp": {"policies": [{"type": "Pods", "value": 8, "periodSeconds": 1}]}}},
    )
    project.up(service(scaling=hpa(1, 8, hpa=fast), **TWO_PODS))
    since = current_version(kube)
    with wanted_replicas(sandbox, project.namespace, 3):
        wait_for("three groups", lambda: project.get(LWS, name)["status"]["readyReplicas"] == 3)
        time.sleep(8)  # Four rounds of the controller.
        assert {revision["spec"]["replicas"] for revision in history(kube, LWS, project.namespace, since)} - {
            1
        } == {3}
        project.assert_settled()
        (metric,) = project.get(HPA, "llm-kserve-hpa")["spec"]["metrics"]
        metric["external"]["target"] = {"type": "Value", "value": "1"}
        kube.patch(HPA, project.namespace, "llm-kserve-hpa", {"spec": {"metrics": [metric]}})
        wait_for("KServe's form to reach the maximum", lambda: project.count(LWS, name) == 8)


def test_a_count_outside_the_old_autoscalers_bounds_takes_one_update(project):
    project.up(both(scaling=hpa(1, 2)))
    project.up(both(replicas=4))
    assert [project.get(*workload)["status"]["readyReplicas"] for workload in WORKLOADS] == [4, 4]
    assert project.names(kinds.HPA) == []
    project.assert_settled()

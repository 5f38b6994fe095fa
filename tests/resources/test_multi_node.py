"""KServe's integration cases for multi-node workloads, with Pulumi parents in place of owner references."""

import pytest

from tests.support import ROUTER, TWO_PODS, mocked, pod, service

LWS = "LeaderWorkerSet"
ROUTE = {"route": {}, "gateway": {}}
SIMPLE = pod(image="test-worker:1")
QUEUE, RECLAIM = "kueue.x-k8s.io/queue-name", "kueue.x-k8s.io/preemption-reclaim"


def default_account(*pull_secrets, **fields):
    metadata = {"name": "default", "namespace": "demo", "annotations": {"role": "mine"}}
    return [
        {
            "kind": "ServiceAccount",
            "metadata": metadata,
            "imagePullSecrets": [{"name": n} for n in pull_secrets],
            **fields,
        }
    ]


def assert_owned(result, resource, side):
    parents = {resource.urn: resource for resource in result.resources}
    workload = parents[resource.parent]
    assert workload.type == "pulumi-inference:index:Workload"
    assert workload.name == f"app/demo/llm-{side}"
    assert parents[workload.parent].type == "pulumi-inference:index:LLMInferenceService"


def test_a_worker_makes_a_leader_worker_set():
    sizes = {"data": 4, "dataLocal": 1, "tensor": 3}
    result = mocked(
        service(
            replicas=2,
            parallelism=sizes,
            template=SIMPLE,
            worker=SIMPLE,
            prefill={"template": SIMPLE},
            router=ROUTE,
        )
    )
    lws = result.one(LWS, "llm-kserve-mn")
    spec, group = lws.manifest["spec"], lws.manifest["spec"]["leaderWorkerTemplate"]
    assert_owned(result, lws, "main")
    assert spec["replicas"] == 2
    assert group["size"] == 4
    assert group["restartPolicy"] == "RecreateGroupOnPodRestart"
    assert spec["startupPolicy"] == "LeaderCreated"
    assert spec["rolloutStrategy"] == {"type": "RollingUpdate"}
    for template in ("leaderTemplate", "workerTemplate"):
        assert [container["name"] for container in group[template]["spec"]["containers"]] == ["main"]
    assert {"kserve.io/component": "workload", "llm-d.ai/role": "decode"}.items() <= group["leaderTemplate"][
        "metadata"
    ]["labels"].items()
    assert not {"kserve.io/component", "llm-d.ai/role"} & group["workerTemplate"]["metadata"]["labels"].keys()
    assert result.one("Deployment").manifest["metadata"]["name"] == "llm-kserve-prefill"


def test_prefill_gets_a_group_of_its_own():
    prefill = {"replicas": 1, "parallelism": {"data": 3, "dataLocal": 1, "tensor": 4}, "worker": SIMPLE}
    result = mocked(
        service(
            replicas=1,
            parallelism={"data": 10, "dataLocal": 2, "tensor": 4},
            worker=SIMPLE,
            prefill=prefill,
            router=ROUTE,
        )
    )
    main, prefill = (
        result.one(LWS, name).manifest["spec"] for name in ("llm-kserve-mn", "llm-kserve-mn-prefill")
    )
    assert [(spec["replicas"], spec["leaderWorkerTemplate"]["size"]) for spec in (main, prefill)] == [
        (1, 5),
        (1, 3),
    ]
    assert (
        prefill["leaderWorkerTemplate"]["leaderTemplate"]["metadata"]["labels"]["llm-d.ai/role"] == "prefill"
    )
    assert prefill["leaderWorkerTemplate"]["subGroupPolicy"] == {"subGroupSize": 3}
    assert "subGroupPolicy" not in main["leaderWorkerTemplate"]
    assert_owned(result, result.one(LWS, "llm-kserve-mn-prefill"), "prefill")


def test_the_sidecar_gets_its_rights_before_the_group_starts():
    result = mocked(service(**TWO_PODS, router=ROUTER, prefill={"template": SIMPLE}))
    account, role, binding = (
        result.one(kind, f"llm-kserve-mn{suffix}")
        for kind, suffix in (("ServiceAccount", ""), ("Role", "-role"), ("RoleBinding", "-rb"))
    )
    lws = result.one(LWS)
    for resource in (account, role, binding):
        assert_owned(result, resource, "main")
        assert resource.urn in lws.depends_on
    assert account.manifest["metadata"]["labels"]["app.kubernetes.io/name"] == "llm"
    assert [rule["resources"] for rule in role.manifest["rules"]] == [["pods"], ["inferencepools"]]
    assert binding.manifest["subjects"] == [
        {"kind": "ServiceAccount", "name": "llm-kserve-mn", "namespace": "demo"}
    ]
    assert binding.manifest["roleRef"]["name"] == "llm-kserve-mn-role"
    group = lws.manifest["spec"]["leaderWorkerTemplate"]
    assert [group[key]["spec"]["serviceAccountName"] for key in ("leaderTemplate", "workerTemplate")] == [
        "llm-kserve-mn"
    ] * 2


@pytest.mark.parametrize(("name", "side"), [("llm-kserve-mn", "main"), ("llm-kserve-mn-prefill", "prefill")])
def test_managed_accounts_copy_the_default_accounts_secrets(name, side):
    cluster = default_account("my-registry-secret", "other-pull-secret", secrets=[{"name": "hf"}])
    result = mocked(service(**TWO_PODS, prefill=TWO_PODS, router=ROUTE), cluster=cluster)
    account = result.one("ServiceAccount", name)
    assert_owned(result, account, side)
    assert account.manifest["imagePullSecrets"] == [
        {"name": "my-registry-secret"},
        {"name": "other-pull-secret"},
    ]
    assert account.manifest["secrets"] == [{"name": "hf"}]
    assert "annotations" not in account.manifest["metadata"]
    assert result.reads == ["ServiceAccount/demo/default"]


def test_a_default_account_without_secrets_gives_none():
    result = mocked(service(**TWO_PODS, router=ROUTER, prefill={}), cluster=default_account())
    assert result.one("ServiceAccount", "llm-kserve-mn").manifest.keys() == {"apiVersion", "kind", "metadata"}


def test_an_account_of_ours_that_a_pod_names_is_not_looked_up():
    prefill = {"template": {"serviceAccountName": "llm-kserve-mn"}}
    assert mocked(service(**TWO_PODS, prefill=prefill)).reads == ["ServiceAccount/demo/default"]


def test_a_stated_account_is_not_looked_up():
    settings = {"cluster": {"serviceAccounts": {"default": {"imagePullSecrets": [{"name": "stated"}]}}}}
    result = mocked(service(**TWO_PODS), settings=settings, cluster=default_account("live"))
    assert result.reads == []
    assert result.one("ServiceAccount").manifest["imagePullSecrets"] == [{"name": "stated"}]


def test_only_labels_and_annotations_with_a_known_prefix_propagate():
    topology = "leaderworkerset.sigs.k8s.io/exclusive-topology"
    metadata = {
        "labels": {QUEUE: "q", "test": "test"},
        "annotations": {RECLAIM: "0", topology: "rack", "test": "test"},
    }
    result = mocked(
        service(metadata=metadata, parallelism={"data": 1, "dataLocal": 1}, worker={}, router=ROUTE)
    )
    lws = result.one(LWS).manifest
    group = lws["spec"]["leaderWorkerTemplate"]
    assert group["size"] == 1
    assert group["leaderTemplate"]["metadata"]["labels"]["llm-d.ai/role"] == "both"
    for given in (lws["metadata"], group["leaderTemplate"]["metadata"], group["workerTemplate"]["metadata"]):
        assert given["labels"][QUEUE] == "q"
        assert given["annotations"][RECLAIM] == "0"
        assert given["annotations"][topology] == "rack"
        assert "test" not in given["labels"] | given["annotations"]
    (describing,) = [warning for warning in result.warnings if "test" in warning]
    assert "metadata.labels.test: reaches no child, nor do annotations.test" in describing

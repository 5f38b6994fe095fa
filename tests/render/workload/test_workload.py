import json

import pytest

from pulumi_inference.facts import workloads
from pulumi_inference.facts.names import child_name
from tests.support import ROUTER, TWO_PODS, finding, group, named, pod, render, service, variables

GROUP = "llm-kserve-mn"


@pytest.mark.parametrize(
    ("parent", "suffix", "name"),
    [
        ("a" * 53, "-kserve-mn", "a" * 53 + "-kserve-mn"),
        ("a" * 54, "-kserve-mn", "a" * 21 + "eced9e0b81ef2bba605cbc5e2e76a1d0-kserve-mn"),
        ("aaaa", "b---a" * 20, "aaaa7a3f7966594e3f0849720eced8212c18b---ab---ab---ab---ab---ab"),
    ],
)
def test_child_names_are_kserves(parent, suffix, name):
    assert child_name(parent, suffix) == name


@pytest.mark.parametrize(
    ("gpus", "parallelism", "size"),
    [
        (8, {"tensor": 8, "pipeline": 2}, 2),
        (8, {"tensor": 2, "pipeline": 4}, 4),
        (4, {"tensor": 8, "pipeline": 2}, 4),
        (8, {"data": 32, "dataLocal": 8}, 4),
        (0, {"tensor": 8, "data": 4, "dataLocal": 1}, 4),
        (0, {"tensor": 16}, 1),
    ],
)
def test_group_sizes(gpus, parallelism, size):
    assert (
        render(service(**group(gpus, **parallelism))).one("LeaderWorkerSet")["spec"]["leaderWorkerTemplate"][
            "size"
        ]
        == size
    )


@pytest.mark.parametrize(
    "resource", ["amd.com/gpu", "google.com/tpu", "habana.ai/gaudi", "example.com/widget"]
)
def test_any_accelerator_sizes_a_group(resource):
    template = pod(resources={"limits": {resource: 4, "rdma/roce_gdr": 1}})
    objects = render(service(parallelism={"tensor": 8}, template=template, worker=template))
    assert objects.flags(GROUP)["nnodes"] == "2"


@pytest.mark.parametrize(
    ("leader", "worker", "used"), [("a", "b", "a"), ("", "b", "b"), ("", "", GROUP), (GROUP, "", GROUP)]
)
def test_a_groups_account_is_the_leaders_then_the_workers_then_ours(leader, worker, used):
    pods = {"template": {"serviceAccountName": leader}, "worker": {"serviceAccountName": worker}}
    objects = render(service(**TWO_PODS | pods, prefill={}, router=ROUTER))
    assert [template["spec"]["serviceAccountName"] for template in objects.templates(GROUP)] == [used] * 2
    assert (GROUP in objects.names("ServiceAccount")) == (used == GROUP)
    assert objects.one("RoleBinding", f"{GROUP}-rb")["subjects"][0]["name"] == used


def test_the_sidecar_and_its_rights_exist_only_where_used():
    without = render(service(prefill={}))
    assert without.names("Role") == []
    assert without.names("ServiceAccount") == []
    assert without.flags()["port"] == "8000"
    objects = render(service(prefill={}, router={"scheduler": {"pool": {"ref": {"name": "theirs"}}}}))
    assert variables(objects.container(container="llm-d-routing-sidecar"))["INFERENCE_POOL_NAME"] == "theirs"
    assert objects.names("Role") == ["llm-kserve-role"]
    assert objects.flags()["port"] == "8001"
    assert "llm-d-routing-sidecar" not in named(objects.pod("llm-kserve-prefill")["initContainers"])


def test_selectors_survive_any_label_and_the_service_reaches_no_prefill_pod_or_worker():
    labels = {"app.kubernetes.io/name": "other", "llm-d.ai/role": "x", "team": "a"}
    plain, edited = render(service()), render(service(labels=labels, prefill={"labels": labels}))
    for kind, name in (("Deployment", "llm-kserve"), ("Service", None)):
        assert plain.one(kind, name)["spec"]["selector"] == edited.one(kind, name)["spec"]["selector"]
    assert labels.items() <= edited.templates()[0]["metadata"]["labels"].items()
    groups = render(service(**TWO_PODS, prefill=TWO_PODS))
    templates = groups.templates(GROUP) + groups.templates(f"{GROUP}-prefill")
    selector = groups.one("Service")["spec"]["selector"]
    assert [workloads.selects(selector, template["metadata"]["labels"]) for template in templates] == [
        True,
        False,
        False,
        False,
    ]


def test_rollout_strategy():
    strategy = {"rolloutStrategy": {"maxSurge": "50%"}}
    assert render(service(**strategy)).one("Deployment")["spec"]["strategy"]["rollingUpdate"] == {
        "maxSurge": "50%"
    }
    rollout_strategy = render(service(**strategy, **TWO_PODS)).one("LeaderWorkerSet")["spec"][
        "rolloutStrategy"
    ]
    assert rollout_strategy["rollingUpdateConfiguration"] == {"maxUnavailable": 1, "maxSurge": "50%"}


def test_the_kv_connector_is_set_unless_the_user_set_it():
    own = pod(
        env={"VLLM_NIXL_SIDE_CHANNEL_HOST": "h"}, args=["""--kv_transfer_config '{"kv_connector":"Mine"}'"""]
    )
    objects = render(service(prefill={"template": own}))
    assert json.loads(objects.flags()["kv-transfer-config"]) == {
        "kv_connector": "NixlConnector",
        "kv_role": "kv_consumer",
    }
    assert variables(objects.container())["VLLM_NIXL_SIDE_CHANNEL_HOST"] == {
        "fieldRef": {"fieldPath": "status.podIP"}
    }
    assert "Nixl" not in str(objects.container("llm-kserve-prefill"))
    assert variables(objects.container("llm-kserve-prefill"))["VLLM_NIXL_SIDE_CHANNEL_HOST"] == "h"


def test_offloading_with_its_tiers_beside_prefill():
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Ti"}}}
    tiers = [
        {"emptyDir": {"size": "100Gi"}},
        {"pvc": {"spec": claim}},
        {"pvc": {"ref": {"name": "cache", "path": "kv"}}},
    ]
    offloading = {
        "cpu": "2Gi",
        "evictionPolicy": "arc",
        "secondary": [{"fileSystem": tier} for tier in tiers],
    }
    disk = pod(resources={"requests": {"ephemeral-storage": "10Gi"}, "limits": {"ephemeral-storage": "20Gi"}})
    objects = render(service(kvCacheOffloading=offloading, prefill={}, template=disk))
    transfer, offload = json.loads(objects.flags()["kv-transfer-config"])["kv_connector_extra_config"][
        "connectors"
    ]
    assert transfer["kv_connector"] == "NixlConnector"
    assert offload["kv_connector_extra_config"] == {
        "spec_name": "TieringOffloadingSpec",
        "cpu_bytes_to_use": 2**31,
        "eviction_policy": "arc",
        "secondary_tiers": [{"type": "fs", "root_dir": f"/mnt/kv-cache-{index}"} for index in range(3)],
    }
    volumes, main = named(objects.pod()["volumes"]), objects.container()
    assert volumes["kv-cache-secondary-0"]["emptyDir"] == {"sizeLimit": "100Gi"}
    assert volumes["kv-cache-secondary-1"]["ephemeral"] == {"volumeClaimTemplate": {"spec": claim}}
    assert named(main["volumeMounts"])["kv-cache-secondary-2"]["subPath"] == "kv"
    assert main["resources"] == {
        "requests": {"ephemeral-storage": "110Gi"},
        "limits": {"ephemeral-storage": "120Gi"},
    }


def test_another_kind_of_probe_volume_or_variable_replaces_the_default():
    main = pod(
        livenessProbe={"exec": {"command": ["true"]}},
        env=[{"name": "HOME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
        volumeMounts=[{"name": "scratch", "mountPath": "/tmp"}],
    )
    volumes = [
        {"name": "dshm", "hostPath": {"path": "/dev/shm"}},
        {"name": "scratch", "emptyDir": {"medium": "Memory"}},
    ]
    objects = render(service(template=main | {"volumes": volumes}))
    merged = objects.container()
    assert "httpGet" not in merged["livenessProbe"]
    assert merged["livenessProbe"]["failureThreshold"] == 10
    assert named(merged["env"])["HOME"].keys() == {"name", "valueFrom"}
    assert named(merged["volumeMounts"], "mountPath")["/tmp"]["name"] == "scratch"
    assert named(objects.pod()["volumes"])["dshm"] == volumes[0]
    assert "tmp-dir" not in named(objects.pod()["volumes"])


def test_tracing_reaches_engines_and_picker():
    objects = render(service(tracing={"samplerArg": "0.5"}, prefill={}, router=ROUTER))
    names = ("llm-kserve", "llm-kserve-prefill", "llm-kserve-router-scheduler")
    seen = [variables(objects.container(name)) for name in names]
    assert [env["OTEL_SERVICE_NAME"] for env in seen] == [
        "inference-server-decode",
        "inference-server-prefill",
        "inference-scheduler",
    ]
    assert {env["OTEL_TRACES_SAMPLER_ARG"] for env in seen} == {"0.5"}
    assert objects.flags()["otlp-traces-endpoint"] == "http://otel-collector:4317"
    assert "--tracing=true" in objects.container(names[2])["args"]


def test_a_replaced_command_stays_and_what_it_loses_is_named():
    direct = service(
        tracing={}, parallelism={"tensor": 2}, template=pod(command=["vllm", "serve", "/mnt/models"])
    )
    assert render(direct).container()["args"][0].startswith("--otlp-traces-endpoint=")
    assert finding("no-effect", direct)[1:] == (
        "spec.parallelism",
        "adds no flag to a command of your own; pass --tensor-parallel-size there",
    )
    script = service(tracing={}, template=pod(command=["sh", "-c"], args=["vllm serve /mnt/models"]))
    assert render(script).container()["args"] == ["vllm serve /mnt/models"]
    assert finding("no-effect", script)[1] == "spec.tracing"


def test_gang_scheduling_applies_to_groups_only():
    document = service(**TWO_PODS, prefill={})
    volcano = render(document, settings={"gangScheduling": {"scheduler": "volcano", "queue": "q"}})
    assert [template["spec"]["schedulerName"] for template in volcano.templates(GROUP)] == ["volcano"] * 2
    assert (
        volcano.one("LeaderWorkerSet")["metadata"]["annotations"]["scheduling.volcano.sh/queue-name"] == "q"
    )
    kueue = render(document, settings={"gangScheduling": {"scheduler": "kueue", "queue": "q"}})
    assert kueue.one("LeaderWorkerSet")["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "q"
    assert volcano.one("Deployment") == kueue.one("Deployment") == render(document).one("Deployment")


def test_a_mirror_serves_every_default_image_and_none_is_latest():
    objects = render(
        service(prefill={}, router=ROUTER), settings={"images": {"mirror": "m.example/x/", "vllm": "mine:1"}}
    )
    pods = [objects.pod(name) for name in objects.names("Deployment")]
    images = {
        container["image"]
        for spec in pods
        for container in spec["containers"] + spec.get("initContainers", [])
    } - {"mine:1"}
    assert len(images) == 3
    assert all(image.startswith("m.example/x/") and ":v0." in image for image in images)

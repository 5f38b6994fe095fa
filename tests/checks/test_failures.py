"""Thirty public failures. Each is either impossible with our defaults or reported beforehand."""

import pytest

from tests.support import (
    ROUTER,
    TWO_PODS,
    errors,
    finding,
    findings,
    group,
    hpa,
    mocked,
    motor,
    named,
    pod,
    problems,
    render,
    service,
    variables,
)

GPU = "nvidia.com/gpu"
LONG = "a" * 48
QWEN_SMALL = {
    "num_attention_heads": 14,
    "num_key_value_heads": 2,
    "hidden_size": 896,
    "num_hidden_layers": 24,
    "intermediate_size": 4864,
}
LLAMA_8B = {"num_attention_heads": 32, "num_key_value_heads": 8, "hidden_size": 4096, "num_hidden_layers": 32}
LLAMA_8B |= {"intermediate_size": 14336, "vocab_size": 128256, "max_position_embeddings": 131072}


def facts(config, memory=None, **more):
    return {"models": {"llm": {"config": config, **more}}, "cluster": {"acceleratorMemory": memory}}


def test_01_a_name_too_long_for_the_workers_label():
    assert errors(service("a" * 40, **TWO_PODS)) == []
    assert "at most 40 fit" in problems(service("a" * 41, **TWO_PODS))["metadata.name"]
    assert "at most 39 fit" in problems(service("a" * 40, scaling=hpa(1, 11), **TWO_PODS))["metadata.name"]


def test_02_a_shortened_pool_name_is_the_one_in_the_route():
    objects = render(service("a" * 60, router=ROUTER))
    backends = {
        (backend["kind"], backend["name"])
        for rule in objects.one("HTTPRoute")["spec"]["rules"]
        for backend in rule["backendRefs"]
    }
    assert len(backends) == 2
    assert all(len(name) == 63 and name in objects.names(kind) for kind, name in backends)


def test_03_a_hand_written_backend_gets_the_hashed_name():
    rules = [{"backendRefs": [{"name": f"{LONG}-kserve-workload-svc", "port": 8000}]}]
    document = service(LONG, router={"route": {"http": {"spec": {"rules": rules}}}})
    severity, path, message = finding("unresolved-reference", document)
    assert severity == "error"
    assert path == "spec.router.route.http.spec.rules[0].backendRefs[0].name"
    assert message.endswith(f"Write {render(document).names('Service')[0]}")


def test_04_the_tensor_size_reaches_a_single_pod_and_an_idle_gpu_is_named():
    assert render(service(parallelism={"tensor": 2}, template=pod(2))).flags()["tensor-parallel-size"] == "2"
    assert "raise the tensor size to 2" in finding("accelerators-idle", service(template=pod(2)))[2]


def test_05_the_pipeline_size_reaches_the_engine():
    document = service(parallelism={"tensor": 2, "pipeline": 2}, template=pod(4))
    assert render(document).flags()["pipeline-parallel-size"] == "2"
    assert findings("accelerators-idle", document) == []


def test_06_a_pipeline_spans_pods():
    document = service(**group(1, pipeline=2))
    assert render(document).flags("llm-kserve-mn")["nnodes"] == "2"
    assert errors(document) == []


def test_07_a_tensor_group_spans_pods_or_is_refused():
    assert (
        render(service(**group(1, tensor=2))).one("LeaderWorkerSet")["spec"]["leaderWorkerTemplate"]["size"]
        == 2
    )
    assert finding("accelerators-too-few", service(parallelism={"tensor": 2}, template=pod(1)))[:2] == (
        "error",
        "spec.parallelism",
    )


def test_08_local_data_ranks_count_and_nothing_is_overwritten():
    document = service(**group(4, tensor=4, data=4, dataLocal=2))
    assert (
        "needs 8 accelerators in each main pod, which has 4" in finding("accelerators-too-few", document)[2]
    )
    assert render(document).container("llm-kserve-mn")["resources"]["limits"][GPU] == "4"


def test_09_heads_and_experts():
    document = service(parallelism={"tensor": 4, "expert": True}, template=pod(4))
    heads, experts = (
        each.problem.message for each in findings("model-layout", document, settings=facts(QWEN_SMALL))
    )
    assert (
        heads
        == "14 attention heads do not divide by 4, so vLLM refuses to start. Tensor sizes that work: 1, 2"
    )
    assert "has no experts" in experts


@pytest.mark.parametrize(("memory", "severity"), [("24Gi", ["error"]), ("36Gi", ["warning"]), ("48Gi", [])])
def test_10_weights_and_cache_with_a_margin(memory, severity):
    assert [
        each.severity
        for each in findings("model-memory", service(template=pod(1)), settings=facts(LLAMA_8B, memory))
    ] == severity


def test_11_the_startup_probe_grows_with_the_weights():
    assert render(service()).container()["startupProbe"]["failureThreshold"] == 60
    large = facts({}, weights="640Gi")
    assert render(service(), settings=large).container()["startupProbe"]["failureThreshold"] == 384
    impatient = service(template=pod(startupProbe={"failureThreshold": 30}))
    assert "after 300 s" in finding("probe-kills-loading", impatient, settings=large)[2]


def test_12_shared_memory_is_mounted_and_judged_by_free_form_arguments():
    assert named(render(service()).pod()["volumes"])["dshm"]["emptyDir"]["medium"] == "Memory"
    small = pod(2, args=["-tp 2"]) | {"volumes": [{"name": "dshm", "emptyDir": {"sizeLimit": "64Mi"}}]}
    assert finding("shared-memory", service(template=small))[0] == "error"


def test_13_the_engines_token_reaches_the_downloader():
    token = {"secretKeyRef": {"name": "hf", "key": "token"}}
    objects = render(service(template=pod(env=[{"name": "HF_TOKEN", "valueFrom": token}])))
    assert variables(objects.container(container="storage-initializer"))["HF_TOKEN"] == token


def test_14_downloader_limits_are_per_service_and_an_ignored_object_is_named():
    template = {
        "initContainers": [{"name": "storage-initializer", "resources": {"limits": {"memory": "8Gi"}}}]
    }
    assert (
        render(service(template=template)).container(container="storage-initializer")["resources"]["limits"][
            "memory"
        ]
        == "8Gi"
    )
    other = {
        "apiVersion": "serving.kserve.io/v1alpha1",
        "kind": "LocalModelCache",
        "metadata": {"name": "big"},
    }
    assert "LocalModelCache 'big' is not deployed" in finding("no-effect", service(), other)[2]


@pytest.mark.parametrize(
    ("mode", "severity"),
    [("ReadWriteOncePod", ["error"]), ("ReadWriteOnce", ["warning"]), ("ReadOnlyMany", [])],
)
def test_15_a_claim_that_one_node_can_mount(mode, severity):
    settings = {"cluster": {"claims": {"weights": {"accessModes": [mode]}}}}
    assert [
        each.severity
        for each in findings("claim-access-mode", service(model={"uri": "pvc://weights"}), settings=settings)
    ] == severity


def test_16_a_surge_without_spare_accelerators():
    spec, full = {"replicas": 2, "template": pod(1)}, {"cluster": {"budget": {GPU: 2}}}
    severity, _, message = finding("rollout-stuck", service(**spec), settings=full)
    assert severity == "error"
    assert "costs 1 of 2 replicas" in message
    assert errors(service(**spec, rolloutStrategy={"maxUnavailable": 1, "maxSurge": 0}), settings=full) == []


def test_17_several_groups_without_gang_scheduling():
    document = service(replicas=4, **TWO_PODS)
    assert "each of 4 groups" in finding("no-gang-scheduling", document)[2]
    assert (
        findings("no-gang-scheduling", document, settings={"gangScheduling": {"scheduler": "volcano"}}) == []
    )


def test_18_pickers_with_leader_election_are_recreated():
    electing = {"replicas": 3, "template": pod(args=["--ha-enable-leader-election"])}
    picker = render(service(router={"scheduler": electing})).one("Deployment", "llm-kserve-router-scheduler")
    assert picker["spec"]["strategy"] == {"type": "Recreate"}


def test_19_a_queue_stays_out_of_the_selector():
    first, second = (
        render(service(metadata={"labels": {"kueue.x-k8s.io/queue-name": queue}})).one("Deployment")
        for queue in "ab"
    )
    assert first != second
    assert first["spec"]["selector"] == second["spec"]["selector"]


def test_20_a_pool_selects_pods_on_another_port():
    guest = service("guest", labels={"app.kubernetes.io/name": "llm"}, template=pod(args=["--port 9000"]))
    assert (
        "the pool llm-inference-pool connects to port 8000"
        in finding("pool-port", service(router=ROUTER), guest)[2]
    )


def test_21_several_profiles_with_the_single_profile_handler():
    inline = {
        "plugins": [{"type": "single-profile-handler"}],
        "schedulingProfiles": [{"name": "a"}, {"name": "b"}],
    }
    assert (
        finding("picker-refuses", service(router={"scheduler": {"config": {"inline": inline}}}))[0] == "error"
    )


def test_22_timeouts_follow_the_gateway():
    document, gke = service(router=ROUTER), {"className": "gke-l7-rilb"}
    assert "timeouts" in str(render(document).one("HTTPRoute"))
    assert "timeouts" not in str(render(document, settings={"gateway": gke}).one("HTTPRoute"))
    assert finding("route-timeouts", document, settings={"gateway": gke | {"timeouts": True}})[0] == "error"
    assert (
        finding("route-timeouts", document, settings={"gateway": {"className": "envoy", "timeouts": False}})[
            0
        ]
        == "warning"
    )


def test_23_the_side_channel_host_is_the_pods_address():
    objects = render(service(prefill={}))
    hosts = [
        variables(objects.container(name))["VLLM_NIXL_SIDE_CHANNEL_HOST"]
        for name in objects.names("Deployment")
    ]
    assert hosts == [{"fieldRef": {"fieldPath": "status.podIP"}}] * 2


def test_24_the_two_roles_tensor_and_block_sizes():
    prefill = {"parallelism": {"tensor": 4}, "template": pod(args=["--block-size=64"])}
    settings = {"images": {"vllm": "vllm/vllm-openai:v0.11.0"}}
    reported = findings("kv-transfer", service(prefill=prefill), settings=settings)
    assert [(one.severity, one.problem.path) for one in reported] == [
        ("warning", "spec.prefill.parallelism"),
        ("warning", "spec.prefill.template.containers[0].args"),
    ]


def test_25_an_autoscaled_count_is_never_applied_again():
    assert "spec.replicas" in mocked(service(scaling=hpa())).one("Deployment").ignore_changes


def test_26_an_unnamed_accelerator():
    assert finding("wva-accelerator", service(scaling=hpa()))[1] == "spec.labels"
    assert (
        findings(
            "wva-accelerator",
            service(scaling=hpa(), template={"nodeSelector": {"nvidia.com/gpu.product": "L4"}}),
        )
        == []
    )


def test_27_our_hpa_lets_keda_take_over():
    scaler = render(service(scaling=hpa())).one("HorizontalPodAutoscaler")
    assert scaler["metadata"]["annotations"]["validations.keda.sh/hpa-ownership"] == "false"


def test_28_a_config_map_is_patched_and_named_by_plain_text():
    result = mocked(motor())
    assert result.one("ConfigMap").type == "kubernetes:core/v1:ConfigMapPatch"
    assert [
        resource.manifest.get("data") for resource in result.resources if resource.type.endswith(":ConfigMap")
    ] == [None]


def test_29_hccn_conf_is_mounted():
    roles = render(motor()).roles()
    assert all(
        "/etc/hccn.conf" in str(roles[name]["spec"]["template"]["spec"]["containers"])
        for name in ("prefill", "decode")
    )


@pytest.mark.parametrize(("port", "count"), [("27999", 1), (28000, 0)])
def test_30_a_kv_port_in_the_transports_range(port, count):
    config = motor(motor_engine_decode_config={"engine_config": {"kv_transfer_config": {"kv_port": port}}})
    assert len(findings("ascend-kv-port", config)) == count

"""Defaults without which a pod would not start or a request would fail."""

import pytest
import yaml

from pulumi_inference.picker.config import flags_of
from tests.support import (
    PROMETHEUS,
    ROUTER,
    TWO_PODS,
    direct,
    findings,
    hpa,
    named,
    pod,
    render,
    service,
    variables,
)

PICKER, SIDECAR = "llm-kserve-router-scheduler", "llm-d-routing-sidecar"
OLD_SIDECAR = "ghcr.io/llm-d/llm-d-routing-sidecar"
SLOW_START = {"startupProbe": {"failureThreshold": 400}}


def sidecar(settings=None, **declared):
    template = {"initContainers": [{"name": SIDECAR, **declared}]} if declared else {}
    objects = render(service(prefill={}, router=ROUTER, template=template), settings=settings)
    return objects.container(container=SIDECAR)


def test_the_default_sidecar_is_one_whose_guard_works():
    assert sidecar()["image"].endswith(":v0.10.0")
    assert flags_of(sidecar())["enable-ssrf-protection"] == "true"


def test_the_sidecar_comes_from_the_mirror():
    image = sidecar({"images": {"mirror": "registry.example.com"}})["image"]
    assert image == "registry.example.com/llm-d/llm-d-router-disagg-sidecar:v0.10.0"


def test_an_older_sidecar_runs_without_its_guard():
    flags = flags_of(sidecar(image=f"{OLD_SIDECAR}:v0.7.1"))
    assert flags["enable-ssrf-protection"] == "false"
    assert flags["vllm-port"] == "8001"


def test_a_sidecar_before_0_7_gets_the_flags_of_its_release():
    flags = flags_of(sidecar({"tls": {"selfSigned": True}}, image=f"{OLD_SIDECAR}:v0.6.0"))
    assert flags["connector"] == "nixlv2"
    assert flags["prefiller-use-tls"] == "true"
    assert not flags.keys() & {"kv-connector", "inference-pool", "enable-tls"}


def test_another_vendors_tag_is_not_taken_for_a_release():
    flags = flags_of(sidecar(image="example.com/proxy:0.1.0"))
    assert (flags["kv-connector"], flags["enable-ssrf-protection"]) == ("nixlv2", "true")


def test_the_newer_port_flag_never_wins_over_the_users_older_one():
    assert flags_of(sidecar())["model-server-port"] == "8001"
    assert "model-server-port" not in flags_of(sidecar(args=["--vllm-port=9000"]))


def test_the_sidecar_serves_a_port_for_each_rank():
    ports = {"pool": {"spec": {"targetPorts": [{"number": 8000}, {"number": 8001}]}}}
    side = {"parallelism": {"data": 2}, "template": pod(2, args=["--data-parallel-multi-port-external-lb"])}
    document = service(**side, prefill=side, router={"scheduler": ports})
    objects = render(document)
    flags = flags_of(objects.container(container=SIDECAR))
    assert flags["data-parallel-size"] == "2"
    assert flags["model-server-port"] == "8200"
    assert objects.flags()["port"] == "8200"
    assert objects.flags("llm-kserve-prefill")["port"] == "8000"
    assert findings("rank-ports", document) == []


@pytest.mark.parametrize(("spec", "mode"), [({}, "FailOpen"), ({"prefill": {}}, "FailClose")])
def test_a_pool_with_prefill_pods_fails_closed(spec, mode):
    pool = render(service(router=ROUTER, **spec)).one("InferencePool")
    assert pool["spec"]["endpointPickerRef"]["failureMode"] == mode


def test_the_picker_outlasts_the_engines_and_runs_no_program_to_stop():
    document = service(router=ROUTER, prefill={"template": {"terminationGracePeriodSeconds": 600}})
    objects = render(document)
    assert objects.pod(PICKER)["terminationGracePeriodSeconds"] == 600
    assert "lifecycle" not in objects.container(PICKER)
    older = render(document, settings={"images": {"picker": "picker:v0.9.0"}})
    assert older.container(PICKER)["lifecycle"] == {"preStop": {"sleep": {"seconds": 570}}}


@pytest.mark.parametrize(
    ("scheduler", "strategy"),
    [
        ({"replicas": 1}, "RollingUpdate"),
        ({"replicas": 2}, "RollingUpdate"),
        ({"replicas": 2, "template": pod(args=["--ha-enable-leader-election"])}, "Recreate"),
    ],
)
def test_a_picker_goes_only_after_its_successor_unless_it_elects_a_leader(scheduler, strategy):
    objects = render(service(router={"scheduler": scheduler}))
    assert objects.one("Deployment", PICKER)["spec"]["strategy"]["type"] == strategy


@pytest.mark.parametrize(("spec", "traces"), [({}, "false"), ({"tracing": {}}, "true")])
def test_the_picker_traces_only_on_request(spec, traces):
    objects = render(service(router=ROUTER, **spec))
    assert flags_of(objects.container(PICKER))["tracing"] == traces


def test_the_picker_may_write_events():
    rules = render(service(router=ROUTER)).one("Role")["rules"]
    assert {"apiGroups": [""], "resources": ["events"], "verbs": ["create", "patch"]} in rules


def test_only_an_endpoints_own_path_reaches_the_pool():
    rules = named(render(service(router=ROUTER)).one("HTTPRoute")["spec"]["rules"])
    assert [match["path"] for match in rules["v1-responses-path"]["matches"]] == [
        {"type": "Exact", "value": "/demo/llm/v1/responses"},
        {"type": "Exact", "value": "/demo/llm/v1/responses/"},
    ]


SLEEPS = direct(queueDepth=5, idleReplicaCount=0)


def test_a_held_request_outlasts_download_and_startup_probe():
    objects = render(service(router=ROUTER, scaling=SLEEPS, template=pod(**SLOW_START)), settings=PROMETHEUS)
    config = yaml.safe_load(flags_of(objects.container(PICKER))["config-text"])
    assert config["flowControl"] == {"defaultRequestTTL": "5200s"}


def test_a_held_request_wakes_decode_and_not_prefill():
    document = service(router=ROUTER, scaling=SLEEPS, prefill={"scaling": SLEEPS})
    decode, prefill = (
        named(scaler["spec"]["triggers"])["any-request"]["metadata"]["query"]
        for scaler in render(document, settings=PROMETHEUS).all("ScaledObject")
    )
    assert "flow_control_queue_size" in decode
    assert "request_error_total" in decode
    assert "flow_control_queue_size" not in prefill


def test_the_downloaders_buffers_fit_its_limit():
    downloader = variables(render(service()).container(container="storage-initializer"))
    assert "HF_XET_HIGH_PERFORMANCE" not in downloader
    assert downloader["HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_LIMIT"] == "264mb"


def test_a_downloader_of_the_users_own_is_kept_as_written():
    own = {"name": "storage-initializer", "image": "mine:1", "args": ["hf://org/model", "/mnt/models"]}
    after = {"name": "convert", "image": "convert:1"}
    document = service(storageInitializer={"enabled": False}, template={"initContainers": [own, after]})
    assert render(document).pod()["initContainers"] == [own, after]
    assert findings("no-effect", document) == []


@pytest.mark.parametrize(
    ("spec", "size"),
    [
        ({"kvCacheOffloading": {"cpu": "512Mi"}}, "1536Mi"),
        ({"kvCacheOffloading": {"cpu": "40Gi"}}, "41Gi"),
        ({"kvCacheOffloading": {"cpu": "10Gi"}, "parallelism": {"tensor": 4}}, "18Gi"),
        ({"kvCacheOffloading": {"cpu": "10Gi"}, "parallelism": {"data": 4}}, "48Gi"),
        ({"kvCacheOffloading": {"cpu": "10Gi"}, "template": pod(command=["vllm", "serve"])}, "1Gi"),
    ],
)
def test_shared_memory_holds_the_offloaded_cache_of_every_local_rank(spec, size):
    assert named(render(service(**spec)).pod()["volumes"])["dshm"]["emptyDir"]["sizeLimit"] == size


def test_replicas_that_share_a_claim_hash_alike():
    offloading = {"cpu": "1Gi", "secondary": [{"fileSystem": {"pvc": {"ref": {"name": "kv"}}}}]}
    engine = render(service(kvCacheOffloading=offloading)).container()
    assert variables(engine)["PYTHONHASHSEED"] == "0"


def test_the_progress_deadline_covers_download_and_startup_probe():
    deployment = render(service(template=pod(**SLOW_START))).one("Deployment")
    assert deployment["spec"]["progressDeadlineSeconds"] == 1200 + 4000


@pytest.mark.parametrize("index", [0, 1], ids=["leader", "worker"])
def test_every_limit_of_the_engine_follows_the_leaders_startup_probe(index):
    objects = render(service(**TWO_PODS, template=pod(**SLOW_START)))
    assert variables(objects.container("llm-kserve-mn", index=index))["VLLM_ENGINE_READY_TIMEOUT_S"] == "4000"
    assert objects.flags("llm-kserve-mn", index)["distributed-timeout-seconds"] == "4000"
    assert objects.flags("llm-kserve-mn", index)["cpu-distributed-timeout-seconds"] == "4000"


def test_a_limit_of_the_users_stays():
    document = service(template=pod(env={"VLLM_ENGINE_READY_TIMEOUT_S": "90"}))
    assert variables(render(document).container())["VLLM_ENGINE_READY_TIMEOUT_S"] == "90"


@pytest.mark.parametrize(
    ("template", "settings", "user"),
    [
        (pod(image="vllm/vllm-openai:v0.23.0"), {}, 2000),
        (pod(image="mirror.example.com/vllm/vllm-openai@sha256:abc"), {}, 2000),
        (pod(image="vllm/vllm-openai:v0.23.0"), {"cluster": {"assignsUsers": True}}, None),
        (pod(image="vllm/vllm-openai") | {"securityContext": {"runAsUser": 7}}, {}, None),
        (pod(image="vllm/vllm-openai", securityContext={"runAsNonRoot": False}), {}, None),
        (pod(), {}, None),
    ],
)
def test_an_image_without_a_user_gets_one_unless_somebody_else_decides(template, settings, user):
    engine = render(service(template=template), settings=settings).container()
    assert engine["securityContext"].get("runAsUser") == user
    assert variables(engine)["USER"] == "vllm"


@pytest.mark.parametrize(("settings", "objects"), [({}, 0), ({"wva": {"discovery": "crd"}}, 1)])
def test_a_variant_autoscaling_is_made_only_on_request(settings, objects):
    assert len(render(service(scaling=hpa()), settings=settings).all("VariantAutoscaling")) == objects


def test_a_picker_is_ready_only_once_its_port_for_requests_is_open():
    def probe(*args):
        document = service(router={"scheduler": {"template": pod(args=list(args))}})
        return render(document).container("llm-kserve-router-scheduler").get("startupProbe")

    assert probe()["tcpSocket"] == {"port": 9002}
    assert probe("--grpc-port=9100")["tcpSocket"] == {"port": 9100}
    assert probe("--ha-enable-leader-election") is None


def test_a_busy_engine_gets_time_to_answer_its_probes():
    main = render(service()).container()
    assert {main[f"{kind}Probe"]["timeoutSeconds"] for kind in ("startup", "readiness", "liveness")} == {5}

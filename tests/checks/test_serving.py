"""Checks for what real pickers, sidecars and engines did with pods that looked sound."""

import pytest

from tests.support import PROMETHEUS, ROUTER, direct, finding, findings, pod, service

SLEEPS = direct(queueDepth=5, idleReplicaCount=0)
OLD_SIDECAR = "ghcr.io/llm-d/llm-d-routing-sidecar:v0.7.1"
UPSTREAM = "vllm/vllm-openai:v0.23.0"
MAIN = "spec.template.containers[0]"
TWO_PORTS = {"scheduler": {"pool": {"spec": {"targetPorts": [{"number": 8000}, {"number": 8001}]}}}}
PORT_FOR_EACH_RANK = "--data-parallel-multi-port-external-lb"
PIPELINE = {"parallelism": {"pipeline": 2}}


def with_sidecar(**declared):
    template = {"initContainers": [{"name": "llm-d-routing-sidecar", **declared}]}
    return service(prefill={}, router=ROUTER, template=template)


def memory(limit, **main):
    return pod(resources={"limits": {"memory": limit}}, **main)


@pytest.mark.parametrize(
    ("id", "document", "settings", "path"),
    [
        (
            "sidecar-refuses",
            with_sidecar(image=OLD_SIDECAR, args=["--enable-ssrf-protection"]),
            {},
            "spec.template.initContainers[0]",
        ),
        (
            "picker-pool-group",
            service(router=ROUTER),
            {"poolGroup": "inference.networking.x-k8s.io"},
            "spec.router.scheduler",
        ),
        (
            "decode-asleep",
            service(router=ROUTER, scaling=SLEEPS, prefill={}),
            PROMETHEUS,
            "spec.scaling.keda.idleReplicaCount",
        ),
        (
            "rank-ports",
            service(
                router=TWO_PORTS,
                parallelism={"data": 2},
                template=pod(args=["--port=8001", PORT_FOR_EACH_RANK]),
                prefill={"parallelism": {"data": 2}, "template": pod(args=[PORT_FOR_EACH_RANK])},
            ),
            {},
            "spec.router.scheduler.pool.spec.targetPorts",
        ),
        ("rank-ports", service(router=TWO_PORTS), {}, "spec.router.scheduler.pool.spec.targetPorts"),
        ("pipeline-connector", service(prefill={}, **PIPELINE), {}, "spec.parallelism"),
        (
            "pipeline-connector",
            service(prefill=PIPELINE),
            {"images": {"vllm": UPSTREAM}},
            "spec.prefill.parallelism",
        ),
        (
            "offload-memory",
            service(template=memory("128Gi", args=["--kv-offloading-size=200"])),
            {},
            f"{MAIN}.resources.limits.memory",
        ),
        (
            "offload-memory",
            service(kvCacheOffloading={"cpu": "20Gi"}, parallelism={"data": 4}, template=memory("64Gi")),
            {},
            f"{MAIN}.resources.limits.memory",
        ),
        (
            "offload-memory",
            service(
                kvCacheOffloading={"cpu": "20Gi"},
                template={"volumes": [{"name": "dshm", "emptyDir": {"sizeLimit": "16Gi"}}]},
            ),
            {},
            "spec.template.volumes",
        ),
    ],
)
def test_a_certain_failure_is_an_error(id, document, settings, path):
    assert finding(id, document, settings=settings)[:2] == ("error", path)


@pytest.mark.parametrize(
    ("id", "document", "settings"),
    [
        ("picker-grace", service(router=ROUTER, template={"terminationGracePeriodSeconds": 600}), {}),
        ("root-image", service(template=pod(image=UPSTREAM)), {}),
        ("root-image", service(template=pod(image=UPSTREAM, securityContext={"runAsUser": 7})), {}),
        (
            "engine-timeout",
            service(parallelism={"data": 2}, template=pod(startupProbe={"failureThreshold": 100})),
            {},
        ),
        (
            "held-request-dropped",
            service(router=ROUTER, scaling=SLEEPS),
            PROMETHEUS | {"images": {"picker": "picker:v0.10.0"}},
        ),
        ("decode-asleep", service(router=ROUTER, scaling=SLEEPS, prefill={"scaling": SLEEPS}), PROMETHEUS),
    ],
)
def test_the_defaults_avoid_these_faults(id, document, settings):
    assert findings(id, document, settings=settings) == []


OWN_COMMAND = {"command": ["vllm", "serve", "/mnt/models"], "image": UPSTREAM}


@pytest.mark.parametrize(
    ("id", "document"),
    [
        (
            "picker-grace",
            service(router={"scheduler": {"template": {"terminationGracePeriodSeconds": 5}}}),
        ),
        ("root-image", service(runtime="kserve-llm-sglang", template=pod(**OWN_COMMAND))),
        (
            "engine-timeout",
            service(parallelism={"data": 2}, template=pod(env={"VLLM_ENGINE_READY_TIMEOUT_S": "90"})),
        ),
    ],
)
def test_a_users_own_value_can_bring_such_a_fault_back(id, document):
    assert finding(id, document)[0] == "warning"


def holding_for(duration):
    config = {"plugins": [{"type": "queue-scorer"}], "flowControl": {"defaultRequestTTL": duration}}
    return service(router={"scheduler": {"config": {"inline": config}}}, scaling=SLEEPS)


@pytest.mark.parametrize(
    ("id", "document"),
    [
        ("sidecar-unguarded", with_sidecar(image=OLD_SIDECAR)),
        ("sidecar-refuses", with_sidecar(image="ghcr.io/llm-d/llm-d-routing-sidecar:latest")),
        ("held-request-dropped", holding_for("1m30s")),
        ("pipeline-connector", service(prefill=PIPELINE)),
        ("stored-responses", service(replicas=2, template=pod(env={"VLLM_ENABLE_RESPONSES_API_STORE": "1"}))),
        (
            "decode-asleep",
            service(
                router=ROUTER,
                scaling=direct(queueDepth=5, idleReplicaCount=0, cooldownPeriod=60),
                prefill={"scaling": SLEEPS},
            ),
        ),
    ],
)
def test_a_doubt_is_a_warning(id, document):
    assert finding(id, document, settings=PROMETHEUS)[0] == "warning"


@pytest.mark.parametrize(
    ("id", "document", "settings"),
    [
        ("sidecar-refuses", service(prefill={}, router=ROUTER), {}),
        ("sidecar-unguarded", with_sidecar(image=OLD_SIDECAR, args=["--enable-ssrf-protection=false"]), {}),
        ("held-request-dropped", holding_for("0s"), PROMETHEUS),
        ("held-request-dropped", holding_for("1h"), PROMETHEUS),
        (
            "downloader-memory",
            service(model={"uri": "hf://org/moe-35b"}),
            {"storage": {"resources": {"limits": {"memory": "24Gi"}}}},
        ),
        ("root-image", service(template=pod(image=UPSTREAM)), {"cluster": {"assignsUsers": True}}),
        ("pipeline-connector", service(**PIPELINE), {}),
        ("pipeline-connector", service(prefill=PIPELINE), {"images": {"vllm": "vllm/vllm-openai:v0.35.0"}}),
        ("kv-transfer", service(prefill={"parallelism": {"tensor": 2}}), {}),
        (
            "picker-pool-group",
            service(router=ROUTER),
            {"poolGroup": "inference.networking.x-k8s.io", "images": {"picker": "picker:v0.7.1"}},
        ),
    ],
)
def test_a_working_form_gets_no_finding(id, document, settings):
    assert findings(id, document, settings=settings) == []

"""Faults that other people's service files have, each with a valid neighbour that stays silent."""

import pytest

from pulumi_inference.checks.architecture import Architecture
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.spec.settings import ModelFacts
from tests.picker.support import config, plugin, profile, with_picker
from tests.support import (
    PROMETHEUS,
    ROUTER,
    direct,
    finding,
    findings,
    group,
    motor,
    plan,
    pod,
    problems,
    render,
    service,
)

MAIN = "spec.template.containers[0]"
TLS = {"tls": {"selfSigned": True}}
HTTPS = {"httpGet": {"path": "/health", "port": 8000, "scheme": "HTTPS"}}
OWN_TLS = ["vllm", "serve", "/mnt/models", "--ssl-certfile=/tls.crt", "--ssl-keyfile=/tls.key"]
CPU = {"type": "cpu", "metricType": "Utilization", "metadata": {"value": "60"}}
DRAFT = ["--speculative-config", """'{"method":"eagle3","model":"a/b","num_speculative_tokens":2}'"""]
PRODUCERS = (plugin("token-producer"), plugin("precise-prefix-cache-producer"))


def one_gpu(**spec):
    return service(**{"template": pod(1), **spec})


def uri(text):
    return one_gpu(model={"uri": text})


def limits(uri="hf://org/model", **amounts):
    amounts = {name.replace("_", "-"): amount for name, amount in amounts.items()}
    return service(model={"uri": uri}, template=pod(1, resources={"limits": amounts}))


def devices(resource, count, **spec):
    return service(template=pod(resources={"limits": {resource: count}}), **spec)


def scaled(template=None, **keda):
    return service(template=template or pod(1), scaling=direct(2, 4, **keda))


def formula(text, target="5"):
    return scaled(queueDepth=5, advanced={"scalingModifiers": {"formula": text, "target": target}})


def picker(inline=None, gpu_pod=None, tag="v0.10.0", **main):
    document = with_picker(inline, tag, **main)
    document["spec"]["template"] = gpu_pod or pod(1)
    return document


def publishing(topic):
    events = f'{{"enable_kv_cache_events":true,"endpoint":"tcp://epp:5557","topic":"{topic}"}}'
    scorer = plugin("prefix-cache-scorer", prefixMatchInfoProducerName="precise-prefix-cache-producer")
    env = [{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}]
    return picker(config(*PRODUCERS, scorer), pod(1, env=env, args=[f"--kv-events-config='{events}'"]))


def on_l4(name):
    return service(
        model={"uri": f"hf://org/{name}"},
        template=pod(1) | {"nodeSelector": {"nvidia.com/gpu.product": "NVIDIA-L4"}},
    )


def with_worker_image(image):
    return service(
        **group(1, pipeline=2) | {"template": pod(1, image="vllm:1"), "worker": pod(1, image=image)}
    )


def sized_motor(size):
    return motor(motor_engine_decode_config={"engine_config": {"tensor_parallel_size": size}})


FROM_SECRET = [{"name": "HF_TOKEN", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}}]
CASES = [
    ("model-uri", "error", "before the revision", uri("hf://org/m@main"), uri("hf://org/m:main")),
    ("model-uri", "error", "whole repository", uri("hf://org/m/step-100"), uri("s3://bucket/m/step-100")),
    ("model-uri", "error", "placeholder", uri("hf://${MODEL}"), uri("hf://Org_1/m-2.5")),
    ("model-uri", "error", "line break", uri("pvc://claim/m\n"), uri("pvc://claim/my model")),
    ("model-uri", "error", "no image", uri("oci://host/Model:1"), uri("oci://Host:5000/model:V1")),
    (
        "image-name",
        "error",
        "no image's name",
        service(template=pod(1, image="vllm:1 ")),
        service(template=pod(1, image=f"host:5000/a_b/vllm:1@sha256:{'0' * 64}")),
    ),
    ("resource-amount", "error", "128 bytes", limits(memory=128), limits(memory="128Gi")),
    ("resource-amount", "error", "0.128 bytes", limits(memory="128m"), limits(cpu="128m")),
    ("resource-amount", "error", "2.5", devices("rdma/ib", 2.5), devices("nvidia.com/gpu", 1.0)),
    (
        "download-room",
        "warning",
        "by the model's name",
        limits("hf://org/big-70B", ephemeral_storage="100Gi"),
        limits("hf://org/big-70B-FP8", ephemeral_storage="100Gi"),
    ),
    (
        "offload-memory",
        "warning",
        "weights included",
        service(template=pod(1, args=["--cpu-offload-gb=40"], resources={"limits": {"memory": "32Gi"}})),
        service(template=pod(1, args=["--cpu-offload-gb=20"], resources={"limits": {"memory": "32Gi"}})),
    ),
    ("model-memory", "warning", "130 GiB", on_l4("Llama-3.3-70B-Instruct"), on_l4("Qwen3-32B-AWQ")),
    (
        "accelerators-sliced",
        "warning",
        "slices",
        devices("nvidia.com/mig-3g.40gb", 2, parallelism={"tensor": 2}),
        devices("nvidia.com/mig-3g.40gb", 1),
    ),
    ("worker-image", "warning", "vllm:2", with_worker_image("vllm:2"), with_worker_image("vllm:1")),
    (
        "plain-credential",
        "warning",
        "HF_TOKEN is in plain text",
        service(template=pod(1, env={"HF_TOKEN": "hunter2"})),
        service(template=pod(1, env=[*FROM_SECRET, {"name": "MAX_TOKENS", "value": "9"}])),
    ),
    (
        "plain-credential",
        "warning",
        "--api-key is in plain text",
        service(template=pod(1, args=["--api-key", "hunter2"])),
        service(template=pod(1, env=FROM_SECRET, args=["--api-key=$(HF_TOKEN)"])),
    ),
    (
        "own-tls",
        "warning",
        "Turn `tls` on",
        service(
            template=pod(1, command=OWN_TLS, startupProbe=HTTPS, livenessProbe=HTTPS, readinessProbe=HTTPS)
        ),
        service(template=pod(1, command=OWN_TLS[:3])),
    ),
    (
        "kv-transfer",
        "warning",
        "only decode has a draft model",
        service(template=pod(1, args=DRAFT), prefill={"template": pod(1)}, router=ROUTER),
        service(template=pod(1, args=DRAFT), prefill={"template": pod(1, args=DRAFT)}, router=ROUTER),
    ),
    (
        "kv-events-topic",
        "warning",
        "no port",
        publishing("kv@$(POD_IP)@m"),
        publishing("kv@$(POD_IP):8000@m"),
    ),
    (
        "prefix-producer-unused",
        "warning",
        "approximate",
        picker(config(*PRODUCERS, plugin("prefix-cache-scorer"))),
        picker(config(plugin("prefix-cache-scorer"))),
    ),
    (
        "picker-scrape",
        "warning",
        "over https",
        picker(args=["--model-server-metrics-scheme", "https"]),
        picker(args=["--model-server-metrics-scheme", "http"]),
    ),
    (
        "picker-unknown",
        "warning",
        "do not know",
        picker(
            config(plugin("acme-scorer"), plugin("acme-picker")), image="acme/router:26.1.0", args=["--acme"]
        ),
        picker(image="mirror/router:v0.10.0"),
    ),
    (
        "keda-refuses",
        "error",
        "requests none",
        scaled(triggers=[CPU]),
        scaled(pod(1, resources={"requests": {"cpu": "1"}}), triggers=[CPU]),
    ),
    (
        "keda-refuses",
        "error",
        "other than cpu and memory",
        scaled(
            pod(1, resources={"limits": {"cpu": "1"}}),
            triggers=[CPU],
            fallback={"failureThreshold": 3, "replicas": 2},
        ),
        scaled(queueDepth=5, fallback={"failureThreshold": 3, "replicas": 2, "behavior": "scalingModifiers"}),
    ),
    ("keda-refuses", "error", "subtraction", formula("queue-depth * 2"), formula("$env['queue-depth'] * 2")),
    (
        "keda-refuses",
        "error",
        "no trigger",
        formula("depth"),
        formula("let a = $env['queue-depth']; max(a, 1e3)"),
    ),
    ("keda-refuses", "error", "above 0", formula("1", target="0"), formula("1", target="0.5")),
    ("keda-idle", "warning", "no effect", scaled(queueDepth=5, cooldownPeriod=60), scaled(queueDepth=5)),
    (
        "keda-idle",
        "warning",
        "undoing",
        scaled(queueDepth=5, idleReplicaCount=1),
        one_gpu(router=ROUTER, scaling=direct(queueDepth=5, idleReplicaCount=0, cooldownPeriod=60)),
    ),
    ("ascend-parallel", "error", "whole number", sized_motor("n/a"), sized_motor("8")),
]


@pytest.mark.parametrize(
    ("id", "severity", "words", "wrong", "right"), CASES, ids=[case[0] for case in CASES]
)
def test_a_fault_gets_one_finding_and_its_neighbour_none(id, severity, words, wrong, right):
    actual, _, message = finding(id, wrong, settings=PROMETHEUS)
    assert actual == severity
    assert words in message
    assert "hunter2" not in message
    assert [str(one) for one in plan(right, settings=PROMETHEUS).findings] == []


def messages(document, **settings):
    return [(one.problem.path, one.problem.message) for one in plan(document, settings=settings).findings]


@pytest.mark.parametrize(
    ("template", "bound"),
    [
        (pod(1, resources={"limits": {"ephemeral-storage": "50Gi"}}), "limit on ephemeral-storage"),
        (
            pod(1) | {"volumes": [{"name": "kserve-provision-location", "emptyDir": {"sizeLimit": "50Gi"}}]},
            "sizeLimit",
        ),
    ],
)
def test_stated_weights_that_do_not_fit_the_disk_are_an_error(template, bound):
    def weighing(size):
        return {"models": {"llm": {"weights": size}}}

    severity, _, message = finding("download-room", service(template=template), settings=weighing("51Gi"))
    assert severity == "error"
    assert bound in message
    assert findings("download-room", service(template=template), settings=weighing("49Gi")) == []
    on_claim = service(model={"uri": "pvc://a/b"}, template=template)
    assert findings("download-room", on_claim, settings=weighing("51Gi")) == []


def test_all_https_probes_of_a_service_get_one_finding_that_names_tls():
    side = {
        "template": pod(
            1, livenessProbe={"httpGet": {"scheme": "HTTPS"}}, readinessProbe={"httpGet": {"scheme": "HTTPS"}}
        )
    }
    document = service(**side, prefill=side, router=ROUTER)
    ((path, message),) = messages(document)
    assert path == f"{MAIN}.livenessProbe.httpGet.scheme"
    assert "this and 3 more probes" in message
    assert "Turn `tls` on" in message
    assert messages(document, **TLS) == []


@pytest.mark.parametrize(
    ("main", "settings", "key", "fix"),
    [
        ({"command": OWN_TLS, "livenessProbe": HTTPS}, {}, "command", "Turn `tls` on"),
        ({"command": OWN_TLS[:3]}, TLS, "command", "Pass --ssl-certfile"),
        ({"args": ["--port=9000"]}, {}, "args", "the default probes use port 8000"),
    ],
)
def test_a_probe_of_ours_is_never_blamed_on_the_user(main, settings, key, fix):
    about_probes = [
        one for one in messages(service(template=pod(1, **main)), **settings) if "probe" in str(one)
    ]
    ((path, message),) = about_probes
    assert path == f"{MAIN}.{key}"
    assert fix in message


def test_describing_metadata_gets_one_line_and_what_is_enforced_its_own():
    labels = {"opendatahub.io/dashboard": "true", "networking.kserve.io/visibility": "cluster-local"}
    annotations = {
        "openshift.io/display-name": "Chat",
        "security.opendatahub.io/enable-auth": "true",
        "example.com/author": "ML team",
        "serving.kserv.io/stop": "true",
    }
    by_path = dict(messages(one_gpu(metadata={"labels": labels, "annotations": annotations})))
    assert by_path.keys() == {
        'metadata.labels["opendatahub.io/dashboard"]',
        'metadata.labels["networking.kserve.io/visibility"]',
        'metadata.annotations["security.opendatahub.io/enable-auth"]',
        'metadata.annotations["serving.kserv.io/stop"]',
    }
    assert "display-name" in by_path['metadata.labels["opendatahub.io/dashboard"]']
    assert "example.com/author" in by_path['metadata.labels["opendatahub.io/dashboard"]']


def test_sizes_of_one_need_no_flag():
    template = pod(1, command=["vllm", "serve", "/mnt/models"])
    assert messages(service(parallelism={"tensor": 1, "pipeline": 1}, template=template)) == []


@pytest.mark.parametrize(("claim", "count"), [("weights", 0), ("other", 1)])
def test_the_users_mount_of_the_models_own_claim_is_no_fault(claim, count):
    template = pod(1, volumeMounts=[{"name": "mine", "mountPath": "/mnt/models", "subPath": "chat"}])
    template["volumes"] = [{"name": "mine", "persistentVolumeClaim": {"claimName": claim}}]
    assert len(messages(service(model={"uri": "pvc://weights/chat/"}, template=template))) == count


def test_a_weight_that_the_api_server_would_drop_is_dropped_with_a_warning():
    def requiring(**more):
        terms = {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone", **more}]}
        return service(template=pod(1) | {"affinity": {"podAntiAffinity": terms}})

    ((path, _),) = messages(requiring(weight=50))
    assert path.endswith("[0].weight")
    assert render(requiring(weight=50)) == render(requiring())
    assert len(problems(requiring(labelSelecter={}))) == 1


def test_an_unknown_runtime_is_refused_with_the_known_ones():
    assert "kserve-llm-sglang" in problems(service(runtime="kserve-llm-tgi"))["spec.runtime"]


def picker_words(document, settings):
    main = render(document, settings=settings).container("llm-kserve-router-scheduler")
    return [*main["command"], *main["args"]]


def test_the_pickers_pool_group_is_rewritten():
    document = picker(args=["--pool-group", "inference.networking.x-k8s.io"])
    groups = [word for word in picker_words(document, {}) if word.startswith(("--pool-group", "inference"))]
    assert groups == ["--pool-group=inference.networking.k8s.io"]
    assert "is replaced" in finding("no-effect", document)[2]
    assert findings("picker-pool-group", document) == []


def test_the_picker_can_serve_without_tls():
    plain = {"gateway": {"pickerTls": False}}
    assert "--secure-serving=false" in picker_words(picker(), plain)
    assert "--secure-serving=false" not in picker_words(picker(), {})
    assert list(problems(picker(), settings=plain | TLS)) == ["gateway.pickerTls"]


@pytest.mark.parametrize(
    ("inline", "tag"),
    [
        (config(plugin("metrics-data-source"), data={"sources": []}), "v0.7.1"),
        (config(plugin("by-label", Label="a", ValidValues=["b"]), plugin("queue-scorer")), "v0.9.0"),
        (config(schedulingProfiles=profile("queue-scorer", "max-score-picker")), "v0.9.0"),
        (config(plugin("prefix-cache-scorer", matchLengthWeight=0.5)), "v0.10.0"),
    ],
)
def test_a_config_that_its_picker_takes_is_not_refused(inline, tag):
    ids = {one.id for one in plan(picker(inline, tag=tag)).findings}
    assert ids.isdisjoint({"picker-refuses", "picker-config", "no-effect"})


def test_a_scaled_object_can_be_paused():
    paused, running = (
        render(scaled(queueDepth=5, paused=on), settings=PROMETHEUS).one("ScaledObject")
        for on in (True, False)
    )
    assert paused["metadata"]["annotations"] == {"autoscaling.keda.sh/paused": "true"}
    assert "annotations" not in running["metadata"]
    assert paused["spec"] == running["spec"]


NEMOTRON_3_NANO = {
    "hybrid_override_pattern": "MEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEMEM*EMEMEMEME",
    "hidden_size": 2688,
    "num_hidden_layers": 52,
    "vocab_size": 131072,
    "num_attention_heads": 32,
    "num_key_value_heads": 2,
    "head_dim": 128,
    "n_routed_experts": 128,
    "moe_intermediate_size": 1856,
    "moe_shared_expert_intermediate_size": 3712,
    "mamba_num_heads": 64,
    "mamba_head_dim": 64,
    "ssm_state_size": 128,
    "n_groups": 8,
}
LLAMA_4_MAVERICK = {
    "hidden_size": 5120,
    "num_hidden_layers": 48,
    "vocab_size": 202048,
    "num_attention_heads": 40,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "num_local_experts": 128,
    "interleave_moe_layer_step": 2,
    "intermediate_size": 8192,
    "intermediate_size_mlp": 16384,
}


@pytest.mark.parametrize(
    ("figures", "gibibytes"), [(NEMOTRON_3_NANO, 59), (LLAMA_4_MAVERICK, 400e9 * 2 / GIB)]
)
def test_hybrid_and_interleaved_layers_weigh_what_was_published(figures, gibibytes):
    assert sum(Architecture(ModelFacts(config=figures)).weights()) / GIB == pytest.approx(gibibytes, rel=0.02)


def test_only_the_attention_layers_of_a_hybrid_cache_tokens():
    assert Architecture(ModelFacts(config=NEMOTRON_3_NANO)).cached_values(1, 1) == 6 * 2 * 2 * 128

"""vLLM's command line against the tables. tests/serving holds the same rules against the real parser."""

import pytest

from pulumi_inference.engines.vllm import releases
from pulumi_inference.facts import images
from tests.support import adapters, finding, findings, group, plan, pod, render, service

ARGS = "spec.template.containers[0].args"


def with_args(*args, **main):
    return service(template=pod(1, args=list(args), **main))


def all_findings(document, **settings):
    return [str(one) for one in plan(document, settings=settings).findings]


@pytest.mark.parametrize(
    ("wrong", "words", "right"),
    [
        ("--max-model-length=8192", "did you mean --max-model-len?", "--max-model-len=8192"),
        ("--disable-log-requests", "no flag --disable-log-requests. Remove it", "--no-enable-log-requests"),
        ("--max-num 8", "is short for", "--max-num-seq 8"),
        ("-max-model-len 8", "did you mean --max-model-len?", "--max_model_len 8"),
        ("--dtype=bf16", "did you mean 'bfloat16'?", "--dtype=bfloat16"),
        ("--max-model-len=8kb", "such as 32k", "--max-model-len=1.5k"),
        ("--max-num-seqs", "needs a value", "--hf-token"),
        ("--gpu-memory-utilization=90", "at most 1", "--gpu-memory-utilization=1"),
        ("--enforce-eager=true", "takes no value", "--enforce-eager"),
        ("--enforce-eager true", "takes no value", "--served-model-name llm true"),
        ("--no-headless", "no flag --no-headless", "--no-enforce-eager"),
        ("--model /mnt/models", "second model", "--tokenizer /mnt/models"),
        ("--enable-auto-tool-choice", "needs --tool-call-parser", "--tool-call-parser=unused"),
        (
            "--enable-auto-tool-choice --tool-call-parser=mine",
            "has no choice 'mine'",
            "--enable-auto-tool-choice --tool-call-parser=mine --tool-parser-plugin=/mine.py",
        ),
        ("--max-num-batched-tokens=8 --max-num-seqs=9", "at least --max-num-seqs", "--max-num-seqs=9"),
        ('--allowed-origins ["*"]', "Wrap it in single quotes", "--allowed-origins '[\"*\"]'"),
        ("-cc.level=3", "has no key 'level'", "-cc.mode=3"),
        ("--kv-events-config.hwm=many", "hwm must be a whole number", "--kv-events-config.hwm=1k"),
        ("--moe-backend=deepgem", "did you mean 'deep_gemm'?", "--moe-backend=DEEP-GEMM"),
        ("-q fp9", "has no choice", "-q FP8"),
        ("-O7", "0, 1, 2 or 3", "-O3"),
    ],
)
def test_what_vllm_refuses_is_an_error_and_its_neighbour_is_silent(wrong, words, right):
    severity, path, message = finding("engine-flags", with_args(wrong))
    assert (severity, path) == ("error", ARGS)
    assert words in message
    assert findings("engine-flags", with_args(right)) == []


def test_every_default_image_has_a_table():
    assert releases.version_in(images.DEFAULT_IMAGES["vllm"]) in releases.WITH_TABLES


@pytest.mark.parametrize(
    ("tag", "severities"),
    [
        ("v0.23.0", ["error", None, "error"]),
        ("v0.26.0", [None, None, "error"]),
        ("v0.36.0", [None, "error", "error"]),
        ("v0.30.0", [None, None, "warning"]),
        ("v0.99.0", [None, "warning", "warning"]),
        ("latest", [None, None, "warning"]),
    ],
)
def test_the_images_release_decides(tag, severities):
    def severity(flag):
        found = findings("engine-flags", with_args(flag, image=f"vllm/vllm-openai:{tag}"))
        return found[0].severity if found else None

    assert list(map(severity, ("--watermark=0.1", "--calculate-kv-scales", "--never-was"))) == severities


def test_a_flag_that_the_pod_may_still_add_makes_a_rule_a_doubt():
    env_from = [{"configMapRef": {"name": "flags"}}]
    needing, misspelt = (
        with_args(flag, envFrom=env_from) for flag in ("--enable-auto-tool-choice", "--dtyp3=x")
    )
    assert finding("engine-flags", needing)[0] == "warning"
    assert finding("engine-flags", misspelt)[0] == "error"


def test_an_abbreviation_counts_as_its_flag():
    assert all_findings(service(template=pod(2, args=["--tensor-parallel", "2"]))) == []


@pytest.mark.parametrize(
    "main",
    [
        {"command": ["vllm", "serve", "/mnt/models", "--seed=1"]},
        {"command": ["vllm", "serve", "--model", "/mnt/models"]},
        {"command": ["python3", "-m", "vllm.entrypoints.openai.api_server", "--model=/mnt/models"]},
        {"command": ["bash", "-c", "cd /; vllm serve /mnt/models $MORE x --seed $SEED 2>&1 | tee log"]},
        {"command": ["my-server", "--anything"]},
    ],
)
def test_a_valid_command_of_the_users_own_is_silent(main):
    assert findings("engine-flags", service(template=pod(1, **main))) == []


def test_no_shell_splits_the_args_of_a_command():
    document = with_args("--max-model-len 4096", command=["vllm", "serve", "/mnt/models"])
    assert "are one word" in finding("engine-flags", document)[2]


def test_a_flag_that_follows_from_a_field_is_reported_at_the_field():
    def with_rank(rank):
        model = adapters(1)
        model["lora"]["maxRank"] = rank
        return service(model=model, template=pod(1))

    assert finding("engine-flags", with_rank(4))[:2] == ("error", "spec.model.lora.maxRank")
    assert all_findings(with_rank(8)) == []


def data_parallel(leader=(), worker=()):
    parallelism = {"data": 2, "dataLocal": 1, "expert": True}
    return service(
        parallelism=parallelism, template=pod(1, args=list(leader)), worker=pod(1, args=list(worker))
    )


def test_a_worker_has_no_api_servers():
    flags = ["--api-server-count=4"]
    severity, path, _ = finding("engine-flags", data_parallel(flags, flags))
    assert (severity, path) == ("error", "spec.worker.containers[0].args")
    assert all_findings(data_parallel(flags)) == []


def test_leader_and_workers_must_agree():
    backend = ["--all2all-backend=deepep_low_latency"]
    assert finding("worker-flags", data_parallel(backend))[0] == "error"
    assert finding("worker-flags", data_parallel(["--dtype=half"]))[0] == "warning"
    assert all_findings(data_parallel(backend, backend)) == []
    assert all_findings(data_parallel(["--all2all-backend=allgather_reducescatter", "--dtype=auto"])) == []


@pytest.mark.parametrize(
    ("config", "main", "is_refused"),
    [
        ({}, {}, True),
        ({"max_position_embeddings": 65536}, {}, False),
        ({"rope_scaling": {"rope_type": "yarn", "factor": 4}}, {}, False),
        ({"rope_scaling": {"rope_type": "llama3", "factor": 8}}, {}, True),
        ({}, {"env": {"VLLM_ALLOW_LONG_MAX_MODEL_LEN": "1"}}, False),
    ],
)
def test_a_context_above_the_models(config, main, is_refused):
    settings = {"models": {"llm": {"config": {"max_position_embeddings": 40960} | config}}}
    found = findings("context-too-long", with_args("--max-model-len=64K", **main), settings=settings)
    assert [one.severity for one in found] == (["error"] if is_refused else [])


def test_a_probe_that_cannot_pass():
    def probing(path, **main):
        return service(template=pod(1, readinessProbe={"httpGet": {"path": path, "port": 8000}}, **main))

    key = [{"name": "VLLM_API_KEY", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}}]
    assert "401" in finding("probe-refused", probing("/v1/models", env=key))[2]
    assert finding("probe-refused", with_args("--host=localhost"))[:2] == ("error", ARGS)
    assert all_findings(probing("/health", env=key, args=["--host=0.0.0.0"])) == []
    assert all_findings(probing("/v1/models")) == []


def extra(text, **more):
    return {"env": {**more, "VLLM_ADDITIONAL_ARGS": text}}


@pytest.mark.parametrize(
    ("wrong", "severity", "words", "right"),
    [
        (
            extra("--seed 1 # was 2 --port 8000"),
            "warning",
            "drops --port",
            extra("--seed 1 # was 2\n--port 8000"),
        ),
        (
            extra("--seed 1 # ours") | {"args": ["--enforce-eager"]},
            "warning",
            "all of `args`",
            extra("# --seed 2\n--seed 1\n") | {"args": ["--enforce-eager"]},
        ),
        (
            extra("--seed=$(SEDE)", SEED="1"),
            "error",
            "did you mean 'SEED'",
            extra("--seed=$(SEED)", SEED="1"),
        ),
        (
            {"env": {"VLLM_ADDITIONAL_ARGS": "--seed=$(SEED)", "SEED": "1"}},
            "error",
            "List it earlier",
            {"env": {"VLLM_ADDITIONAL_ARGS": "--seed=${SEED}", "SEED": "1"}},
        ),
        (extra("--seed=$SEED"), "warning", "is empty unless", extra("--seed=${SEED:-1} --root-path $HOME")),
        ({"args": ["--seed=${SEED"]}, "error", "never closes", {"args": ["--seed=$(nproc)"]}),
        ({"args": ["\N{EN DASH}seed", "1"]}, "error", "en dash", {"args": ["--response-role=a\N{EN DASH}b"]}),
        ({"args": ["vllm serve /mnt/models --seed 1"]}, "error", "whole command", {"args": ["--seed 1"]}),
        ({"args": ["python3 server.py"]}, "error", "whole command", {"command": ["python3", "server.py"]}),
    ],
)
def test_flags_arrive_as_they_were_meant_or_are_reported_once(wrong, severity, words, right):
    document = service(template=pod(1, **wrong))
    actual, _, message = finding("flags-misread", document)
    assert actual == severity
    assert words in message
    assert len(all_findings(document)) == 1
    assert all_findings(service(template=pod(1, **right))) == []


def test_trust_remote_code_reaches_leader_and_workers():
    objects = render(service(**group(1, pipeline=2), trustRemoteCode=True))
    assert all("trust-remote-code" in objects.flags("llm-kserve-mn", index) for index in (0, 1))
    assert "trust-remote-code" not in render(service()).flags()


@pytest.mark.parametrize(("gpus", "pods", "nodes"), [(2, 2, None), (1, 4, "4")])
def test_pipeline_goes_with_data(gpus, pods, nodes):
    document = service(**group(gpus, pipeline=2, data=2, dataLocal=1))
    objects = render(document)
    assert objects.one("LeaderWorkerSet")["spec"]["leaderWorkerTemplate"]["size"] == pods
    assert objects.flags("llm-kserve-mn").get("nnodes") == nodes
    assert all_findings(document) == []

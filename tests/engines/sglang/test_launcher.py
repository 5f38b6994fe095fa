"""What SGLang receives, from the command that a pod runs."""

import json
import os
import socket
import subprocess

import pytest

from tests.engines.sglang.layouts import LAYOUTS, NEWER_IMAGE, sglang
from tests.engines.vllm.stand_in import as_flags, start
from tests.support import PROMETHEUS, ROUTER, direct, group, plan, pod, render

ALWAYS = {
    "model-path": "/mnt/models",
    "served-model-name": "llm",
    "host": "0.0.0.0",
    "port": "8000",
    "enable-metrics": "",
    "uvicorn-access-log-exclude-prefixes": "/health /metrics",
}


def flags(container, folder, **options):
    arguments, _ = start(container, folder, program="python3", **options)
    assert arguments[:2] == ["-m", "sglang.launch_server"]
    return as_flags(arguments)


@pytest.mark.parametrize(
    ("layout", "settings", "expected"),
    [
        ("plain", {}, {}),
        ("pipeline", {}, {"tp-size": "2", "pp-size": "2"}),
        ("data", {}, {"tp-size": "2", "dp-size": "2"}),
        ("expert and data", {}, {"tp-size": "8", "ep-size": "8", "dp-size": "4", "enable-dp-attention": ""}),
        ("expert and data", NEWER_IMAGE, {"tp-size": "8", "ep-size": "8", "attn-dp-size": "4"}),
    ],
)
def test_layouts_in_one_pod(tmp_path, layout, settings, expected):
    assert flags(render(LAYOUTS[layout], settings=settings).container(), tmp_path) == ALWAYS | expected


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("settings", [{}, NEWER_IMAGE])
def test_every_layout_passes_the_checks(layout, settings):
    assert [str(finding) for finding in plan(LAYOUTS[layout], settings=settings).findings] == []


def test_the_pods_of_a_group_meet_at_the_leader(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as leader:
        port = leader.getsockname()[1]
        objects = render(sglang(**group(8, tensor=8, pipeline=3, dataRPCPort=port)))
        options = {"LWS_LEADER_ADDRESS": "127.0.0.1", "DP_ADDRESS_RESOLVE_ATTEMPTS": "1"}
        seen = [
            flags(objects.container("llm-kserve-mn", index=template), tmp_path, index=rank, **options)
            for template, rank in ((0, 0), (1, 2))
        ]
    assert [(one["nnodes"], one["node-rank"], one["dist-init-addr"]) for one in seen] == [
        ("3", rank, f"127.0.0.1:{port}") for rank in "02"
    ]


def test_prefill_and_decode_have_their_modes_and_the_sidecar_its_connector(tmp_path):
    objects = render(LAYOUTS["prefill and decode"])
    assert flags(objects.container(), tmp_path)["disaggregation-mode"] == "decode"
    assert flags(objects.container("llm-kserve-prefill"), tmp_path)["disaggregation-mode"] == "prefill"
    assert "--kv-connector=sglang" in str(objects.container(container="llm-d-routing-sidecar"))
    assert objects.templates()[0]["metadata"]["labels"]["llm-d.ai/engine-type"] == "sglang"


def test_a_name_stays_text_and_the_users_flags_come_last(tmp_path):
    name = "a b'$(HOME);$$"
    lora = {"adapters": [{"name": name + "x", "uri": "hf://org/adapter"}]}
    template = pod(args=["--port 8000 --log-level 'debug'"], env={"SGLANG_ADDITIONAL_ARGS": "--page-size 4"})
    document = sglang(model={"uri": "hf://org/model", "name": name, "lora": lora}, template=template)
    seen = flags(render(document).container(), tmp_path)
    assert (seen["served-model-name"], json.loads(seen["lora-paths"])["lora_name"]) == (name, name + "x")
    assert list(seen.items())[-2:] == [("page-size", "4"), ("log-level", "debug")]


def test_autoscaler_and_alerts_read_sglangs_metrics():
    settings = {"prometheus": PROMETHEUS["prometheus"] | {"alerts": True, "podMonitors": True}}
    objects = render(sglang(router=ROUTER, scaling=direct(queueDepth=2, kvCacheUsage=0.5)), settings=settings)
    queries = str([objects.one("ScaledObject"), objects.one("PrometheusRule")])
    assert "sglang:num_queue_reqs" in queries
    assert "sglang:token_usage" in queries
    assert "vllm:" not in queries


def test_a_stopping_worker_stays_for_as_long_as_its_leader_listens():
    hook = render(LAYOUTS["tensor over pods"]).container("llm-kserve-mn", index=1)["lifecycle"]["preStop"]
    with socket.create_server(("127.0.0.1", 0)) as leader:
        # The test cannot count on port 8000 being free.
        command = [word.replace("/8000", f"/{leader.getsockname()[1]}") for word in hook["exec"]["command"]]
        worker = subprocess.Popen(command, env={"PATH": os.defpath, "LWS_LEADER_ADDRESS": "127.0.0.1"})
        leader.settimeout(30)
        for _ in range(2):
            leader.accept()[0].close()
        assert worker.poll() is None
    assert worker.wait(timeout=30) == 0

import json
import subprocess

import pytest

from pulumi_inference.engines.vllm.engine import VLLM
from tests.engines.vllm.stand_in import as_flags, start
from tests.support import TWO_PODS, group, pod, render, service

ALWAYS = {
    "served-model-name": "llm publishers/demo/models/llm",
    "port": "8000",
    "disable-access-log-for-endpoints": "/health,/metrics,/ping",
    "shutdown-timeout": "40",
}
MEETING = {"data-parallel-address": "10.0.0.7", "data-parallel-rpc-port": "5555"}


def sizes(**values):
    return {f"{name}-parallel-size": str(value) for name, value in values.items()}


def nodes(count):
    return {"nnodes": str(count), "master-addr": "10.0.0.7"}


@pytest.mark.parametrize(
    ("parallelism", "expected"),
    [
        ({}, {}),
        ({"tensor": 4}, sizes(tensor=4)),
        ({"tensor": 2, "pipeline": 2}, sizes(tensor=2, pipeline=2)),
        ({"data": 4, "expert": True}, sizes(data=4) | {"enable-expert-parallel": ""}),
    ],
)
def test_layouts_in_one_pod(tmp_path, parallelism, expected):
    arguments, _ = start(render(service(parallelism=parallelism)).container(), tmp_path)
    assert arguments[:2] == ["serve", "/mnt/models"]
    assert as_flags(arguments) == ALWAYS | expected


@pytest.mark.parametrize(
    ("parallelism", "size", "both", "leader", "third_pod"),
    [
        (
            {"data": 16, "dataLocal": 4, "tensor": 2, "expert": True},
            4,
            sizes(data=16, tensor=2)
            | MEETING
            | {"data-parallel-size-local": "4", "enable-expert-parallel": ""},
            {"api-server-count": "8"},
            {"data-parallel-start-rank": "8"},
        ),
        (
            {"pipeline": 3, "tensor": 8},
            3,
            sizes(pipeline=3, tensor=8) | nodes(3),
            {"node-rank": "0"},
            {"node-rank": "2"},
        ),
        ({"tensor": 32}, 4, sizes(tensor=32) | nodes(4), {"node-rank": "0"}, {"node-rank": "2"}),
        (
            {"tensor": 16, "pipeline": 2},
            4,
            sizes(tensor=16, pipeline=2) | nodes(4),
            {"node-rank": "0"},
            {"node-rank": "2"},
        ),
        (
            {"tensor": 16, "data": 2, "dataLocal": 1},
            4,
            sizes(tensor=16, data=2) | nodes(4) | MEETING | {"data-parallel-size-local": "1"},
            {"node-rank": "0", "api-server-count": "8"},
            {"node-rank": "2"},
        ),
    ],
)
def test_layouts_across_pods(tmp_path, parallelism, size, both, leader, third_pod):
    objects = render(service(**group(8, **parallelism)))
    assert objects.one("LeaderWorkerSet")["spec"]["leaderWorkerTemplate"]["size"] == size
    first, worker = (objects.container("llm-kserve-mn", index=index) for index in (0, 1))
    assert as_flags(start(first, tmp_path)[0]) == ALWAYS | both | leader
    assert as_flags(start(worker, tmp_path, index=2)[0]) == ALWAYS | both | third_pod | {"headless": ""}


def test_the_users_flags_are_parsed_by_a_shell_and_the_checks_read_the_same(tmp_path):
    env = {
        "TOPIC": "kv@a b",
        "VLLM_ADDITIONAL_ARGS": """--kv-events-config '{"topic": "a b", "on": true}'
            --topic "$TOPIC" --glob *""",
    }
    container = render(
        service(template=pod(env=env, args=["--max-model-len 8192", "--name='x y'", "--ref=$(TOPIC)"]))
    ).container()
    arguments, _ = start(container, tmp_path)
    assert arguments[-11:] == [
        *("--kv-events-config", '{"topic": "a b", "on": true}', "--topic", "kv@a b", "--glob", "*"),
        *("--max-model-len", "8192", "--name=x y", "--ref=kv@a", "b"),
    ]
    assert {
        name: " ".join(flag.values) for name, flag in VLLM.read(container).line.flags.items()
    } == as_flags(arguments)


def test_names_full_of_shell_syntax_stay_text(tmp_path):
    name = """a b;touch hacked $(touch hacked) `touch hacked` $(HOME) $$ $$$(HOME) ${HOME} '"\\ * =@leader"""
    endpoint = "http://x/=@index*a[$(touch hacked)]"
    model = {
        "uri": "hf://org/model",
        "name": name,
        "lora": {"adapters": [{"name": f"x{name}", "uri": "hf://a/b"}]},
    }
    arguments, _ = start(
        render(service(model=model, tracing={"exporterEndpoint": endpoint})).container(), tmp_path
    )
    assert arguments[2:5] == ["--served-model-name", name, f"publishers/demo/models/{name}"]
    assert json.loads(arguments[arguments.index("--lora-modules") + 1])["name"] == f"x{name}"
    assert f"--otlp-traces-endpoint={endpoint}" in arguments
    assert not (tmp_path / "hacked").exists()


def test_broken_quoting_stops_the_pod(tmp_path):
    with pytest.raises(subprocess.CalledProcessError):
        start(render(service(template=pod(args=["--x='open"]))).container(), tmp_path)
    assert not (tmp_path / "arguments").exists()


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("0.15.1", {"disable-uvicorn-access-log"}),
        ("garbage", {"disable-uvicorn-access-log"}),
        ("0.16.0", {"disable-access-log-for-endpoints"}),
        ("vllm 0.18.0rc1+cu128", {"disable-access-log-for-endpoints", "shutdown-timeout"}),
        ("1.0.0", {"disable-access-log-for-endpoints", "shutdown-timeout"}),
    ],
)
def test_flags_that_depend_on_the_version(tmp_path, version, expected):
    arguments, _ = start(render(service()).container(), tmp_path, version=version)
    assert as_flags(arguments).keys() - {"served-model-name", "port"} == expected


@pytest.mark.parametrize(("ready_at", "address", "tries"), [("3", "10.0.0.7", 3), ("9", "leader.example", 5)])
def test_the_leaders_name_is_tried_again_and_used_as_it_is_at_last(tmp_path, ready_at, address, tries):
    container = render(service(**TWO_PODS)).container("llm-kserve-mn")
    extra = {"STAND_IN_READY_AT": ready_at, "DP_ADDRESS_RESOLVE_ATTEMPTS": "5", "VLLM_API_SERVER_COUNT": "2"}
    flags = as_flags(start(container, tmp_path, **extra)[0])
    assert flags["data-parallel-address"] == address
    assert flags["api-server-count"] == "2"
    assert len((tmp_path / "lookups").read_text().split()) == tries


def test_offloading_joins_the_users_connector_and_comes_last(tmp_path):
    own = {"kv_connector": "Mine", "kv_role": "kv_both"}
    template = pod(args=[f"--kv_transfer_config '{json.dumps(own)}'"])
    arguments, _ = start(
        render(service(template=template, kvCacheOffloading={"cpu": "1Gi"})).container(), tmp_path
    )
    connectors = json.loads(arguments[-1].partition("=")[2])["kv_connector_extra_config"]["connectors"]
    assert [connector["kv_connector"] for connector in connectors] == ["Mine", "OffloadingConnector"]


def device(tree, name, state, gids):
    port = tree / name / "ports" / "1"
    for index, (kind, address) in gids.items():
        for folder, text in (("gid_attrs/types", kind), ("gids", address)):
            (port / folder).mkdir(parents=True, exist_ok=True)
            (port / folder / str(index)).write_text(f"{text}\n")
    (port / "state").write_text(f"4: {state}\n")


V4, V6 = (
    ("RoCE v2", "0000:0000:0000:0000:0000:ffff:0a00:0001"),
    ("RoCE v2", "fe80:0000:0000:0000:0000:0000:0000:0001"),
)
GID_VARIABLES = ("NCCL_IB_GID_INDEX", "NVSHMEM_IB_GID_INDEX", "UCX_IB_GID_INDEX")


def roce(tmp_path, indexes, **env):
    tree = tmp_path / "infiniband"
    for number, index in enumerate(indexes):
        device(tree, f"mlx5_{number}", "ACTIVE", {0: V6, index: V4, 9: V4})
    device(tree, "mlx5_7", "DOWN", {5: V4})
    device(tree, "mlx5_8", "ACTIVE", {5: ("IB/RoCE v1", V4[1])})
    device(tree, "irdma0", "ACTIVE", {5: V4})
    container = render(service(template=pod(env={"KSERVE_INFER_ROCE": "true", **env}))).container()
    return start(container, tmp_path, ROCE_DEVICE_TREE=str(tree))[1]


@pytest.mark.parametrize(("indexes", "winner"), [((5, 5, 3), "5"), ((1, 3, 5), "3"), ((4, 2, 6), "2")])
def test_roce_devices_vote_for_a_gid_index(tmp_path, indexes, winner):
    seen = roce(tmp_path, indexes)
    assert seen["NCCL_IB_HCA"] == "mlx5_0,mlx5_1,mlx5_2"
    assert seen["NVSHMEM_HCA_LIST"] == seen["UCX_NET_DEVICES"] == "mlx5_0:1,mlx5_1:1,mlx5_2:1"
    assert [seen[name] for name in GID_VARIABLES] == [winner] * 3


def test_roce_leaves_the_users_values(tmp_path):
    seen = roce(tmp_path, (5,), NCCL_IB_GID_INDEX="7", UCX_NET_DEVICES="eth0")
    assert [seen[name] for name in (*GID_VARIABLES, "UCX_NET_DEVICES")] == ["7", "7", "7", "eth0"]


@pytest.mark.parametrize(("indexes", "switch"), [((), "true"), ((3,), "True")])
def test_roce_sets_nothing_without_a_device_or_when_off(tmp_path, indexes, switch):
    assert not {"NCCL_IB_HCA", *GID_VARIABLES} & roce(tmp_path, indexes, KSERVE_INFER_ROCE=switch).keys()

"""What Motor's current deployer does beyond the recorded one."""

import json

import pytest

from pulumi_inference import cli
from pulumi_inference.ascend.motor import INFER_SERVICE
from tests.support import (
    SHARED,
    errors,
    finding,
    findings,
    motor,
    named,
    plan,
    problems,
    render,
    service,
    variables,
)

RATIOS = {"eviction_high_watermark_ratio": 0.9, "eviction_ratio": 0.1}


def pod_of(objects, role):
    return objects.roles()[role]["spec"]["template"]["spec"]


def env_of(objects, role):
    return variables(pod_of(objects, role)["containers"][0])


def notes(document, **options):
    return {one.problem.path: one.problem.message for one in findings("no-effect", document, **options)}


def test_a_rank_across_pods_gets_what_motor_needs_to_number_them():
    ascend = {"hardwareType": "800I_A2", "image": "motor:3.1.0"}
    document = service(parallelism={"tensor": 8, "pipeline": 2}, worker={}, ascend=ascend)
    data = render(document).one("ConfigMap")["data"]
    section = json.loads(data["user_config.json"])["motor_engine_union_config"]
    assert section["enable_multi_endpoints"] is False
    assert section["engine_config"].items() >= {"nnodes": 2, "master_port": 37000}.items()
    assert errors(document) == []


def spanning(section, **engine):
    section |= {"engine_config": {"pipeline_parallel_size": 2, **engine}}
    return motor({"single_d_instance_pod_num": 2}, motor_engine_decode_config=section)


def test_the_advice_for_a_rank_across_pods_is_the_form_that_works():
    advice = "Set enable_multi_endpoints: false, and in engine_config nnodes: 2 and a master_port"
    single = {"enable_multi_endpoints": False}
    assert advice in finding("ascend-parallel", spanning({}))[2]
    assert finding("ascend-parallel", spanning(single, nnodes=2))[0] == "error"
    severity, _, message = finding("ascend-parallel", spanning(single))
    assert (severity, advice in message) == ("error", True)
    assert findings("ascend-parallel", spanning(single, nnodes=2, master_port=1)) == []


def test_the_newer_store_has_its_own_role_service_and_variables():
    env = {"motor_kv_cache_store_env": {"OWN": "store"}}
    objects = render({"document": motor(kv_cache_store_config={"metrics_port": 7}), "env": env})
    (name,) = objects.names("InferServiceSet")
    host = f"mindie-motor-kvs-master-{name}-0-kv-store.npu.svc.cluster.local"
    store = objects.roles()["kv-store"]
    assert ("kv-pool" in objects.roles(), store["replicas"]) == (False, 1)
    assert [port["port"] for port in store["services"][0]["spec"]["ports"]] == [50088, 50089, 7]
    shared = {"KVS_MASTER_SERVICE": host, "KV_STORE_BACKEND": "memcache"}
    own = {"ROLE": "kv_store", "KV_CACHE_STORE_PORT": "50088", "MMC_METRICS_URL": "http://0.0.0.0:7"}
    assert env_of(objects, "kv-store").items() >= (shared | own).items()
    for role in ("decode", "coordinator"):
        assert env_of(objects, role).items() >= shared.items()
        assert "KVP_MASTER_SERVICE" not in env_of(objects, role)
    assert 'export OWN="store"' in objects.one("ConfigMap")["data"]["hooks.sh"]


def test_mooncake_needs_its_ratios_and_a_store_elsewhere_no_pod():
    assert len(problems(motor(kv_cache_store_config={"backend": "mooncake"}))) == 2
    objects = render(motor(kv_cache_store_config={"backend": "mooncake", **RATIOS}))
    assert env_of(objects, "kv-store")["KV_STORE_EVICTION_RATIO"] == "0.1"
    objects = render(motor(kv_cache_store_config={"master_server_address": "store.example"}))
    assert objects.roles()["kv-store"]["replicas"] == 0
    assert env_of(objects, "prefill")["KVS_MASTER_SERVICE"] == "store.example"
    assert list(problems(motor(kv_cache_store_config={"target_job_id": "a"}))) == [
        "kv_cache_store_config.target_job_id"
    ]


@pytest.mark.parametrize(
    ("key", "image", "words"),
    [
        ("kv_cache_pool_config", "motor:3.1.0", "Unknown ROLE=kv_pool"),
        ("kv_cache_store_config", "motor:3.0.0", "Call it kv_cache_pool_config"),
        ("kv_cache_pool_config", "motor:3.0.0", ""),
        ("kv_cache_store_config", "motor:3.1.0", ""),
    ],
)
def test_a_form_of_the_store_that_the_image_lacks_gets_a_warning(key, image, words):
    found = findings("ascend-kv-pool", motor({"image_name": image}, **{key: RATIOS}))
    assert [words in one.problem.message for one in found] == [True] * bool(words)


@pytest.mark.parametrize(("name", "npus"), [("Ascend950", 8), ("Ascend950-Pod16", 16)])
def test_the_current_a5_names(name, npus):
    document = motor({"hardware_type": name, "d_pod_npu_num": npus})
    pod = pod_of(render(document), "decode")
    assert pod["containers"][0]["resources"]["limits"]["huawei.com/npu"] == npus
    assert pod["nodeSelector"] == {"accelerator": "huawei-npu"}
    assert "hostNetwork" not in pod
    assert named(pod["volumes"])["urma-admin"]["hostPath"] == {"path": "/usr/bin/urma_admin", "type": "File"}
    assert findings("ascend-npus", document) == []


def test_storage_memory_selectors_ports_images_and_scaling_take_effect():
    storage = [
        {"type": "pvc", "claim_name": "weights", "mount_path": "/mnt/weight", "read_only": True},
        {"type": "nfs", "enable": False},
        {"type": "nfs", "server": "nas", "path": "/cache"},
        {"type": "pvc", "storage_class_name": "shared", "size": "1Ti"},
    ]
    deploy = {"storage": storage, "dshm_size": "64Gi", "coordinator_node_selector": {"pool": "cpu"}}
    document = motor(
        deploy | {"coordinator_infer_node_port": "30500", "decode_node_selector": {"rack": "a"}},
        motor_engine_decode_config={"image_name": "engine:9"},
        scaling_policy={"decode": {"max_replicas": 4}},
    )
    objects = render(document)
    pod = pod_of(objects, "decode")
    volumes, mounts = named(pod["volumes"]), named(pod["containers"][0]["volumeMounts"], "mountPath")
    assert len(mounts) == len(volumes)
    assert volumes[mounts["/mnt/weight"]["name"]]["persistentVolumeClaim"] == {"claimName": "weights"}
    assert mounts["/mnt/weight"]["readOnly"] is True
    assert volumes[mounts["/mnt/store-1"]["name"]]["nfs"] == {"server": "nas", "path": "/cache"}
    claim = objects.one("PersistentVolumeClaim", "mindie-motor-store-2")
    assert claim["spec"]["resources"] == {"requests": {"storage": "1Ti"}}
    assert volumes["dshm"]["emptyDir"]["sizeLimit"] == "64Gi"
    assert (pod["nodeSelector"]["rack"], pod_of(objects, "coordinator")["nodeSelector"]) == (
        "a",
        {"pool": "cpu"},
    )
    assert [pod_of(objects, role)["containers"][0]["image"] for role in ("prefill", "decode")] == [
        "motor:1",
        "engine:9",
    ]
    assert '"nodePort": 30500' in json.dumps(objects)
    assert "31015" not in json.dumps(objects)
    policy = objects.roles()["decode"]["scalingPolicy"]["spec"]
    external = policy["metrics"][0]["external"]
    assert (policy["maxReplicas"], external["metric"]["name"]) == (4, "motor_decode_utilization")
    assert external["target"] == {"type": "Value", "value": "0.8"}
    assert (
        f"{objects.names('InferServiceSet')[0]}-0" in external["metric"]["selector"]["matchLabels"].values()
    )
    assert notes(document) == {}


def test_wrong_storage_and_scaling_are_all_named_at_once():
    storage = [{"type": "nfs", "path": "/a", "size": "1Gi"}, {"type": "pvc", "claim": "a"}, {"type": "s3"}]
    scaling = {"union": {}, "decod": {}, "prefill": {"min_replicas": 3}}
    found = problems(motor({"storage": storage[:2], "dshm_size": 64}, scaling_policy=scaling))
    assert found.keys() >= {
        *("motor_deploy_config.dshm_size", "motor_deploy_config.storage[1].claim"),
        *("motor_deploy_config.storage[0].server", "motor_deploy_config.storage[0].size"),
        *("scaling_policy.union.metric", "scaling_policy.decod", "scaling_policy.prefill.min_replicas"),
    }
    assert list(problems(motor({"storage": storage[2:]}))) == ["motor_deploy_config.storage[0].type"]


def test_a_key_that_has_no_effect_is_named():
    document = motor(
        {"scheduling_queue": "q", "tls_config": {}, "coordinator_infer_node_port": 30500},
        motor_engine_decode_config={"npu_chip_name": "x"},
        kv_cache_pool_config=RATIOS,
        kv_cache_store_config=RATIOS,
        pulumi_inference={
            "drainSeconds": 5,
            "services": {INFER_SERVICE: {"type": "ClusterIP"}},
            "roles": {"kv-store": {}},
        },
    )
    assert notes(document).keys() == {
        *("motor_deploy_config.scheduling_queue", "motor_deploy_config.coordinator_infer_node_port"),
        *("motor_engine_decode_config.npu_chip_name", "kv_cache_store_config"),
        "pulumi_inference.roles.kv-store",
    }


@pytest.mark.parametrize("text", ["", "{}"])
def test_an_empty_env_file_is_named(tmp_path, text):
    (tmp_path / "user_config.json").write_text(json.dumps(motor()))
    (tmp_path / "env.json").write_text(text)
    assert "is empty" in finding("no-effect", tmp_path / "user_config.json")[2]


def test_the_selector_and_the_tolerations_can_be_changed():
    def placed(role, **options):
        return pod_of(render(motor(pulumi_inference={"roles": {role: options}})), role)

    default = {"accelerator": "huawei-Ascend910"}
    assert placed("decode")["nodeSelector"] == placed("decode", nodeSelector={})["nodeSelector"] == default
    own = {"accelerator-type": "module-a3-16-super-pod"}
    assert placed("decode", nodeSelector=own)["nodeSelector"] == default | own
    assert "nodeSelector" not in placed("decode", nodeSelector={"accelerator": ""})
    patient = {"key": "node.kubernetes.io/unreachable", "operator": "Exists"}
    assert placed("controller", tolerations=[patient])["tolerations"][1:] == [patient]


FAULTS = SHARED / "faults" / "ascend"


@pytest.mark.skipif(not FAULTS.is_dir(), reason="the reported inputs are not beside the checkout")
@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("ascend-pipeline-two-pods.yaml", "nnodes"),
        ("hardware-ascend950.json", "huawei.com/npu: 8"),
        ("keys-ignored.json", "nodePort: 30502"),
        ("kv-pool-crashloop.json", "Unknown ROLE=kv_pool"),
        ("kv-store-dropped.json", "value: kv_store"),
        ("kv-store-refused.json", "value: kv_store"),
        ("node-selector-no-override.yaml", "accelerator-type: module-a3-16-super-pod"),
    ],
)
def test_the_reported_inputs(file, words, capsys):
    assert [cli.run([command, str(FAULTS / file)]) for command in ("check", "render")] == [0, 0]
    assert words in "".join(capsys.readouterr())
    assert plan(FAULTS / file).errors == []

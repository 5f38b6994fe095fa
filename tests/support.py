"""Short ways to write services and to look at what comes of them."""

from pathlib import Path

import pytest

from pulumi_inference import deploy, testing
from pulumi_inference.engines.vllm.engine import VLLM
from pulumi_inference.facts import workloads
from pulumi_inference.loading.inputs import Inputs, from_argument, load
from pulumi_inference.plan import make_plan
from pulumi_inference.reading.errors import InvalidInputError
from pulumi_inference.reading.merge import merge

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
needs_samples = pytest.mark.skipif(
    not (SHARED / "samples").is_dir(), reason="upstream's samples are not beside the checkout"
)

FIRED = set()
"""The checks that the running test asked for, and that gave a finding."""

ROUTER = {"route": {}, "scheduler": {}}
PROMETHEUS = {"prometheus": {"url": "http://prometheus:9090"}}
TWO_PODS = {"parallelism": {"data": 2, "dataLocal": 1}, "worker": {}}


def service(name="llm", annotations=None, metadata=None, **spec):
    return {
        "apiVersion": "serving.kserve.io/v1alpha2",
        "kind": "LLMInferenceService",
        "metadata": {
            "name": name,
            **({"annotations": annotations} if annotations else {}),
            **(metadata or {}),
        },
        "spec": {"model": {"uri": "hf://org/model"}, **spec},
    }


def pod(gpus=0, env=None, **main):
    if gpus:
        main = merge({"resources": {"limits": {"nvidia.com/gpu": gpus}}}, main)
    if env:
        main["env"] = [{"name": k, "value": v} for k, v in env.items()] if isinstance(env, dict) else env
    return {"containers": [{"name": "main", **main}]}


def group(gpus, **parallelism):
    return {"parallelism": parallelism, "template": pod(gpus), "worker": pod(gpus)}


def adapters(count):
    listed = [{"name": f"adapter-{index:02}", "uri": f"hf://org/adapter-{index}"} for index in range(count)]
    return {"uri": "hf://org/model", "lora": {"adapters": listed}}


def hpa(lowest=1, highest=5, **wva):
    return {"minReplicas": lowest, "maxReplicas": highest, "wva": {"hpa": {}, **wva}}


def keda(lowest=1, highest=5, **options):
    return {"minReplicas": lowest, "maxReplicas": highest, "wva": {"keda": options}}


def direct(lowest=1, highest=5, **options):
    return {"minReplicas": lowest, "maxReplicas": highest, "keda": options}


def motor(deploy_config=None, **sections):
    engine = {
        "engine_type": "vllm",
        "engine_config": {"served_model_name": "qwen", "tensor_parallel_size": 8},
    }
    config = {
        "motor_deploy_config": {
            "job_id": "npu",
            "image_name": "motor:1",
            "hardware_type": "800I_A2",
            "p_instances_num": 1,
            "d_instances_num": 2,
            "p_pod_npu_num": 8,
            "d_pod_npu_num": 8,
        },
        "motor_engine_prefill_config": engine,
        "motor_engine_decode_config": engine,
    }
    return merge(config, {"motor_deploy_config": deploy_config or {}, **sections})


HYBRID = motor(
    dict.fromkeys(("p_instances_num", "d_instances_num", "p_pod_npu_num", "d_pod_npu_num"))
    | {"hybrid_instances_num": 2, "single_hybrid_instance_pod_num": 1, "hybrid_pod_npu_num": 1},
    motor_engine_prefill_config=None,
    motor_engine_decode_config=None,
    motor_engine_union_config={"engine_type": "vllm", "engine_config": {"served_model_name": "qwen"}},
)


def plan(*items, settings=None, namespace="demo", adoptions=None, lock=None):
    written = [
        from_argument({"file": str(item)} if isinstance(item, Path) else item, "input") for item in items
    ]
    inputs = Inputs(written, from_argument(namespace, "namespace"), from_argument(settings, "settings"))
    return make_plan(load(inputs._replace(adoptions=adoptions or {}, lock=lock)))


class Objects(list):
    def all(self, kind):
        return [manifest for manifest in self if manifest["kind"] == kind]

    def one(self, kind, name=None):
        (only,) = [manifest for manifest in self.all(kind) if name in (None, manifest["metadata"]["name"])]
        return only

    def names(self, kind):
        return sorted(manifest["metadata"]["name"] for manifest in self.all(kind))

    def templates(self, name="llm-kserve"):
        (owner,) = [
            m for m in self.all("Deployment") + self.all("LeaderWorkerSet") if m["metadata"]["name"] == name
        ]
        return [template for template, _ in workloads.pod_templates(owner)]

    def pod(self, name="llm-kserve", index=0):
        return self.templates(name)[index]["spec"]

    def container(self, name="llm-kserve", container="main", index=0):
        pod_spec = self.pod(name, index)
        return named(pod_spec["containers"] + pod_spec.get("initContainers", []))[container]

    def flags(self, name="llm-kserve", index=0):
        return {
            key: " ".join(flag.values)
            for key, flag in VLLM.read(self.container(name, index=index)).line.flags.items()
        }

    def roles(self):
        return named(self.one("InferServiceSet")["spec"]["template"]["roles"])


def render(*items, **options):
    return Objects(
        child.manifest for rendered in plan(*items, **options).services for child in rendered.children
    )


def named(items, key="name"):
    return {item[key]: item for item in items}


def variables(container):
    return {
        variable["name"]: variable.get("value", variable.get("valueFrom"))
        for variable in container.get("env", ())
    }


def problems(*items, **options):
    """By field path."""
    with pytest.raises(InvalidInputError) as caught:
        plan(*items, **options)
    return {problem.path: problem.message for problem in caught.value.problems}


def findings(id, *items, **options):
    matching = [finding for finding in plan(*items, **options).findings if finding.id == id]
    if matching:
        FIRED.add(id)
    return matching


def finding(id, *items, **options):
    """The only one of its id, as severity, path and message."""
    (only,) = findings(id, *items, **options)
    return only.severity, only.problem.path, only.problem.message


def errors(*items, **options):
    return [str(error) for error in plan(*items, **options).errors]


def mocked(*items, settings=None, **options):
    return testing.run(lambda: deploy("app", items, namespace="demo", settings=settings), **options)

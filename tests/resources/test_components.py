import gc
import json

import pulumi
import pulumi_kubernetes as kubernetes
import pytest
import yaml

from pulumi_inference import InferServiceSet, LLMInferenceService, deploy, testing
from tests.support import (
    HYBRID,
    PROMETHEUS,
    ROUTER,
    TWO_PODS,
    direct,
    hpa,
    mocked,
    motor,
    named,
    pod,
    service,
    variables,
)

MODEL = {"uri": "hf://org/model"}
FULL = {"model": MODEL, "router": ROUTER, "prefill": {}, "scaling": direct(queueDepth=3), **TWO_PODS}


def annotations(resource):
    return resource.manifest["metadata"].get("annotations", {})


def main_of(result, name="llm-kserve"):
    return result.one("Deployment", name).manifest["spec"]["template"]["spec"]["containers"][0]


def test_spec_document_and_file_give_the_same(tmp_path):
    file = tmp_path / "llm.yaml"
    file.write_text(yaml.safe_dump(service(replicas=1)))
    ways = (
        {"spec": {"model": MODEL, "replicas": 2}},
        {"document": service(replicas=2)},
        {"file": file, "patch": {"spec": {"replicas": 2}}},
        {
            "spec": {"baseRefs": [{"name": "base"}]},
            "configs": [service("base", replicas=2) | {"kind": "LLMInferenceServiceConfig"}],
        },
    )
    first, *others = (testing.run(lambda way=way: LLMInferenceService("llm", **way)) for way in ways)
    assert first.one("Deployment").manifest["spec"]["replicas"] == 2
    assert [other.resources for other in others] == [first.resources] * 3


def test_pulumis_own_pod_arguments_are_taken():
    core = kubernetes.core.v1
    template = core.PodSpecArgs(containers=[core.ContainerArgs(name="main", image_pull_policy="Always")])
    result = testing.run(lambda: LLMInferenceService("llm", spec={"model": MODEL, "template": template}))
    assert main_of(result)["imagePullPolicy"] == "Always"


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (lambda: LLMInferenceService("llm"), "exactly one of spec, document, file"),
        (lambda: LLMInferenceService("llm", document=HYBRID), "goes with InferServiceSet"),
        (lambda: LLMInferenceService("llm", document=service(), configs=[service("two")]), "found 2"),
        (
            lambda: LLMInferenceService("llm", spec={"model": MODEL, "replicas": {1}}),
            "spec.replicas: must be plain data",
        ),
        (
            lambda: LLMInferenceService("llm", spec={"model": MODEL, "replcas": 1}),
            "spec.replcas: unknown key; did you mean 'replicas'",
        ),
        (
            lambda: LLMInferenceService(
                "llm", spec={"model": MODEL, "replicas": pulumi.Output.from_input(2)}
            ),
            "spec.replicas: is an Output or a secret, but its value decides",
        ),
    ],
)
def test_misuse_gets_a_message(program, message):
    with pytest.raises(pulumi.RunError, match=message):
        testing.run(program)


def test_one_failed_check_keeps_the_whole_stack_from_registering():
    def program():
        with pytest.raises(pulumi.RunError, match="accelerators-too-few on bad"):
            deploy("app", [service("good"), service("bad", parallelism={"tensor": 2}, template=pod(1))])

    assert testing.run(program).resources == []


def test_outputs():
    def program():
        llm = LLMInferenceService(
            "llm", spec={"model": MODEL, "router": ROUTER, "prefill": {}}, namespace="demo"
        )
        for name in ("endpoint", "url_path", "model_names", "child_names", "roles"):
            pulumi.export(name, getattr(llm, name))
        kubernetes.core.v1.ConfigMap("client", data={"url": llm.endpoint})

    result = testing.run(program)
    names = [f"{m['kind']}/{m['metadata']['name']}" for m in result.manifests if m["kind"] != "ConfigMap"]
    assert sorted(result.outputs.pop("child_names")) == sorted(names)
    assert result.outputs == {
        "endpoint": "http://llm-kserve-workload-svc.demo.svc.cluster.local:8000",
        "url_path": "/demo/llm",
        "model_names": ["llm", "publishers/demo/models/llm"],
        "roles": {"llm-kserve": "decode", "llm-kserve-prefill": "prefill"},
    }
    assert result.one("Deployment", "llm-kserve").urn in result.one("ConfigMap").depends_on


def with_outputs():
    source = kubernetes.core.v1.Namespace("source").id
    env = [
        {"name": "TOKEN", "value": pulumi.Output.secret("hunter2")},
        {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": source, "key": "key"}}},
    ]
    spec = FULL | {
        "model": {"uri": ["pvc://", source, "/llama"]},
        "prefill": {"template": pod(image=source, env=env)},
    }
    LLMInferenceService("llm", spec=spec, namespace=source, settings={"prometheus": {"url": source}})


def test_outputs_pass_through_with_their_dependency_and_secrecy():
    result = testing.run(with_outputs)
    prefill, main = result.one("Deployment", "llm-kserve-prefill"), main_of(result, "llm-kserve-prefill")
    assert main["image"] == "source"
    assert prefill.manifest["metadata"]["namespace"] == "source"
    assert variables(main)["TOKEN"] == testing.Secret("hunter2")
    assert variables(main)["KEY"]["secretKeyRef"]["name"] == "source"
    assert "publishers/source/models/llm" in main["command"]
    assert named(prefill.manifest["spec"]["template"]["spec"]["volumes"])["kserve-pvc-source"][
        "persistentVolumeClaim"
    ] == {"claimName": "source"}
    assert result.one("ScaledObject").manifest["spec"]["triggers"][0]["metadata"]["serverAddress"] == "source"
    assert result.one("Namespace").urn in prefill.depends_on
    assert "pending-value" not in str(result.manifests)
    assert result.reads == ["ServiceAccount/source/default"]


def test_the_first_preview_lists_every_child_while_values_are_unknown():
    preview = testing.run(with_outputs, preview=True)
    assert [resource.urn for resource in preview.resources] == [
        resource.urn for resource in testing.run(with_outputs).resources
    ]
    main = main_of(preview, "llm-kserve-prefill")
    assert main["image"] == testing.UNKNOWN
    assert "--port=8000" in main["command"]
    assert preview.reads == []


def test_options_reach_every_child_and_one_program_serves_two_clusters():
    def label(args):
        if "kind" in args.props:
            metadata = args.props["metadata"] | {
                "labels": args.props["metadata"].get("labels", {}) | {"team": "ml"}
            }
            return pulumi.ResourceTransformResult(args.props | {"metadata": metadata}, args.opts)
        return None

    def program():
        first = kubernetes.core.v1.Secret("first")
        for cluster in ("east", "west"):
            provider = kubernetes.Provider(cluster, context=cluster)
            opts = pulumi.ResourceOptions(
                provider=provider, protect=True, depends_on=[first], transforms=[label]
            )
            settings = PROMETHEUS | {"createNamespace": True}
            LLMInferenceService(
                cluster, spec=FULL, metadata={"name": "llm"}, namespace="demo", settings=settings, opts=opts
            )
            InferServiceSet(f"{cluster}-npu", user_config=HYBRID, opts=opts)

    result = testing.run(program)
    first, children = (
        result.one("Secret"),
        [resource for resource in result.objects if resource.name != "first"],
    )
    assert len(children) > 40
    for child in children:
        assert child.provider.endswith(f"::{child.name[:4]}")
        assert child.protect is True
        assert first.urn in child.depends_on
        assert child.manifest["metadata"]["labels"]["team"] == "ml"


UNTIL_OBSERVED = {"pulumi.com/waitFor": "jsonpath={.status.observedGeneration}"}


@pytest.mark.parametrize(
    ("spec", "wait", "ignored"),
    [
        ({"replicas": 2}, UNTIL_OBSERVED, []),
        ({}, UNTIL_OBSERVED, ["spec.replicas"]),
        ({"replicas": 2, **TWO_PODS}, UNTIL_OBSERVED, []),
        ({"scaling": hpa(), **TWO_PODS}, UNTIL_OBSERVED, ["spec.replicas"]),
        (
            {"annotations": {"pulumi-inference/wait": "false"}, "replicas": 1},
            {"pulumi.com/skipAwait": "true"},
            [],
        ),
    ],
)
def test_waits_and_the_owner_of_the_count(spec, wait, ignored):
    result = mocked(service(**spec))
    (workload,) = result.all("Deployment") + result.all("LeaderWorkerSet")
    assert {key: value for key, value in annotations(workload).items() if "ait" in key} == wait
    assert workload.ignore_changes == [*ignored, 'metadata.annotations["pulumi.com/patchFieldManager"]']
    assert annotations(result.one("Service")) == {"pulumi.com/skipAwait": "true"}


def test_the_timeout_follows_the_startup_probe_and_the_batches():
    spec = {
        "replicas": 6,
        "rolloutStrategy": {"maxUnavailable": 2},
        "template": pod(startupProbe={"failureThreshold": 180}),
    }
    timeouts = mocked(service(**spec, **TWO_PODS)).one("LeaderWorkerSet").timeouts
    assert timeouts["create"] == "3000s"
    assert timeouts["update"] == "9000s"


def test_the_router_waits_for_no_workload_and_for_no_standby():
    result = mocked(service(router={"route": {}, "scheduler": {"replicas": 3}}))
    picker = result.one("Deployment", "llm-kserve-router-scheduler")
    assert annotations(picker).items() >= UNTIL_OBSERVED.items()
    assert not any(
        result.one("Deployment", "llm-kserve").urn in resource.depends_on for resource in result.objects
    )


def test_a_groups_routes_wait_for_every_member():
    members = [
        service(
            name, model=MODEL | {"name": "m"}, router={"scheduler": {}, "route": {"group": "g", "weight": 1}}
        )
        for name in "ab"
    ]
    result = mocked(*members)
    assert len(result.all("HTTPRoute")) == 2
    for route in result.all("HTTPRoute"):
        assert {deployment.urn for deployment in result.all("Deployment")} <= set(route.depends_on)


def test_a_self_signed_key_is_random_secret_and_kept():
    first, second = (
        mocked(service(), settings={"tls": {"selfSigned": True}}).one("Secret") for _ in range(2)
    )
    assert first.manifest["data"].value["tls.key"] != second.manifest["data"].value["tls.key"]
    assert first.ignore_changes == ["data"]


def test_a_namespace_is_made_on_request_only_and_kept():
    assert mocked(service()).all("Namespace") == []
    result = mocked(service(), settings={"createNamespace": True})
    assert result.one("Namespace", "demo").retain_on_delete
    assert result.one("Namespace").urn in result.one("Deployment").depends_on


def picker_config_map(config):
    metadata = {"name": "picker", "namespace": "demo"}
    return {"kind": "ConfigMap", "metadata": metadata, "data": {"epp": json.dumps(config)}}


def referenced(config, **options):
    document = service(router={"scheduler": {"config": {"ref": {"name": "picker"}}}})
    return mocked(document, cluster=[picker_config_map(config)], **{"preview": True, **options})


def test_a_referenced_config_is_looked_up_used_and_checked():
    result = referenced({"plugins": [{"type": "token-producer"}]})
    assert "token-producer" in main_of(result, "llm-kserve-router-scheduler")["args"][-1]
    assert result.one("Deployment", "llm-tokenizer")
    assert not any("routing-unknown" in warning for warning in result.warnings)
    with pytest.raises(pulumi.RunError, match="'no-such-plugin' is not registered"):
        referenced({"plugins": [{"type": "no-such-plugin"}]})


@pytest.mark.parametrize(
    ("creates_namespace", "outcome"),
    [(False, "nothing was changed"), (True, "only namespaces may have changed")],
)
def test_a_check_that_fails_after_a_look_up_says_once_what_changed(caplog, creates_namespace, outcome):
    settings = {"createNamespace": creates_namespace}
    with pytest.raises(pulumi.RunError, match=f"checks failed, so {outcome}"):
        referenced({"plugins": [{"type": "no-such-plugin"}]}, preview=False, settings=settings)
    # asyncio logs an exception that nobody awaited when its future is collected.
    gc.collect()
    assert [record.getMessage() for record in caplog.records] == []


def test_a_changed_set_is_another_resource_and_never_a_replacement():
    old, new = (mocked(motor({"image_name": image})).one("InferServiceSet") for image in ("a", "b"))
    assert old.urn != new.urn
    assert (new.delete_before_replace, new.replace_on_changes) == (False, [])
    assert annotations(new).items() >= UNTIL_OBSERVED.items()


def test_outputs_in_motors_files_are_escaped_and_reach_the_boot_digest():
    def run(value):
        env = lambda: {"motor_common_env": {"TOKEN": pulumi.Output.from_input(value)}}  # noqa: E731
        return testing.run(lambda: InferServiceSet("npu", user_config=HYBRID, env=env()))

    first, second = run('a"$(b)'), run("other")
    assert 'export TOKEN="a\\"\\$(b)"' in first.one("ConfigMap").manifest["data"]["hooks.sh"]
    assert annotations(first.one("InferServiceSet")) != annotations(second.one("InferServiceSet"))


def test_a_service_cannot_take_the_logical_name_of_a_motor_set():
    with pytest.raises(
        pulumi.RunError, match=r"metadata\.name: is the name in Pulumi's state of the Motor set"
    ):
        mocked(service("motor", metadata={"namespace": "npu"}), motor())


def test_one_name_in_two_namespaces_that_are_outputs_gets_a_message():
    def program():
        namespaces = [pulumi.Output.from_input(name) for name in ("east", "west")]
        deploy("app", [service(metadata={"namespace": namespace}) for namespace in namespaces])

    with pytest.raises(pulumi.RunError, match="cannot tell their namespaces apart"):
        testing.run(program)


@pytest.mark.parametrize(
    ("value", "runs"), [("true ", False), (" True\n", False), ("false ", True), ("", True)]
)
def test_every_spelling_of_stop_that_is_valid_takes_effect(value, runs):
    result = mocked(service(annotations={"serving.kserve.io/stop": value}))
    assert bool(result.all("Deployment")) is runs


def test_child_names_has_the_children_that_a_look_up_adds():
    def program():
        spec = service(router={"scheduler": {"config": {"ref": {"name": "picker"}}}})["spec"]
        pulumi.export("names", LLMInferenceService("llm", spec=spec, namespace="demo").child_names)

    result = testing.run(program, cluster=[picker_config_map({"plugins": [{"type": "token-producer"}]})])
    assert "Deployment/llm-tokenizer" in result.outputs["names"]
    assert len(result.outputs["names"]) == len(result.objects)

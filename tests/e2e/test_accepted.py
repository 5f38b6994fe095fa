"""The real API server, with the real CRDs, takes all that we render under strict validation."""

import contextlib

import pytest

from pulumi_inference.cluster.client import ApiError
from pulumi_inference.facts import workloads
from tests import samples
from tests.support import (
    PROMETHEUS,
    ROUTER,
    SHARED,
    TWO_PODS,
    adapters,
    direct,
    group,
    hpa,
    keda,
    motor,
    needs_samples,
    pod,
    render,
    service,
)

needs_crds = pytest.mark.skipif(
    not (SHARED / "crds").is_dir(), reason="the real CRDs are not beside the checkout"
)


def ensure(kube, manifest):
    with contextlib.suppress(ApiError):
        kube.create({"apiVersion": "v1", **manifest})


def assert_accepted(kube, objects):
    assert objects
    for manifest in objects:
        if namespace := manifest["metadata"].get("namespace"):
            ensure(kube, {"kind": "Namespace", "metadata": {"name": namespace}})
        kube.create(manifest, dry_run=True)
        owners = [manifest] if manifest["kind"] in ("Deployment", "LeaderWorkerSet") else []
        owners += manifest["spec"]["template"]["roles"] if manifest["kind"] == "InferServiceSet" else []
        for template, _ in (counted for owner in owners for counted in workloads.pod_templates(owner)):
            account = template["spec"].get("serviceAccountName", "default")
            ensure(kube, {"kind": "Namespace", "metadata": {"name": f"{namespace}-pods"}})
            ensure(
                kube,
                {"kind": "ServiceAccount", "metadata": {"name": account, "namespace": f"{namespace}-pods"}},
            )
            metadata = template["metadata"] | {"name": "pod", "namespace": f"{namespace}-pods"}
            kube.create(
                {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]},
                dry_run=True,
            )


@needs_crds
@needs_samples
@pytest.mark.parametrize("sample", samples.valid_services(), ids=lambda file: file.stem)
def test_kserves_samples(kube, sample):
    assert_accepted(kube, render(*samples.with_configs(sample)))


@needs_crds
@needs_samples
@pytest.mark.parametrize("config", samples.motor_cases(), ids=lambda file: file.parent.name)
def test_motors_samples(kube, config):
    assert_accepted(
        kube, render({"file": str(config), "patch": {"motor_deploy_config": {"image_name": "motor:1"}}})
    )


WVA_CRD = {"wva": {"discovery": "crd"}}
KEDA_OPTIONS = {"pollingInterval": 5, "cooldownPeriod": 0, "initialCooldownPeriod": 9, "idleReplicaCount": 0}
KEDA_OPTIONS |= {"fallback": {"failureThreshold": 3, "replicas": 2, "behavior": "currentReplicasIfHigher"}}
BEHAVIOR = {"behavior": {"scaleDown": {"stabilizationWindowSeconds": 60}}}
AUTHENTICATED = {
    "url": "https://p",
    "authModes": "bearer",
    "triggerAuthName": "a",
    "triggerAuthKind": "TriggerAuthentication",
    "podMonitors": True,
}
TIERS = [{"emptyDir": {"size": "1Gi"}}, {"pvc": {"ref": {"name": "c", "path": "p"}}}]
TIERS.append(
    {"pvc": {"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}}
)


def with_plugins(*types, **more):
    return {"scheduler": {"config": {"inline": {"plugins": [{"type": kind} for kind in types]}}, **more}}


CASES = {
    "hpa": (service(scaling=hpa(hpa=BEHAVIOR), prefill={"scaling": hpa(), **TWO_PODS}, router=ROUTER), {}),
    "keda": (
        service(scaling=keda(**KEDA_OPTIONS, advanced={"horizontalPodAutoscalerConfig": BEHAVIOR})),
        {"prometheus": AUTHENTICATED},
    ),
    "variant with hpa": (service(scaling=hpa(), prefill={"scaling": hpa(), **TWO_PODS}), WVA_CRD),
    "variant with keda": (service(scaling=keda(), router=ROUTER), PROMETHEUS | WVA_CRD),
    "direct keda": (
        service(scaling=direct(queueDepth=2, kvCacheUsage=0.5, **KEDA_OPTIONS), router=ROUTER),
        {"prometheus": AUTHENTICATED, "tls": {"selfSigned": True}},
    ),
    "1 adapter": (service(model=adapters(1), router=ROUTER), {}),
    "30 adapters": (service(model=adapters(30), router=ROUTER, prefill={}), {}),
    "old pool": (service(router=ROUTER), {"poolGroup": "inference.networking.x-k8s.io"}),
    "odd model name": (service(model={"uri": "hf://o/m", "name": "Qwen 3/é#?%"}, router=ROUTER), {}),
    "model car": (
        service(
            model=adapters(2) | {"uri": "oci://r.example/m:1"},
            router=with_plugins("precise-prefix-cache-scorer"),
        ),
        {},
    ),
    "image volume": (
        service(model={"uri": "oci+native://r.example/m:1"}, router=with_plugins("token-producer")),
        {},
    ),
    "latency": (
        service(model={"uri": "s3://b/m"}, tracing={}, router=with_plugins("predicted-latency-producer")),
        {"storage": {"caBundleConfigMap": "ca"}},
    ),
    "offloading": (
        service(
            kvCacheOffloading={"cpu": "1Gi", "secondary": [{"fileSystem": tier} for tier in TIERS]},
            prefill={},
        ),
        {},
    ),
    "one-ofs": (
        service(
            template=pod(livenessProbe={"exec": {"command": ["true"]}})
            | {"volumes": [{"name": "home", "hostPath": {"path": "/h"}}]}
        ),
        {},
    ),
    "gang": (
        service(**group(8, tensor=16), rolloutStrategy={"maxSurge": "10%"}),
        {"gangScheduling": {"scheduler": "volcano", "queue": "q"}},
    ),
    "ascend": (
        service(
            ascend={"hardwareType": "350-Atlas-8", "image": "m:1"}, scaling=direct(queueDepth=2), prefill={}
        ),
        {},
    ),
    "motor": (
        motor(pulumi_inference={"roles": {"decode": {"scalingPolicy": {"spec": {"maxReplicas": 4}}}}}),
        {},
    ),
}


@needs_crds
@pytest.mark.parametrize("case", CASES)
def test_our_own_cases(kube, case):
    document, settings = CASES[case]
    assert_accepted(kube, render(document, settings=settings))


@needs_crds
def test_the_server_would_refuse_an_unknown_field_and_a_broken_cel_rule(kube):
    objects = render(service(router=ROUTER, scaling=hpa()), settings=WVA_CRD, namespace="default")
    route, variant = objects.one("HTTPRoute"), objects.one("VariantAutoscaling")
    route["spec"]["rules"][0]["matches"][0]["path"]["value"] = "/a//b"
    variant["spec"]["misspelt"] = 1
    for manifest, words in ((route, "must not contain '//'"), (variant, "unknown field")):
        with pytest.raises(ApiError, match=words):
            kube.create(manifest, dry_run=True)

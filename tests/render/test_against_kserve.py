"""Our children against those that KServe's controller made from the same samples.

Every field is compared. A difference passes only by a key of DIFFERENCES, and the manual must list each key.
"""

import copy
import json

import pytest
import yaml

from pulumi_inference.facts import workloads
from pulumi_inference.picker.config import flags_of
from pulumi_inference.reading.merge import MERGE_KEYS
from tests import samples
from tests.engines.vllm.stand_in import as_flags, kubelet_expand, start
from tests.support import ROOT, SHARED, errors, needs_samples, plan, problems, render

# What the API server and LeaderWorkerSet's webhook fill in, since the samples were read back.
SERVER_DEFAULTS = {
    "progressDeadlineSeconds": 600,
    "revisionHistoryLimit": 10,
    "dnsPolicy": "ClusterFirst",
    "restartPolicy": "Always",
    "schedulerName": "default-scheduler",
    "terminationMessagePath": "/dev/termination-log",
    "successThreshold": 1,
    "timeoutSeconds": 1,
    "periodSeconds": 10,
    "defaultMode": 420,
    "apiVersion": "v1",
    "internalTrafficPolicy": "Cluster",
    "sessionAffinity": "None",
    "group": "",
    "appProtocol": "http",
    "subGroupPolicyType": "LeaderWorker",
    "networkConfig": {"subdomainPolicy": "Shared"},
    "protocol": "TCP",
    "rollingUpdateConfiguration": {"maxSurge": 0, "maxUnavailable": 1, "partition": 0},
    "strategy": {"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}, "type": "RollingUpdate"},
    "allocationMode": "ExactCount",
    "count": 1,
    "imagePullPolicy": "IfNotPresent",
    "terminationMessagePolicy": "File",
}
ORDERED = ("env", "containers", "initContainers")
UNUSED_VOLUMES = ("tls-certs", "tokenizer-uds", "tokenizer-tmp", "tokenizer-cache")


def ends(path, *keys):
    return path[-len(keys) :] == keys


def is_picker(path):
    return "router-scheduler" in path[1]


DIFFERENCES = {
    "Selectors": lambda p, ours, theirs: (
        p[0] != "InferencePool" and ("selector" in p or p[-1].startswith("pulumi-inference/"))
    ),
    "Service links": lambda p, ours, theirs: ends(p, "enableServiceLinks") and ours is False,
    "Unused volumes": lambda p, ours, theirs: (
        ours is None and p[-2] in ("volumes", "volumeMounts") and theirs["name"] in UNUSED_VOLUMES
    ),
    "Unused tokenizer download": lambda p, ours, theirs: (
        ours is None
        and is_picker(p)
        and p[-1] in ("storage-initializer", "kserve-provision-location", "kserve-pvc-source")
    ),
    "Tokenizer folder": lambda p, ours, theirs: (
        is_picker(p) and "storage-initializer" in p and "/mnt/models" in f"{p[-1]}{ours}"
    ),
    "Unused rights": lambda p, ours, theirs: (
        ours is None and len(p) == 2 and p[0] in ("ServiceAccount", "Role", "RoleBinding")
    ),
    "Downloader image": lambda p, ours, theirs: (
        "storage-initializer" in p and p[-1] in ("image", "imagePullPolicy")
    ),
    "Sidecar image": lambda p, ours, theirs: (
        ends(p, "llm-d-routing-sidecar", "image") and ours.endswith(":v0.10.0")
    ),
    "Pool group": lambda p, ours, theirs: (
        p[-1] in ("group", "pool-group") and ours == "inference.networking.k8s.io"
    ),
    "Start rank": lambda p, ours, theirs: (
        ends(p, "data-parallel-start-rank") and (ours, theirs) == (None, "0")
    ),
    "KV connector": lambda p, ours, theirs: (
        p[-1] in ("kv-transfer-config", "VLLM_NIXL_SIDE_CHANNEL_HOST") and theirs is None
    ),
    "Startup probe": lambda p, ours, theirs: ends(p, "startupProbe", "failureThreshold") and ours > theirs,
    "Like pods": lambda p, ours, theirs: (
        (ends(p, "served-model-name") and ours.startswith(f"{theirs} publishers/"))
        or (ends(p, "terminationMessagePolicy") and theirs == "File")
        or (ends(p, "llm-d-routing-sidecar", "securityContext", "seccompProfile", "type") and theirs is None)
    ),
}


def differences(ours, theirs, path):
    if ours == theirs or (ours is None and theirs in ({}, [], SERVER_DEFAULTS.get(path[-1]))):
        return
    key = MERGE_KEYS.get(path[-1], "name")
    if isinstance(ours or theirs, list) and all(
        isinstance(item, dict) and key in item for item in (ours or []) + (theirs or [])
    ):
        ours, theirs = ({str(item[key]): item for item in items or ()} for items in (ours, theirs))
        if [name for name in ours if name in theirs] != [name for name in theirs if name in ours] and path[
            -1
        ] in ORDERED:
            yield (*path, "order"), list(ours), list(theirs)
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        ours, theirs = ({str(index): item for index, item in enumerate(items)} for items in (ours, theirs))
    elif path[-1] in ("annotations", "seccompProfile"):
        ours, theirs = ours or {}, theirs or {}
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for name in ours | theirs:
            yield from differences(ours.get(name), theirs.get(name), (*path, name))
    else:
        yield path, ours, theirs


def comparable(manifest, folder):
    """Commands become the flags that their programs receive."""
    manifest = copy.deepcopy(manifest)
    for index, (template, _) in enumerate(
        workloads.pod_templates(manifest) if manifest["kind"] in ("Deployment", "LeaderWorkerSet") else ()
    ):
        template["spec"].pop("serviceAccount", None)
        for container in template["spec"]["containers"] + template["spec"].get("initContainers", []):
            program = container.get("command", [""])
            if "pulumi-inference-launcher" in program:
                flags = as_flags(start(container, folder, index=index, POD_IP="")[0])
                flags = {name: value.replace("10.0.0.7", "127.0.0.1") for name, value in flags.items()}
            elif program[:2] == ["vllm", "serve"]:
                flags = as_flags([kubelet_expand(word, {}) for word in program])
            elif program[0] in ("/app/epp", "/app/pd-sidecar"):
                flags = flags_of(container)
                flags |= (
                    {"config-text": yaml.safe_load(flags["config-text"])} if "config-text" in flags else {}
                )
            else:
                continue
            if modules := flags.get("lora-modules"):
                flags["lora-modules"] = [json.loads(module) for module in modules.split()]
            container["command"] = flags
            container.pop("args", None)
    return manifest


def by_name(manifests, folder):
    skipped = ("ClusterRoleBinding", "Secret")  # The samples leave these out.
    return {
        (m["kind"], m["metadata"]["name"]): comparable(m, folder)
        for m in manifests
        if m["kind"] not in skipped
    }


@needs_samples
@pytest.mark.parametrize("expected", sorted(samples.CHILDREN.rglob("*.yaml")), ids=lambda file: file.stem)
def test_every_difference_from_kserve_is_deliberate(expected, tmp_path):
    sample = samples.KSERVE / expected.relative_to(samples.CHILDREN)
    ours = by_name(render(*samples.with_configs(sample)), tmp_path)
    theirs = by_name(samples.documents(expected), tmp_path)
    all_differences = [
        difference for key in ours | theirs for difference in differences(ours.get(key), theirs.get(key), key)
    ]
    assert all_differences, "our own selectors alone differ, so the comparison is broken"
    unlisted = [
        str(one) for one in all_differences if not any(excuse(*one) for excuse in DIFFERENCES.values())
    ]
    assert not unlisted, "\n".join(unlisted)


def test_the_manual_lists_each_difference():
    page = (ROOT / "docs" / "migrating.md").read_text()
    assert [key for key in DIFFERENCES if f"| {key} |" not in page] == []


@needs_samples
@pytest.mark.parametrize("sample", samples.valid_services(), ids=lambda file: file.stem)
def test_a_valid_sample_gets_no_error_but_for_a_probe_that_would_really_fail(sample):
    messages = errors(*samples.with_configs(sample))
    assert [error for error in messages if "[probe-scheme]" not in error] == []
    if messages:
        # With KServe's default settings too, the kubelet speaks TLS to a server that has no certificate.
        theirs = (samples.CHILDREN / sample.relative_to(samples.KSERVE)).read_text()
        assert "scheme: HTTPS" in theirs
        assert "--ssl-certfile" not in theirs
        assert errors(*samples.with_configs(sample), settings={"tls": {"selfSigned": True}}) == []


@needs_samples
def test_with_the_newest_defaults_only_samples_that_the_programs_refuse_get_an_error():
    refused = {
        (sample.parent.name, error.id, error.problem.message.partition(": ")[2][:39])
        for sample in samples.valid_services()
        for error in plan(*samples.with_configs(sample), settings={"defaults": 2}).errors
        if error.id != "probe-scheme"
    }
    assert refused == {
        ("e2e-gpt-oss", "engine-flags", "there is no flag --disable-log-requests"),
        # Its tokenizersPoolConfig has the key `hf`, which picker 0.9 no longer knows.
        ("e2e-gpt-oss", "picker-config", "in the plugin precise-prefix-cache-scor"),
    }


@needs_samples
def test_the_invalid_samples_get_their_cause():
    folder = SHARED / "samples" / "kserve"
    assert problems(folder / "kv-cache-offloading") == {
        "spec.workload": "unknown key; 'kvCacheOffloading' belongs one level up"
    }
    assert (
        "must be a mapping" in problems(folder / "latency-predictor")["spec.router.scheduler.config.inline"]
    )

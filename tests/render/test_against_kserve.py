"""Our children against those that KServe's controller made from the same samples.

Every field is compared. A difference passes only by a key of DIFFERENCES, and the manual must list each key.
"""

import copy
import json

import pytest
import yaml

from pulumi_inference.facts import workloads
from pulumi_inference.facts.images import DEFAULT_IMAGES
from pulumi_inference.picker.config import flags_of
from tests import samples
from tests.engines.vllm.stand_in import as_flags, kubelet_expand, start
from tests.render.comparison import assert_only_deliberate, ends, missing_from_manual
from tests.support import SHARED, errors, needs_samples, plan, problems, render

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
WRITES_EVENTS = {"apiGroups": [""], "resources": ["events"], "verbs": ["create", "patch"]}
REPLACED_PLUGINS = (
    *("disagg-headers-handler", "precise-prefix-cache-scorer"),
    *("token-producer", "precise-prefix-cache-producer", "prefix-cache-scorer"),
)
UNUSED_VOLUMES = ("tls-certs", "tokenizer-uds", "tokenizer-tmp", "tokenizer-cache")


def is_picker(path):
    return "router-scheduler" in path[1]


def unreplaced(plugins):
    return [plugin for plugin in plugins if plugin["type"] not in REPLACED_PLUGINS]


def exact_matches(prefix_matches):
    (match,) = prefix_matches
    return [{"path": {"type": "Exact", "value": match["path"]["value"] + end}} for end in ("", "/")]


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
    "Images": lambda p, ours, theirs: (
        (p[-1] == "image" and ours in DEFAULT_IMAGES.values() and theirs.startswith(ours.partition(":")[0]))
        or (ends(p, "annotations", "app.kubernetes.io/version") and DEFAULT_IMAGES["picker"].endswith(ours))
    ),
    "Sidecar's port flag": lambda p, ours, theirs: (
        (p[-1], ours, theirs) in (("model-server-port", "8001", None), ("vllm-port", None, "8001"))
    ),
    "Download buffers": lambda p, ours, theirs: (
        "storage-initializer" in p and p[-1].startswith(("HF_XET_", "HF_HUB_ENABLE_HF_TRANSFER"))
    ),
    "Spread": lambda p, ours, theirs: (
        theirs is None and (p[-2] == "topologySpreadConstraints" or p[-1] == "affinity")
    ),
    "Disruption budgets": lambda p, ours, theirs: p[0] == "PodDisruptionBudget" and theirs is None,
    "Progress deadline": lambda p, ours, theirs: ends(p, "progressDeadlineSeconds") and ours > theirs,
    "Probe timeout": lambda p, ours, theirs: (
        ends(p, "timeoutSeconds") and p[-2].endswith("Probe") and ours == 5 and theirs in (None, 1)
    ),
    "Engine's timeouts": lambda p, ours, theirs: (
        theirs is None
        and p[-1].endswith(("VLLM_ENGINE_READY_TIMEOUT_S", "distributed-timeout-seconds", "POD_UID"))
    ),
    "Engine's user": lambda p, ours, theirs: ends(p, "env", "USER") and theirs is None,
    "Engine's drain": lambda p, ours, theirs: (
        ends(p, "preStop", "exec", "command") and ours[2].startswith(f"sleep {theirs[1]};")
    ),
    "Picker's rollout": lambda p, ours, theirs: (
        is_picker(p) and ("strategy" in p or "readinessProbe" in p or ends(p, "startupProbe"))
    ),
    "Picker's drain": lambda p, ours, theirs: is_picker(p) and ends(p, "lifecycle") and ours is None,
    "Picker's traces": lambda p, ours, theirs: ends(p, "tracing") and (ours, theirs) == ("false", None),
    "Picker's events": lambda p, ours, theirs: (
        p[0] == "Role" and ends(p, "rules") and ours == [*theirs, WRITES_EVENTS]
    ),
    "Picker's plugins": lambda p, ours, theirs: (
        ends(p, "config-text", "plugins") and unreplaced(ours) == unreplaced(theirs)
    ),
    "Tokenizer server": lambda p, ours, theirs: (
        (p[1].endswith("-tokenizer") and theirs is None)
        or (ends(p, "containers", "tokenizer") and ours is None)
    ),
    "Failure mode": lambda p, ours, theirs: ends(p, "failureMode") and ours == "FailClose",
    "Exact paths": lambda p, ours, theirs: (
        p[0] == "HTTPRoute"
        and (
            (ends(p, "matches") and ours == exact_matches(theirs))
            or (ends(p, "urlRewrite", "path", "type") and ours == "ReplaceFullPath")
            or (p[-1] in ("replaceFullPath", "replacePrefixMatch") and (ours or theirs).startswith("/v1/"))
        )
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
    assert_only_deliberate(ours, theirs, DIFFERENCES, SERVER_DEFAULTS)


def test_the_manual_lists_each_difference():
    assert missing_from_manual(DIFFERENCES) == []


@needs_samples
@pytest.mark.parametrize("sample", samples.valid_services(), ids=lambda file: file.stem)
def test_a_samples_probe_gets_an_error_only_where_it_would_really_fail(sample):
    def probe_errors(**options):
        return [one for one in errors(*samples.with_configs(sample), **options) if "[probe-scheme]" in one]

    if probe_errors():
        # With KServe's default settings too, the kubelet speaks TLS to a server that has no certificate.
        theirs = (samples.CHILDREN / sample.relative_to(samples.KSERVE)).read_text()
        assert "scheme: HTTPS" in theirs
        assert "--ssl-certfile" not in theirs
        assert probe_errors(settings={"tls": {"selfSigned": True}}) == []


@needs_samples
def test_only_samples_that_the_programs_refuse_get_an_error():
    refused = {
        (sample.parent.name, error.id, error.problem.message.partition(": ")[2][:39])
        for sample in samples.valid_services()
        for error in plan(*samples.with_configs(sample)).errors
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

"""The generations that the setting `defaults` names, and all that differs between them.

An upgrade of this package restarts no working pod, so a better default belongs to a new generation.
Code asks `Generation.includes`, and never compares the number. The manual's list is made from `Change`.
"""

from enum import Enum
from typing import NamedTuple


class Change(Enum):
    """One difference: the first generation that has it, and its row in the manual."""

    NEWEST_IMAGES = (
        2,
        "The default images are KServe's newest: llm-d-cuda v0.9.0, picker and sidecar v0.10.0, and the "
        "latency predictors 0.9.0.",
    )
    PROGRESS_DEADLINE = (
        2,
        "A Deployment's progress deadline covers the download and the startup probe. Kubernetes' own is "
        "10 minutes.",
    )
    SMALL_DOWNLOAD_BUFFERS = (2, "The downloader's buffers fit its memory limit, at any model size.")
    ENGINE_USER = (
        2,
        "The engine has the variable `USER`, and an image that would run as root, such as "
        "`vllm/vllm-openai`, runs as user 2000.",
    )
    ENGINE_FOLLOWS_STARTUP_PROBE = (
        2,
        "vLLM's own limits on its start follow the startup probe, and a worker waits for its leader.",
    )
    PATIENT_PROBES = (
        2,
        "The engine's probes wait 5 seconds for an answer. With 1, a busy pod was taken out of its pool.",
    )
    ENGINE_DRAINS = (
        2,
        "A data-parallel pod, and each pod of a group, waits for its replica's requests before it stops.",
    )
    ROOM_BESIDE_OFFLOADED_CACHE = (
        2,
        "`/dev/shm` holds the offloaded KV cache on top of its usual size, and replicas that offload to one "
        "claim hash their blocks alike.",
    )
    RANK_PORTS = (
        2,
        "Where a pool has a port for each data-parallel rank, the sidecar listens on all of them, and the "
        "engine from port 8200 up.",
    )
    MODEL_SERVER_PORT_FLAG = (2, "A sidecar from 0.10 gets `--model-server-port` in place of `--vllm-port`.")
    PICKER_DRAINS = (
        2,
        "The picker's grace period is at least the engines', and it drains without `/bin/sleep`, which its "
        "image lacks. A picker older than 0.10 then needs Kubernetes 1.30.",
    )
    PICKER_ROLLS = (
        2,
        "A single picker is replaced only once its successor is ready, and its port for requests is open.",
    )
    PICKER_TRACES_ON_REQUEST = (2, "The picker sends traces only with `spec.tracing`.")
    PICKER_KEEPS_MATCH_LENGTH = (
        2,
        "`matchLengthWeight` and `matchLengthScaleTokens` of `prefix-cache-scorer` reach a picker from 0.10.",
    )
    PICKER_FOLLOWS_POOL_GROUP = (2, "A `--pool-group` of the user's gives way to the setting `poolGroup`.")
    PICKER_WRITES_EVENTS = (2, "The picker's Role lets it write events.")
    PREFILL_POOL_FAILS_CLOSED = (
        2,
        "While the picker of a prefill/decode service is down, the gateway refuses requests. Before, it "
        "gave whole requests to prefill pods too.",
    )
    HELD_REQUESTS_OUTLAST_LOADING = (
        2,
        "The picker holds a request for a sleeping service for as long as the model may take to load, and "
        "decode wakes before prefill.",
    )
    EXACT_POOL_PATHS = (
        2,
        "Paths below an endpoint, such as `/v1/responses/ID/cancel`, go to the workload Service, since the "
        "picker refuses them.",
    )
    WVA_BY_ANNOTATIONS = (
        2,
        "`wva.discovery` is `annotations`, since the variant autoscaler has no CRD from v0.9.",
    )
    DISRUPTION_BUDGETS = (
        2,
        "A workload that can have several replicas has a PodDisruptionBudget, so that drains take one "
        "replica at a time.",
    )
    REPLICAS_SPREAD = (2, "The replicas of a workload prefer different nodes and zones.")
    PICKERS_ARE_ALL_ACTIVE = (
        2,
        "Several pickers all take requests, and roll one at a time. Before, they elected a leader. A service "
        "with several replicas that cannot answer without its picker has two pickers.",
    )
    EVERY_POD_IS_MONITORED = (
        2,
        "`prometheus.podMonitors` covers every engine and picker. Before, it covered what an autoscaler "
        "reads.",
    )
    PROGRAM_WAITS = (
        2,
        "An update gives up early on a rollout that cannot succeed, and records a change before it waits.",
    )
    FIRST_CHANGE_PREVIEWS = (
        2,
        "The first change to a new workload can be previewed even where it removes a field.",
    )
    SETS_HAVE_REVISIONS = (
        2,
        "On Ascend, a change makes [a new set beside the old one](ascend.md#changes), behind Services of "
        "ours. Its pods are probed and drained, have current Motor's limits and mounts, and select no "
        "`accelerator-type` on A2 and A3.",
    )
    COMMAND_CHOOSES_ENGINE = (
        2,
        "A service whose own `command` starts SGLang gets its probes, labels and variables without "
        "`spec.runtime`.",
    )
    STORAGE_CONTAINERS = (
        2,
        "A `ClusterStorageContainer` among the files changes the downloader of `hf://` and `s3://` URIs too.",
    )
    NEW_ERRORS = (
        2,
        "The [checks](checks.md#all-checks) that generation 1 holds to warnings can give errors.",
    )

    def __init__(self, since: int, description: str) -> None:
        self.since = since
        self.description = description


class Generation(NamedTuple):
    """A set of defaults. It has the changes of all earlier generations too."""

    number: int

    def includes(self, change: Change) -> bool:
        return self.number >= change.since


FIRST = Generation(1)
NEWEST = Generation(max(change.since for change in Change))
NEWER_DEFAULTS_EXIST = (
    f"newer defaults exist. Set `defaults: {NEWEST.number}` in the settings to take them, which rolls "
    f"every pod, or `defaults: {FIRST.number}` to keep these"
)

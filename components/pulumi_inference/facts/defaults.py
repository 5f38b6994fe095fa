"""Default ports, paths, container names and times."""

from typing import Any

SERVING_PORT = 8000
PORT_BEHIND_SIDECAR = 8001
FIRST_RANK_PORT_BEHIND_SIDECAR = 8200
DATA_RPC_PORT = 5555
PICKER_PORTS = {"grpc": 9002, "grpc-health": 9003, "metrics": 9090, "zmq": 5557}

MODEL_PATH = "/mnt/models"
TOKENIZER_MODEL_PATH = "/mnt/models/base"
LORA_PATH = "/mnt/lora"
SHARED_MEMORY_PATH = "/dev/shm"
SHARED_MEMORY_VOLUME = "dshm"
# The volumes through which the model arrives, under KServe's names.
DOWNLOAD_VOLUME = "kserve-provision-location"
MODEL_CLAIM_VOLUME = "kserve-pvc-source"
MODEL_IMAGE_VOLUME = "mnt-models"
# https://github.com/kserve/kserve/blob/v0.20.0/python/storage-initializer.Dockerfile
DOWNLOADER_ENTRYPOINT = "/storage-initializer/scripts/initializer-entrypoint"
DOWNLOADER_USER = 1000
CACHE_CLAIM, CACHE_VOLUME, CACHE_PATH = "pulumi-inference-weights", "cached-weights", "/mnt/cache"
TLS_PATH = "/var/run/kserve/tls"
TLS_VOLUME = "tls-certs"
TOKENIZER_SOCKET = "/tmp/tokenizer/tokenizer-uds.socket"

MAIN = "main"
SIDECAR = "llm-d-routing-sidecar"
DOWNLOADER = "storage-initializer"
WAITER = "wait-for-weights"
MODELCAR = "modelcar"
MODELCAR_INIT = "modelcar-init"
TOKENIZER = "tokenizer"
TRAINING_SERVER = "training-server"
PREDICTION_SERVER = "prediction-server"

PRE_STOP_SECONDS = 15
GRACE_SECONDS = 60
# A startup probe begins only after the image has been pulled and the weights downloaded.
PULL_SECONDS = 1200
DOWNLOAD_SECONDS = 6 * 3600
"""How long an update waits for the Job that fills the cache."""
STARTUP_SECONDS = 600
STARTUP_SECONDS_PER_GIB = 6
# Go cannot parse a duration of centuries.
_LONGEST_START_SECONDS = 10**8


def kv_tier_path(index: int) -> str:
    """Returns where a secondary tier of the offloaded KV cache is mounted."""
    return f"/mnt/kv-cache-{index}"


def probe_seconds(probe: dict[str, int]) -> int:
    """Returns how long a probe that never passes lets a container run."""
    period, failures = probe.get("periodSeconds", 10), probe.get("failureThreshold", 3)
    return probe.get("initialDelaySeconds", 0) + period * failures


def start_seconds(container: dict[str, Any]) -> int:
    """How long a new pod may take to become ready: image, download and startup probe."""
    return min(PULL_SECONDS + probe_seconds(container.get("startupProbe", {})), _LONGEST_START_SECONDS)

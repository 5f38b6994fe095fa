"""Upstream's samples, where they lie beside the checkout."""

import yaml

from tests.support import SHARED

KSERVE = SHARED / "samples" / "kserve"
CHILDREN = SHARED / "samples" / "kserve-children"
MOTOR = SHARED / "samples" / "mindie"
INVALID = ("kv-cache-offloading", "latency-predictor")


def documents(file):
    return [document for document in yaml.load_all(file.read_text(), yaml.CSafeLoader) if document]


def valid_services():
    files = sorted(KSERVE.rglob("*.yaml"))
    return [
        file
        for file in files
        if file.parent.name not in INVALID and not file.name.startswith("llmisvc_config")
    ]


def with_configs(file):
    return [file, *sorted(file.parent.glob("llmisvc_config*"))]


def motor_cases():
    return [file for file in sorted(MOTOR.glob("*/user_config.json")) if "sglang" not in file.parent.name]

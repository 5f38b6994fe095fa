"""`new` and `lock` as a user runs them, with the real `huggingface_hub` and a stand-in for the hub."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from pulumi_inference.facts.quantities import GIB
from pulumi_inference.sizing.hub.files import ignore_patterns, loaded_bytes
from tests.sizing.hub.server import TOKEN, hub
from tests.support import ROOT, adapters, pod, service

QWEN = json.loads((ROOT / "stacks" / "models" / "qwen3-32b.json").read_text())
FILES = {"model-1.safetensors": 31 * GIB, "model-2.safetensors": 30 * GIB, "original/model.pth": 61 * GIB}


class User:
    def __init__(self, folder, endpoint, models):
        self.folder, self.endpoint, self.models = folder, endpoint, models
        self.lock_file = folder / "stacks" / "prod.lock.yaml"
        self.lock_file.parent.mkdir()

    def run(self, *arguments, **variables):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "HF_ENDPOINT": self.endpoint}
        command = [Path(sys.executable).with_name("pulumi-inference"), *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=environment | variables, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        return done

    def write_stack(self, *services):
        settings = {"cluster": {"acceleratorMemory": "48Gi"}}
        config = {"inference:settings": settings, "inference:services": services}
        (self.folder / "stacks" / "Pulumi.prod.yaml").write_text(json.dumps({"config": config}))

    def lock(self, *options):
        done = self.run("lock", "--stack", "prod", *options)
        assert done.returncode == 0, done.stderr
        return yaml.safe_load(self.lock_file.read_text())["models"]


@pytest.fixture
def user(tmp_path):
    model = {"commit": "a" * 40, "config": QWEN, "files": FILES}
    adapter = {"commit": "b" * 40, "files": {"adapter_model.safetensors": 1000}}
    models = {"org/model": model, "org/gated": model | {"gated": "manual"}, "org/adapter-0": adapter}
    with hub(models) as endpoint:
        yield User(tmp_path, endpoint, models)


def test_a_new_gated_model_gets_its_secret_and_passes_the_checks_once_it_is_locked(user):
    document = yaml.safe_load(
        user.run("new", "hf://org/gated", "--accelerator", "L40S", HF_TOKEN=TOKEN).stdout
    )
    assert document["metadata"]["annotations"] == {"serving.kserve.io/storageSecretName": "hf-token"}
    assert document["spec"]["template"]["initContainers"][0]["env"][0]["value"] == "original/*"
    user.write_stack(document)
    assert user.run("lock", "--stack", "prod", HF_TOKEN=TOKEN).returncode == 0
    checked = user.run("check", "--stack", "prod", "--strict")
    assert (checked.returncode, "configFile" in checked.stdout) == (0, False)


def test_each_model_that_the_hub_cannot_tell_of_is_named_and_nothing_is_written(user):
    uris = ("hf://org/gated", "hf://org/missing", "hf://org/model:v9", "hf://model")
    user.write_stack(*(service(f"m{index}", model={"uri": uri}) for index, uri in enumerate(uris)))
    done = user.run("lock", "--stack", "prod")
    reasons = ("is gated", "is not on the hub", "has no revision 'v9'", "is not of the form")
    assert all(reason in line for reason, line in zip(reasons, done.stderr.splitlines(), strict=True))
    assert (done.returncode, user.lock_file.exists()) == (2, False)


def test_without_a_network_new_points_to_config(user):
    with socket.socket() as never_listens:
        never_listens.bind(("127.0.0.1", 0))
        user.endpoint = f"http://127.0.0.1:{never_listens.getsockname()[1]}"
        done = user.run("new", "hf://org/model", "--accelerator", "H100")
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot be reached" in done.stderr
    assert "--config" in done.stderr


def test_lock_keeps_a_revision_until_it_is_asked_to_move_and_check_stays_offline(user):
    user.write_stack(service(model=adapters(1), template=pod(1)))
    first = user.lock()
    assert first["hf://org/model"]["weightBytes"] == 61 * GIB
    assert first["hf://org/adapter-0"]["revision"] == "b" * 40
    user.models["org/model"]["commit"] = "c" * 40
    assert user.lock() == first
    assert user.lock("--update")["hf://org/model"]["revision"] == "c" * 40
    user.models.clear()
    assert "error: [model-memory]" in user.run("check", "--stack", "prod").stdout


@pytest.mark.parametrize(
    ("files", "config", "loaded", "left_out"),
    [
        ({"model.safetensors": 100, "consolidated.safetensors": 100}, {}, 100, ["consolidated*"]),
        (
            {"model.safetensors": 100, "pytorch_model.bin": 100, "onnx/m.onnx": 50},
            {},
            100,
            ["*.bin", "onnx/*"],
        ),
        ({"pytorch_model.bin": 100, "optimizer.bin": 200}, {"torch_dtype": "float32"}, 50, []),
        ({"model.gguf": 100}, {}, 0, []),
    ],
)
def test_only_one_copy_of_the_weights_counts(files, config, loaded, left_out):
    assert (loaded_bytes(files, config), ignore_patterns(files)) == (loaded, left_out)

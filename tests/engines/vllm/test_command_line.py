import pytest

from pulumi_inference.engines.vllm import launcher
from pulumi_inference.engines.vllm.engine import VLLM

TENSOR = "tensor-parallel-size"
LAUNCHED = launcher.command([f"--{TENSOR}=2"])


def extra(value):
    return [{"name": "VLLM_ADDITIONAL_ARGS", "value": value}]


@pytest.mark.parametrize(
    "container",
    [
        {"command": LAUNCHED, "args": ["--tensor_parallel_size", "4"]},
        {"command": LAUNCHED, "env": extra("-tp 4")},
        {"command": LAUNCHED, "env": extra("-tp 8"), "args": ["--tensor-parallel-size=4"]},
        {"command": LAUNCHED, "env": [{"name": "TP", "value": "4"}, *extra("-tp ${TP:-1}")]},
        {"command": ["vllm", "serve", "/m"], "args": ["-tp", "$(TP)"], "env": [{"name": "TP", "value": "4"}]},
        {"command": ["python3", "-m", "vllm.entrypoints.openai.api_server", "--tensor-parallel-size=4"]},
        {
            "command": ["/bin/sh", "-c"],
            "args": ["echo -tp 9 # it's a comment\nexec vllm serve /m \\\n $VLLM_ADDITIONAL_ARGS"],
            "env": extra("-tp 4"),
        },
        {"command": ["bash", "-ec", 'ulimit -l unlimited && vllm serve /m "$@"', "--"], "args": ["-tp", "4"]},
    ],
)
def test_a_flag_is_found_wherever_it_was_written(container):
    line = VLLM.read(container).line
    assert line.number(TENSOR) == 4
    assert line.starts_engine
    assert line.is_complete


@pytest.mark.parametrize(
    "container",
    [
        {"command": LAUNCHED, "env": [{"name": "VLLM_ADDITIONAL_ARGS", "valueFrom": {}}]},
        {"command": LAUNCHED, "envFrom": [{"configMapRef": {"name": "flags"}}]},
        {"command": LAUNCHED, "args": ["$MORE"]},
        {"command": LAUNCHED, "args": ["--config=/etc/vllm.yaml"]},
        {"command": ["sh", "-c", "if true; then vllm serve a; else vllm serve b -tp 2; fi"]},
    ],
)
def test_flags_that_only_the_pod_knows_leave_the_line_incomplete(container):
    assert not VLLM.read(container).line.is_complete


def test_a_size_from_the_pod_is_no_number():
    assert VLLM.read({"command": LAUNCHED, "args": ['-tp "$GPUS"']}).line.number(TENSOR) is None

"""The check picker-flags."""

import pytest

from tests.picker.support import with_picker
from tests.support import finding, findings


@pytest.mark.parametrize(
    ("tag", "args", "words"),
    [
        ("v0.9.0", ["--grpcPort", "9002"], "'--grpcPort' is unknown; did you mean '--grpc-port'?"),
        ("v0.9.0", ["--drain-timeout=30s"], "--drain-timeout exists only in picker 0.10"),
        ("v0.10.0", ["--model-server-metrics-port=8000"], "exists only in picker 0.7, 0.8, 0.9"),
        ("v0.9.0", ["-grpc-port", "9002"], "-grpc-port needs two dashes"),
        ("v0.9.0", ["--grpc-port 9002"], "is one word"),
        ("v0.9.0", ["--grpc-port=high"], "--grpc-port must be a whole number, not 'high'"),
        ("v0.9.0", ["-v=debug"], "--v must be a whole number"),
        ("v0.9.0", ["--tracing=no"], "--tracing must be true or false"),
        ("v0.9.0", ["--refresh-metrics-interval", "50"], "must be a duration"),
        ("v0.9.0", ["--grpc-max-recv-msg-size=4 megabytes"], "must be a size"),
        ("v0.9.0", ["--zap-log-level=warn"], "must be debug, info, error, panic or a number"),
        ("v0.7.1", ["--zap-encoder=text"], "'text' is not one of json, console"),
        ("v0.7.1", ["--model-server-metrics-scheme=HTTP"], "'HTTP' is not one of http, https"),
        ("v0.9.0", ["--endpoint-selector=app=llm"], "--pool-name and --endpoint-selector exclude each other"),
        ("v0.10.0", ["--metrics-client-ca-file=/ca.pem"], "needs --metrics-cert-dir"),
    ],
)
def test_a_fault_is_an_error(tag, args, words):
    severity, path, message = finding("picker-flags", with_picker(tag=tag, args=args))
    assert severity == "error"
    assert path == "spec.router.scheduler.template.containers[0].args"
    assert words in message


@pytest.mark.parametrize(
    "args",
    [
        ["--grpc-port", "9002", "--tracing", "--secure-serving=False"],
        ["-v", "4", "-v4", "-v=4", "--v=0x4"],
        ["--refresh-metrics-interval=1m0.5s", "--grpc-max-recv-msg-size=4MiB"],
        ["--zap-log-level=3", "--zap-encoder=Console"],
        ["--metrics-port=$(METRICS_PORT)"],
        ["--drain-timeout=30s"],
        ["--model-server-metrics-path=/stats"],  # It moves into the config.
    ],
)
def test_valid_flags_are_silent(args):
    assert findings("picker-flags", with_picker(tag="v0.10.0", args=args)) == []


def test_a_separate_false_leaves_the_flag_on():
    service = with_picker(args=["--secure-serving", "false"])
    severity, _, message = finding("picker-flags", service)
    assert severity == "warning"
    assert "Write --secure-serving=false" in message


def test_a_command_of_ones_own_needs_the_pool():
    _, path, message = finding("picker-flags", with_picker(command=["/app/epp"]))
    assert path.endswith(".command")
    assert "--pool-name is missing" in message


def test_the_words_of_another_program_are_not_judged():
    assert findings("picker-flags", with_picker(command=["sh", "-c", "exec /app/epp"])) == []

"""`preview` and `up`, with a stand-in for Pulumi's CLI. tests/e2e/test_library.py runs the real one."""

import io
import os
import signal
import subprocess
import sys

import psutil
import pytest

from pulumi_inference.automation.guardian import is_alive
from tests.support import pod, service
from tools.watching import wait_for

BOTH = ("--stack=a", "--stack=b")


def write_stack(folder, name, document, **keys):
    config = {
        "kubernetes:context": "one",
        "inference:services": [document],
    }
    folder.write(f"stacks/Pulumi.{name}.yaml", {"config": config, **keys})


@pytest.fixture(autouse=True)
def two_stacks(folder):
    for name in "ab":
        write_stack(folder, name, service(name, template=pod(1)))


def creating(stack, *names, data="1"):
    steps = [
        {
            "op": "create",
            "urn": f"urn:pulumi:{stack}::acme::kubernetes:core/v1:ConfigMap::{name}",
            "newState": {"custom": True, "inputs": {"data": {"key": data}}},
        }
        for name in names
    ]
    return {f"preview {stack}": {"stdout": {"steps": steps, "changeSummary": {"create": len(steps)}}}}


def at_a_terminal(monkeypatch, typed):
    terminal = io.StringIO(typed)
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)


def test_one_report_holds_a_stack_that_did_not_run_and_no_stale_plan_is_left(folder):
    folder.answer({"preview b": {"status": 255, "stderr": "error: no stack named 'b' found"}})
    plan = folder.write("plan.txt", "from an earlier run")
    status, report, _ = folder.run("preview", *BOTH, "--save-plan=plan.txt", "--output-dir=out")
    first, second = report.split("\n## ")
    assert (status, first) == (1, "## Impact on `a`\n\nNo changes.\n")
    assert "no stack named 'b' found" in second
    assert plan.read_text() == ""
    assert sorted(file.name for file in (folder.path / "out").iterdir()) == [
        "preview.a.json",
        "preview.b.json",
    ]


def test_the_stacks_share_the_reports_size(folder):
    names = [f"{'long' * 20}-{index}" for index in range(15)]
    folder.answer(creating("a", *names) | creating("b", *names))
    assert (
        len(folder.run("preview", *BOTH)[1])
        > 2000
        >= len(folder.run("preview", *BOTH, "--max-bytes=2000")[1])
    )


def test_a_clash_between_stacks_is_in_the_report_and_stops_the_update(folder):
    write_stack(folder, "b", service("a", template=pod(1)))
    status, report, _ = folder.run("preview", *BOTH)
    assert (status, "name-clash" in report) == (1, True)
    assert folder.run("up", *BOTH, "--yes")[0] == 1
    assert folder.calls("up") == []


@pytest.mark.parametrize("command", [["preview"], ["up", "--yes"]])
def test_bad_input_in_any_stack_is_listed_before_pulumi_runs(folder, command):
    write_stack(folder, "b", service(replcas=1))
    status, _, errors = folder.run(*command, *BOTH, "--stack=missing")
    assert (status, folder.calls()) == (2, [])
    assert "replcas" in errors
    assert "Pulumi.missing.yaml" in errors


@pytest.mark.parametrize("command", [["preview"], ["up", "--yes"]])
def test_a_missing_cli_is_named(folder, monkeypatch, command):
    monkeypatch.setenv("PATH", str(folder.path))
    status, _, errors = folder.run(*command, "--stack=a")
    assert (status, errors[:48]) == (2, "error: pulumi: cannot be run: it is not on PATH.")


def test_a_failed_stack_does_not_stop_the_others_and_nothing_is_decrypted_or_selected(folder):
    outputs = {
        "services": {"llm/b": {"url": "http://gateway/b", "modelNames": ["it's"]}, "llm/c": "[secret]"}
    }
    folder.answer({"up a": {"status": 255, "stderr": "error: locked"}, "stack output": {"stdout": outputs}})
    status, output, errors = folder.run("up", *BOTH, "--yes")
    assert status == 1
    assert "a: FAILED" in output
    assert "b: updated\ncurl http://gateway/b/v1/chat/completions" in output
    assert errors.count("a | error: locked") == 1
    assert all("--refresh " in call for call in folder.calls("up"))
    assert [call for call in folder.calls() if "--show-secrets" in call or "select" in call] == []


@pytest.mark.parametrize(("typed", "status", "updates"), [("yes\n", 0, 2), ("no\n", 1, 0), ("", 1, 0)])
def test_without_yes_it_shows_the_report_and_asks_once(folder, monkeypatch, typed, status, updates):
    assert folder.run("up", *BOTH)[0] == 2
    at_a_terminal(monkeypatch, typed)
    actual, output, errors = folder.run("up", *BOTH)
    assert (actual, len(folder.calls("up")), errors.count("Type yes")) == (status, updates, 1)
    assert output.startswith("## Impact on `a`")


def test_a_passphrase_is_asked_for_at_a_terminal_unless_it_is_set(folder, monkeypatch):
    write_stack(folder, "a", service(), encryptionsalt="v1:salt")
    prompts = []
    monkeypatch.setattr("getpass.getpass", lambda prompt: prompts.append(prompt) or "typed")
    monkeypatch.delenv("PULUMI_CONFIG_PASSPHRASE", raising=False)
    at_a_terminal(monkeypatch, "")
    folder.run("preview", *BOTH)
    monkeypatch.setenv("PULUMI_CONFIG_PASSPHRASE", "")
    folder.run("preview", *BOTH)
    assert prompts == ["Passphrase of the stack a: "]


@pytest.mark.parametrize(
    ("now", "objection"),
    [
        (creating("a", "x", "y"), None),
        (creating("a"), None),
        (creating("a", "x", "y", "z"), "not reviewed: urn:pulumi:a::acme::kubernetes:core/v1:ConfigMap::z"),
        (creating("a", "x"), "no longer planned: urn:pulumi:a::acme::kubernetes:core/v1:ConfigMap::y"),
        (creating("a", "x", "y", data="2"), "not reviewed"),
        ({"preview a": {"status": 255}}, "the preview has failed"),
    ],
)
def test_an_update_goes_ahead_only_with_the_reviewed_changes(folder, now, objection):
    folder.answer(creating("a", "x", "y") | creating("b", "w"))
    assert folder.run("preview", *BOTH, "--save-plan=plan.txt")[0] == 0
    folder.answer(creating("b", "w") | now)
    status, _, errors = folder.run("up", *BOTH, "--yes", "--reviewed-plan=plan.txt")
    assert (status, len(folder.calls("up"))) == ((1, 0) if objection else (0, 2))
    assert (objection or "") in errors


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [
        (os.killpg, signal.SIGINT, 130),
        (os.kill, signal.SIGINT, 130),
        (os.kill, signal.SIGTERM, -signal.SIGTERM),
        (os.killpg, signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_each_pulumi_gets_one_interrupt_saves_its_state_and_leaves_no_process(folder, send, number, status):
    folder.answer({"up": {"hangs": True}})
    # A shell starts a background job, as this test may be, with SIGINT ignored.
    program = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    program += "from pulumi_inference.cli import main; main()"
    command = [sys.executable, "-c", program, "up", *BOTH, "--yes"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            wait_for("both updates", lambda: len(folder.calls("working")) == 2)
            started = psutil.Process(process.pid).children(recursive=True)
        finally:
            send(process.pid, number)
        errors = process.communicate(timeout=30)[1]
    wait_for("all processes to end", lambda: not any(map(is_alive, started)), 10)
    assert (process.returncode, "Traceback" in errors) == (status, False)
    assert folder.calls("saved") == ["saved after 1 interrupt"] * 2

"""Runs our boot scripts, as a pod would, against a stand-in for Motor's deployer folder."""

import os
import socket
import subprocess

import pytest

from pulumi_inference.ascend.motor import HOOKS
from tests.support import merge, motor, render, variables

# Like Motor's own: they find each other in their own folder, and call hooks that they do not define.
STAND_INS = {
    "startup/boot.sh": 'here=$(dirname "$BASH_SOURCE")\nsource "$here/common.sh"\nsource "$here/role.sh"\n',
    "startup/common.sh": "set_common_env\n",
    "startup/tool.py": "",
    "startup/roles/role.sh": 'set_${ROLE}_env\ntest -f "$CONFIGMAP_PATH/tool.py" || exit 3\n'
    'export LINKED=$(readlink "$CONFIGMAP_PATH/user_config.json")\nenv -0\n',
    "probe/probe.sh": 'cat "$CONFIGMAP_PATH/probe.py"; echo " $1"\n',
    "probe/probe.py": "probed",
}
HOSTILE = {
    "SUBSTITUTION": "$(touch hacked) `touch hacked` $((1+1)) ${X:=y} $1 $$",
    "QUOTES": "a\"; touch hacked; \" 'b' \\",
    "LINES": "one\n}\ntouch hacked\n",
}


def mount(tmp_path, env, own_folder=False, files=STAND_INS, config=None):
    deployer, mounted = tmp_path / "Motor's deployer", tmp_path / "configmap"
    for name, text in files.items():
        (deployer / name).parent.mkdir(parents=True, exist_ok=True)
        (deployer / name).write_text(text)
    options = {"scriptsFolder" if own_folder else "scriptsInImage": str(deployer)}
    objects = render({"document": merge(motor(pulumi_inference=options), config or {}), "env": env})
    mounted.mkdir()
    for name, text in objects.one("ConfigMap")["data"].items():
        (mounted / name).write_text(text)
        (mounted / name).chmod(0o550)
    if own_folder:
        deployer.rename(tmp_path / "gone")
    return objects, mounted


def run(objects, mounted, role, command=lambda container: container["command"]):
    container = objects.roles()[role]["spec"]["template"]["spec"]["containers"][0]
    env = {
        name: value if isinstance(value, str) else "10.0.0.9" for name, value in variables(container).items()
    }
    env |= {"CONFIGMAP_PATH": str(mounted), "PATH": os.defpath, "TMPDIR": str(mounted.parent)}
    words = [word.replace("/mnt/configmap", str(mounted)) for word in command(container)]
    return subprocess.run(words, env=env, cwd=mounted.parent, capture_output=True, text=True)


def seen(done):
    assert done.returncode == 0
    assert done.stderr == ""
    return dict(line.split("=", 1) for line in done.stdout.split("\0")[:-1])


@pytest.mark.parametrize("own_folder", [False, True])
def test_every_role_boots_with_its_own_section(tmp_path, own_folder):
    env = {section: {"SECTION": hook, "ADDRESS": "$POD_IP:${ROLE}"} for section, hook in HOOKS.items()}
    env["motor_common_env"] |= {"COMMON": False}
    objects, mounted = mount(tmp_path, env, own_folder)
    for role in objects.roles():
        shell, word = seen(run(objects, mounted, role)), role.replace("-", "_")
        assert shell["SECTION"] == f"set_{word}_env"
        assert shell["ADDRESS"] == f"10.0.0.9:{word}"
        assert shell["COMMON"] == "False"
        assert shell["MODEL_NAME"] == "qwen"
        assert shell["ENGINE_TYPE"] == "vllm"
        assert shell["LINKED"] == str(mounted / "user_config.json")
    assert (
        run(objects, mounted, "controller", lambda c: c["readinessProbe"]["exec"]["command"]).stdout
        == "probed readiness\n"
    )
    assert (
        run(objects, mounted, "decode", lambda c: c["lifecycle"]["preStop"]["exec"]["command"]).returncode
        == 0
    )


def test_hostile_values_stay_text(tmp_path):
    objects, mounted = mount(tmp_path, {"motor_engine_prefill_env": HOSTILE})
    assert HOSTILE.items() <= seen(run(objects, mounted, "prefill")).items()
    assert not (tmp_path / "hacked").exists()


def test_hooks_that_motors_deployer_left_in_a_folder_do_not_win(tmp_path):
    used = STAND_INS | {
        "startup/common.sh": 'function set_common_env() {\n    export OLD="1"\n}\nset_common_env\n'
    }
    objects, mounted = mount(tmp_path, {}, own_folder=True, files=used)
    assert "OLD" not in seen(run(objects, mounted, "decode"))


def test_an_image_without_the_scripts_says_so(tmp_path):
    done = run(*mount(tmp_path, {}, files={}), "decode")
    assert done.returncode == 1
    assert "Set scriptsInImage or scriptsFolder" in done.stderr


def with_revisions(**options):
    return {"pulumi_inference": {"rolloutStrategy": "BlueGreen", **options}}


def pre_stop(container):
    return container["lifecycle"]["preStop"]["exec"]["command"]


@pytest.mark.parametrize("own_folder", [False, True])
@pytest.mark.parametrize(
    ("script", "role", "outcome"),
    [
        ("node_manager", "decode", (7, "readiness decode")),
        ("node_manager", "encode", (7, "readiness prefill")),
        ("older", "decode", (0, "")),
    ],
)
def test_an_engine_is_probed_where_the_image_can(tmp_path, own_folder, script, role, outcome):
    files = STAND_INS | {"probe/probe.py": script, "probe/probe.sh": 'echo -n "$@"; exit 7'}
    objects, mounted = mount(tmp_path, {}, own_folder, files, with_revisions())
    done = run(objects, mounted, role, lambda container: container["readinessProbe"]["exec"]["command"])
    assert (done.returncode, done.stdout) == outcome


def test_an_engine_hands_its_time_to_motors_own_drain(tmp_path):
    files = STAND_INS | {"prestop/prestop.sh": 'echo -n "$@"'}
    objects, mounted = mount(tmp_path, {}, files=files, config=with_revisions(drainSeconds=0))
    assert run(objects, mounted, "decode", pre_stop).stdout == "--max-wait 0"


def test_the_coordinator_waits_for_as_long_as_a_connection_is_open(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = {"api_config": {"coordinator_api_infer_port": server.getsockname()[1]}}
        objects, mounted = mount(tmp_path, {}, config=with_revisions() | {"motor_coordinator_config": port})

        def pauses():
            """A stand-in for sleep moves the shell's clock on, and writes each pause down."""
            script = 'sleep() { echo "$1"; SECONDS=$((SECONDS + 50)); }; export -f sleep; '
            return run(
                objects, mounted, "coordinator", lambda one: ["bash", "-c", script + pre_stop(one)[2]]
            ).stdout.split()

        assert pauses() == ["5"]
        with socket.create_connection(server.getsockname()):
            assert pauses() == ["5", "1", "1"]


def test_the_stores_scripts_of_an_own_folder_get_their_dotted_names(tmp_path):
    files = STAND_INS | {"startup/roles/kv_store_backends/memcache/mmc-local.conf": "ip"}
    _, mounted = mount(tmp_path, {}, True, files, {"kv_cache_store_config": {"backend": "memcache"}})
    assert (mounted / "motor.kv_store_backends.memcache.mmc-local.conf").read_text() == "ip"

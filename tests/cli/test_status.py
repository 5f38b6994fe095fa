"""`status` against a port on loopback where nothing listens."""

import base64
import json
import os
import socket
import subprocess
import sys

from tests.support import service

# Lists the temporary folder when the command has run, and before Python has ended.
PROGRAM = """
import os, sys, tempfile
from pulumi_inference import cli
run = cli.run
cli.run = lambda: (run(), print(len(os.listdir(tempfile.gettempdir()))))[0]
cli.main()
"""


def test_no_copy_of_the_kubeconfigs_key_stays_in_the_temporary_folder(tmp_path):
    temporary, data = tmp_path / "tmp", base64.b64encode(b"not a real key").decode()
    temporary.mkdir()
    (tmp_path / "stacks").mkdir()
    config = {"kubernetes:context": "a", "inference:services": [service()]}
    (tmp_path / "stacks" / "Pulumi.a.yaml").write_text(json.dumps({"config": config}))
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        kubeconfig = {
            "clusters": [
                {"name": "a", "cluster": {"server": f"https://127.0.0.1:{reserved.getsockname()[1]}"}}
            ],
            "users": [{"name": "a", "user": {"client-key-data": data, "client-certificate-data": data}}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(kubeconfig))
        command = [sys.executable, "-c", PROGRAM, "status", "--stack=a", "--kubeconfig=kubeconfig"]
        environment = os.environ | {"TMPDIR": str(temporary)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr[:7]) == (1, "error: ")
    assert int(done.stdout) > 0, "the client library no longer copies the key, so this test shows nothing"
    assert list(temporary.iterdir()) == []

"""A Pulumi project outside the checkout, run by the real engine against the sandbox."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from pulumi_inference.cluster.kinds import NODE, POD
from pulumi_inference.facts import kinds
from pulumi_inference.impact.assess import assess
from pulumi_inference.impact.preview import read_preview
from tests.e2e.pip_list import record_pip_list
from tests.support import PROMETHEUS
from tools import toolchain
from tools.installs import conda
from tools.sandbox import CONTEXT
from tools.sandbox_stack import SandboxStack
from tools.watching import wait_for

COMMAND = Path(sys.executable).with_name("pulumi-inference")
STACK_PROGRAM = "from pulumi_inference import deploy_stack\n\ndeploy_stack()\n"


class Update(NamedTuple):
    process: subprocess.Popen
    log: Path

    def wait_until_it_says(self, text):
        wait_for(f"the update to say {text!r} in {self.log}", lambda: text in self.log.read_text())

    def kill(self):
        """As a machine that dies. Pulumi starts its plugins in process groups of their own."""
        pulumi = psutil.Process(self.process.pid)
        for process in (pulumi, *pulumi.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


class Project:
    def __init__(self, sandbox, folder, name, python=sys.prefix):
        self.folder, self.namespace, self.kube = folder, name, sandbox.kube
        runtime = {"name": "python", "options": {"virtualenv": str(python)}}
        (folder / "Pulumi.yaml").write_text(
            json.dumps({"name": "inference", "runtime": runtime, "stackConfigDir": "stacks"})
        )
        (folder / "stacks").mkdir()
        if python == sys.prefix:
            record_pip_list(folder)
        self.stack = SandboxStack(sandbox, folder, name)
        self.program(STACK_PROGRAM)

    def program(self, text):
        (self.folder / "__main__.py").write_text(text)
        self.stack.configure({})

    def set(self, *services, **settings):
        config = {
            "inference:namespace": self.namespace,
            "inference:settings": {"createNamespace": True, **PROMETHEUS, **settings},
            "inference:services": list(services),
        }
        self.stack.configure(config)
        # With the salt and the context, so that a plain `pulumi --stack` works too.
        content = json.loads(self.stack.config_file.read_text())
        (self.folder / "stacks" / f"Pulumi.{self.namespace}.yaml").write_text(json.dumps(content, indent=1))

    def pulumi(self, *arguments, fails=False, **options):
        done = self.stack.run(*arguments, **options)
        output = done.stdout + done.stderr
        assert bool(done.returncode) == fails, output[-6000:]
        assert "Traceback" not in output, output[-6000:]
        return done.stdout if "--json" in arguments else output

    def up(self, *services, refresh=False, fails=False, **settings):
        if services:
            self.set(*services, **settings)
        flags = ["--refresh"] if refresh else []
        return self.pulumi("up", "--yes", "--skip-preview", *flags, fails=fails)

    def preview(self, *services, refresh=True, fails=False, **settings):
        if services:
            self.set(*services, **settings)
        flags = ["--refresh"] if refresh else []
        text = self.pulumi("preview", "--json", "--show-sames", *flags, fails=fails)
        (self.folder / "preview.json").write_text(text)
        return json.loads(text)

    def impact(self, *services, **options):
        self.preview(*services, **options)
        return assess(read_preview(str(self.folder / "preview.json")))

    def outputs(self, name="llm"):
        return json.loads(self.pulumi("stack", "output", "--json"))["services"][f"{self.namespace}/{name}"]

    def cluster_command(self, command, *arguments):
        return [COMMAND, command, "--stack", self.namespace, "--context", CONTEXT, *arguments]

    def wait_for_status(self, text):
        def says_it():
            said = self.ask_cluster("status")[1]
            return said if text in said else None

        return wait_for(f"status to say {text!r}", says_it)

    def ask_cluster(self, command, *arguments):
        """Runs `status`, `doctor` or `adopt`. Returns its exit status and what it printed."""
        line = self.cluster_command(command, *arguments)
        done = subprocess.run(
            line, cwd=self.folder, env=self.stack.environment, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, done.stdout + done.stderr

    @property
    def record(self):
        """The folder of the only adopted service."""
        (folder,) = (self.folder / "stacks" / "adopted" / self.namespace).iterdir()
        return folder

    def adopt(self, name="llm"):
        status, output = self.ask_cluster("adopt", f"{self.namespace}/{name}", "--yes")
        assert status == 0, output
        return output

    def release_kept_pods(self):
        file = self.record / "pods.yaml"
        file.write_text(file.read_text().replace("keepPods: true", "keepPods: false"))

    @contextmanager
    def updating(self, *arguments):
        """Runs an update beside the test, and interrupts it if it has not ended by then."""
        log = self.folder / "update.log"
        command = self.stack.command("up", "--yes", "--skip-preview", *arguments)
        with log.open("w") as file:
            process = subprocess.Popen(
                command, cwd=self.folder, env=self.stack.environment, stdout=file, stderr=file
            )
        try:
            yield Update(process, log)
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(timeout=180)

    def assert_settled(self):
        self.settle()
        assert changes(self.preview()) == {}

    def get(self, kind, name):
        return self.kube.get(kind, self.namespace, name)

    def names(self, kind):
        return sorted(item["metadata"]["name"] for item in self.kube.items(kind, self.namespace))

    def count(self, kind, name):
        return self.get(kind, name)["spec"]["replicas"]

    def scale(self, kind, name, replicas):
        """As an autoscaler or `kubectl scale` does."""
        self.kube.patch(kind, self.namespace, name, {"spec": {"replicas": replicas}}, "scale")
        self.settle()

    def pods(self):
        """By UID."""
        return {pod["metadata"]["uid"]: pod["metadata"] for pod in self.kube.items(POD, self.namespace)}

    def children(self):
        """All that we may have made, as Kind/name."""
        listed = [
            (kind, self.kube.items(kind, self.namespace))
            for kind in kinds.KINDS.values()
            if kind != kinds.NAMESPACE
        ]
        return {
            f"{kind.kind}/{name}"
            for kind, items in listed
            for item in items
            if (name := item["metadata"]["name"]) not in ("default", "kube-root-ca.crt")
            and "ownerReferences" not in item["metadata"]
            and (kind.namespaced or f"{self.namespace}." in f"{name}.")
        }

    def _workload_pods(self):
        """A download's pod stays after it has ended."""
        return [one for one in self.pods().values() if "job-name" not in one.get("labels", {})]

    def settle(self):
        def is_settled():
            owners = [
                owner
                for kind in (kinds.DEPLOYMENT, kinds.LWS)
                for owner in self.kube.items(kind, self.namespace)
            ]
            pods = sum(
                owner["spec"]["replicas"] * owner["spec"].get("leaderWorkerTemplate", {}).get("size", 1)
                for owner in owners
            )
            # The engines of a set belong to StatefulSets.
            counted = [
                one for one in self._workload_pods() if "fault-scheduling" not in one.get("labels", {})
            ]
            return len(counted) == pods and all(
                owner.get("status", {}).get("observedGeneration") == owner["metadata"]["generation"]
                and owner["status"].get("readyReplicas", 0)
                == owner["status"].get("updatedReplicas", 0)
                == owner["spec"]["replicas"]
                for owner in owners
            )

        wait_for("the workloads to settle", is_settled, seconds=240)

    def delete_workloads(self):
        """Frees the NodePorts too."""
        for kind in (kinds.INFER_SERVICE_SET, kinds.HPA, kinds.DEPLOYMENT, kinds.LWS, kinds.SERVICE):
            self.kube.delete(kind, self.namespace, "")

    def free_nodes(self):
        """Returns when the pods are gone, since the next test may count the free accelerators."""

        def are_gone():
            # The operator may have made one more workload for a set that it had listed before.
            self.delete_workloads()
            return not self._workload_pods()

        wait_for("the pods to go", are_gone)


def kill_with_pulumi(leader):
    """Kills a command's process group, and the Pulumi that it runs in another, as a power cut would."""
    os.killpg(leader, signal.SIGSTOP)
    for process in psutil.Process(leader).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.name() == "pulumi":
                process.kill()
    os.killpg(leader, signal.SIGKILL)


def changes(preview):
    """How many resources of each kind each operation touches."""
    steps = (step for step in preview["steps"] if step["op"] not in ("same", "read", "refresh"))
    return dict(Counter(f"{step['op']} {step['urn'].split('::')[2].rpartition(':')[2]}" for step in steps))


def messages(preview):
    return [
        (diagnostic.get("urn", "").rpartition("::")[2], diagnostic["message"])
        for diagnostic in preview.get("diagnostics", ())
    ]


def kubectl(sandbox, *arguments):
    command = [conda(toolchain.CONTROL_PLANE) / "kubectl", "--kubeconfig", sandbox.kubeconfig, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


@contextmanager
def stopped(sandbox, program):
    sandbox.stop(program)
    try:
        yield
    finally:
        sandbox.start()


@contextmanager
def cordoned(kube, *names):
    """Cordons these nodes, or all of them."""
    names = names or [node["metadata"]["name"] for node in kube.items(NODE)]
    try:
        for name in names:
            kube.patch(NODE, "", name, {"spec": {"unschedulable": True}})
        yield
    finally:
        for name in names:
            kube.patch(NODE, "", name, {"spec": {"unschedulable": None}})

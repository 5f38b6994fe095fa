"""The kubelet's stand-in, with pods that run a few lines of shell."""

import pytest

from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Kind
from tools.serving import images
from tools.watching import wait_for

EVENT = Kind("v1", "Event", "events")
IDLE = "sleep infinity & wait"


def shell(script, name="main", **fields):
    return {"name": name, "image": images.STAND_IN_IMAGE, "command": ["bash", "-c", script], **fields}


class Pods:
    def __init__(self, project):
        self.project = project
        project.kube.create(
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": project.namespace}}
        )
        wait_for("the default account", lambda: project.get(kinds.SERVICE_ACCOUNT, "default"))

    def create(self, kind, name, labels=None, **body):
        metadata = {"name": name, "namespace": self.project.namespace, "labels": labels or {}}
        self.project.kube.create({"apiVersion": "v1", "kind": kind, "metadata": metadata, **body})

    def start(self, name, container, **spec):
        self.create("Pod", name, {"app": name}, spec={"containers": [container], **spec})

    def status(self, name):
        return self.project.get(POD, name)["status"]

    def wait_for_container(self, name, condition):
        def matching():
            return [status for status in self.status(name).get("containerStatuses", []) if condition(status)]

        return wait_for(f"the container of {name}", matching)[0]

    def output(self, name, container, **spec):
        """Runs a pod to its end."""
        self.start(name, container, restartPolicy="Never", **spec)
        wait_for(f"the end of {name}", lambda: self.status(name)["phase"] in ("Succeeded", "Failed"))
        return self.project.log(name).splitlines()

    def delete(self, name):
        self.project.delete_pod(name)
        wait_for(f"the removal of {name}", lambda: not self.project.get(POD, name))

    def warnings(self, name):
        events = self.project.kube.items(EVENT, self.project.namespace)
        return [e["reason"] for e in events if e["involvedObject"]["name"] == name and e["type"] == "Warning"]


@pytest.fixture(scope="module")
def pods(shared_project):
    return Pods(shared_project)


def test_a_pod_has_its_own_name_address_and_processes(pods):
    output = pods.output("own", shell("echo $HOSTNAME; getent hosts own; echo $$$$; id -u"))
    assert output[0] == "own"
    assert output[1].split() == [pods.status("own")["podIP"], "own"]
    assert output[2:] == ["1", "2000"]


def test_volumes_and_variables_come_from_the_api_server(pods):
    pods.create("Secret", "secret", stringData={"word": "swordfish"})
    pods.create("ConfigMap", "config", data={"greeting": "hello\n"})
    volumes = [
        {"name": "config", "configMap": {"name": "config"}},
        {"name": "memory", "emptyDir": {"medium": "Memory", "sizeLimit": "2Mi"}},
    ]
    container = shell(
        "cat /config/greeting; echo $(WORD); touch /config/new; head -c 3M /dev/zero > /dev/shm/big",
        env=[{"name": "WORD", "valueFrom": {"secretKeyRef": {"name": "secret", "key": "word"}}}],
        volumeMounts=[
            {"name": "config", "mountPath": "/config"},
            {"name": "memory", "mountPath": "/dev/shm"},
        ],
    )
    output = pods.output("volumes", container, volumes=volumes)
    assert output[:2] == ["hello", "swordfish"]
    assert "Read-only file system" in output[2]
    assert "No space left on device" in output[3]
    assert pods.status("volumes")["phase"] == "Failed"


def test_a_pod_sees_this_machine_only_read_only_and_not_the_sandboxs_keys(pods):
    script = f"test -w /usr/bin || echo read-only; test -e {pods.project.sandbox.kubeconfig} || echo hidden"
    assert pods.output("confined", shell(script)) == ["read-only", "hidden"]


def test_a_pod_reaches_a_service_by_its_name(pods):
    server = shell("echo served > /tmp/index.html; exec python -m http.server -d /tmp 8080")
    pods.start("server", server | {"readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 1}})
    pods.create(
        "Service", "web", spec={"selector": {"app": "server"}, "ports": [{"port": 80, "targetPort": 8080}]}
    )
    assert pods.output("client", shell("until curl --silent http://web; do sleep 1; done")) == ["served"]


def test_a_container_that_ends_is_restarted_and_then_backs_off(pods):
    pods.start("crashing", shell("exit 3"))
    status = pods.wait_for_container("crashing", lambda s: s["restartCount"] and "waiting" in s["state"])
    assert status["state"]["waiting"]["reason"] == "CrashLoopBackOff"
    assert status["lastState"]["terminated"]["exitCode"] == 3


def test_a_failed_liveness_probe_restarts_the_container(pods):
    probe = {"exec": {"command": ["false"]}, "periodSeconds": 1}
    pods.start("unhealthy", shell(IDLE, livenessProbe=probe), terminationGracePeriodSeconds=1)
    status = pods.wait_for_container("unhealthy", lambda status: status["restartCount"])
    assert status["lastState"]["terminated"]["exitCode"] == 137
    assert "Unhealthy" in pods.warnings("unhealthy")


def test_a_pod_ends_though_its_hook_was_orphaned(pods):
    # Ends the hook's parent before the hook, which a timeout does only now and then.
    hook = {"preStop": {"exec": {"command": ["bash", "-c", "trap '' TERM; kill -TERM 0; sleep 1"]}}}
    pods.start("orphaning", shell(IDLE, lifecycle=hook), terminationGracePeriodSeconds=3)
    pods.wait_for_container("orphaning", lambda status: status["ready"])
    pods.delete("orphaning")
    assert pods.warnings("orphaning") == ["FailedPreStopHook"]


def test_prestop_runs_before_sigterm_and_the_sidecar_stops_last(pods):
    def stopping(name, **fields):
        script = f"trap 'echo {name} >> /shared/order; cat /shared/order; exit' TERM; touch /tmp/up; {IDLE}"
        probe = {"exec": {"command": ["test", "-e", "/tmp/up"]}, "periodSeconds": 1, "failureThreshold": 60}
        mounts = [{"name": "shared", "mountPath": "/shared"}]
        return shell(script, name, startupProbe=probe, volumeMounts=mounts, **fields)

    hook = {"preStop": {"exec": {"command": ["sh", "-c", "echo preStop >> /shared/order"]}}}
    pods.start(
        "stopping",
        stopping("main", lifecycle=hook),
        initContainers=[stopping("sidecar", restartPolicy="Always")],
        volumes=[{"name": "shared", "emptyDir": {}}],
    )
    pods.wait_for_container("stopping", lambda status: status["ready"])
    pods.delete("stopping")
    assert pods.project.log("stopping", "sidecar").split() == ["preStop", "main", "sidecar"]


def test_a_second_deletion_shortens_the_grace_period(pods):
    hook = {"preStop": {"sleep": {"seconds": 3000}}}
    pods.start("lingering", shell(IDLE, lifecycle=hook), terminationGracePeriodSeconds=3600)
    pods.wait_for_container("lingering", lambda status: status["ready"])
    pods.project.delete_pod("lingering")
    pods.output("meanwhile", shell("sleep 1"))
    assert pods.status("lingering")["phase"] == "Running"
    pods.project.delete_pod("lingering", gracePeriodSeconds=1)
    wait_for("the removal of the pod", lambda: not pods.project.get(POD, "lingering"))


def test_a_hook_whose_program_is_missing_is_reported(pods):
    hook = {"preStop": {"exec": {"command": ["/bin/missing"]}}}
    pods.start("hookless", shell(IDLE, lifecycle=hook), terminationGracePeriodSeconds=5)
    pods.wait_for_container("hookless", lambda status: status["ready"])
    pods.delete("hookless")
    assert pods.warnings("hookless") == ["FailedPreStopHook"]


AS_ROOT = {"image": "vllm/vllm-openai:v0.23.0", "securityContext": {"runAsNonRoot": True}}


@pytest.mark.parametrize(
    ("name", "fields", "spec", "message"),
    [
        ("unknown", {"image": "nginx:1"}, {}, "nginx:1: not found, as no program of the sandbox plays it"),
        ("root", AS_ROOT, {}, "container has runAsNonRoot and image will run as root"),
        ("secretless", {"envFrom": [{"secretRef": {"name": "absent"}}]}, {}, 'Secret "absent" not found'),
        ("host-network", {}, {"hostNetwork": True}, "the sandbox does not support hostNetwork"),
        (
            "host-path",
            {},
            {"volumes": [{"name": "data", "hostPath": {"path": "/data"}}]},
            "the sandbox does not support hostPath volumes",
        ),
    ],
)
def test_a_container_that_cannot_start_says_why(pods, name, fields, spec, message):
    pods.start(name, shell(IDLE) | fields, **spec)
    status = pods.wait_for_container(name, lambda status: "message" in status["state"].get("waiting", {}))
    assert status["state"]["waiting"]["message"] == message
    assert pods.status(name)["phase"] == "Pending"

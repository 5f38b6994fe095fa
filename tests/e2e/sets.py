"""A Motor service on the sandbox, and a witness of what its address leads to."""

import threading

from pulumi_inference.ascend import motor
from pulumi_inference.cluster.conditions import is_true
from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds
from tests import support
from tools.sandbox_objects import MISSING_REGISTRY
from tools.watching import wait_for

BAD_IMAGE = f"{MISSING_REGISTRY}/motor:3.2.0"
NODE_PORT = 31015
ROLE = f"{motor.OPERATOR_PREFIX}instanceset-name"


def config(project, image="motor:3.1.0", *, npus=8, engine_image=None, counts=(2, 2), engine=None, **options):
    """Two roles, whose instances are one pod each."""
    deploy = {"job_id": project.namespace, "image_name": image, "hardware_type": "800I_A3"}
    deploy |= dict(zip(("p_instances_num", "d_instances_num"), counts, strict=True))
    section = {"image_name": engine_image, "engine_config": {"tensor_parallel_size": npus, **(engine or {})}}
    return support.motor(
        deploy | {"p_pod_npu_num": npus, "d_pod_npu_num": npus},
        motor_engine_prefill_config=section,
        motor_engine_decode_config=section,
        pulumi_inference=options,
    )


def ready_pods(project):
    pods = project.kube.items(POD, project.namespace)
    return [
        one for one in pods if is_true(one["status"], "Ready") and "deletionTimestamp" not in one["metadata"]
    ]


def images(project):
    return {one["spec"]["containers"][0]["image"] for one in project.kube.items(POD, project.namespace)}


def assert_only(project, image):
    """Nothing is left of any other set."""
    wait_for("the other pods to go", lambda: images(project) == {image})
    (name,) = project.names(kinds.INFER_SERVICE_SET)
    assert [one for one in project.names(kinds.CONFIG_MAP) if "motor" in one] == [f"motor-config-{name}"]
    assert all(name in one for one in project.names(kinds.DEPLOYMENT))


def addresses(project):
    """Our Services, with all that a client or kube-proxy knows them by."""
    return {
        one["metadata"]["name"]: (one["metadata"]["uid"], one["spec"]["clusterIP"])
        for one in project.kube.items(kinds.SERVICE, project.namespace)
        if "ownerReferences" not in one["metadata"]
    }


def _controllers_host(pod):
    return support.variables(pod["spec"]["containers"][0])["CONTROLLER_SERVICE"].partition(".")[0]


def _sample(project):
    """Returns the ready pods that a request to the NodePort can reach, by role."""
    services = project.kube.items(kinds.SERVICE, project.namespace)
    pods = ready_pods(project)
    if services != project.kube.items(kinds.SERVICE, project.namespace):
        # The two lists are not of one moment.
        return None

    def behind(service):
        return [one for one in pods if service["spec"]["selector"]["app"] == one["metadata"]["labels"]["app"]]

    def controller_of(pod):
        host = _controllers_host(pod)
        return [found for one in services if one["metadata"]["name"] == host for found in behind(one)]

    holders = [one for one in services if one["spec"]["ports"][0].get("nodePort") == NODE_PORT]
    coordinators = [pod for holder in holders for pod in behind(holder)]
    counts = {"coordinator": len(coordinators), "prefill": 0, "decode": 0}
    for pod in (one for one in pods if one["metadata"]["labels"][ROLE] in motor.ENGINES):
        # Its controller is the coordinator's. Only the instances that dial our Service move on ahead of that.
        dials_ours = _controllers_host(pod) == motor.service_name(motor.CONTROLLER_SERVICE, "vllm")
        is_reached = any(controller_of(pod) == controller_of(one) for one in coordinators)
        counts[pod["metadata"]["labels"][ROLE]] += is_reached or bool(dials_ours and controller_of(pod))
    return counts


class Witness:
    """Keeps the least count of each role, while its block runs."""

    def __init__(self, project):
        self.project, self.samples, self._stop = project, [], threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def _watch(self):
        while not self._stop.wait(0.2) and len(self.samples) < 10_000:
            self.samples += filter(None, [_sample(self.project)])

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    @property
    def least(self):
        assert len(self.samples) > 5
        return {role: min(sample[role] for sample in self.samples) for role in self.samples[0]}


def promised(impact):
    """The least counts that the report gives, for the roles that a witness counts."""
    (service,) = impact.services
    return {
        role.unit.role: role.least
        for role in service.roles
        if role.unit.role in ("coordinator", "prefill", "decode")
    }

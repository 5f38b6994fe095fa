"""A stand-in for the cluster, for states that the sandbox cannot produce."""

from pulumi_inference.cluster.client import ApiError


class Cluster:
    """Lists the objects of a kind whatever the selector, and has one log."""

    def __init__(self, *objects, log=None):
        self.objects, self.log = list(objects), log

    def items_if_allowed(self, kind, namespace, **selectors):
        return [one for one in self.objects if one["kind"] == kind.kind]

    def get_if_allowed(self, kind, namespace, name):
        return None

    def text(self, method, path, **query):
        if self.log is None:
            raise ApiError(403, "forbidden")
        return self.log


def event(reason, message="", type="Warning"):
    metadata = {"creationTimestamp": "2026-01-01T00:00:00Z"}
    return {"kind": "Event", "metadata": metadata, "type": type, "reason": reason, "message": message}


def live_pod(*containers, revision="new", unschedulable=None, **spec):
    scheduled = {"type": "PodScheduled", "status": "True"}
    if unschedulable:
        scheduled |= {"status": "False", "reason": "Unschedulable", "message": unschedulable}
    labels = {"pod-template-hash": revision}
    return {
        "kind": "Pod",
        "metadata": {"name": f"llm-{revision}", "namespace": "demo", "uid": revision, "labels": labels},
        "spec": spec,
        "status": {"conditions": [scheduled], "containerStatuses": list(containers)},
    }


def waiting(reason, message=""):
    return {"name": "main", "state": {"waiting": {"reason": reason, "message": message}}}


def running(name="main", **fields):
    return {"name": name, "state": {"running": {}}, **fields}


def crashed(restarts=1, name="main", **ended):
    history = {"restartCount": restarts, "lastState": {"terminated": {"exitCode": 1, **ended}}}
    return waiting("CrashLoopBackOff") | history | {"name": name}

"""A stand-in for the cluster, for states that the sandbox cannot produce."""

import re

from pulumi_inference.cluster.client import ApiError
from pulumi_inference.facts import labels

OF_MAIN = {labels.SERVICE: "llm", labels.SIDE: "main", labels.POD: labels.SERVER}


def _satisfies(values, requirement):
    key, operator, value = re.fullmatch(r"([^!=]+)(!?=)?(.*)", requirement).groups()
    if not operator:
        return key in values
    return (values.get(key) == value) == (operator == "=")


def _fields(manifest):
    involved = {f"involvedObject.{key}": value for key, value in manifest.get("involvedObject", {}).items()}
    return {"metadata.name": manifest["metadata"].get("name"), **involved}


class Cluster:
    """Holds objects of the namespace `demo`, and one log. It notes what it is asked to delete."""

    def __init__(self, *objects, log=None):
        self.objects, self.log, self.deleted = list(objects), log, []

    def items(self, kind, namespace, labelSelector="", fieldSelector=""):
        return [
            one
            for one in self.objects
            if (one["kind"], one["metadata"].get("namespace", "demo")) == (kind.kind, namespace)
            and all(
                _satisfies(one["metadata"].get("labels", {}), part)
                for part in labelSelector.split(",")
                if part
            )
            and all(_satisfies(_fields(one), part) for part in fieldSelector.split(",") if part)
        ]

    def get(self, kind, namespace, name):
        return next(iter(self.items(kind, namespace, fieldSelector=f"metadata.name={name}")), None)

    items_if_allowed, get_if_allowed = items, get

    def delete(self, kind, namespace, name):
        self.deleted.append(name)

    def text(self, method, path, **query):
        if self.log is None:
            raise ApiError(403, "forbidden")
        return self.log


def event(reason, message="", type="Warning", uid="new"):
    metadata = {"creationTimestamp": "2026-01-01T00:00:00Z"}
    return {
        "kind": "Event",
        "metadata": metadata,
        "involvedObject": {"uid": uid},
        "type": type,
        "reason": reason,
        "message": message,
    }


def live_pod(*containers, revision="new", unschedulable=None, **spec):
    scheduled = {"type": "PodScheduled", "status": "True"}
    if unschedulable:
        scheduled |= {"status": "False", "reason": "Unschedulable", "message": unschedulable}
    pod_labels = OF_MAIN | {"pod-template-hash": revision}
    return {
        "kind": "Pod",
        "metadata": {"name": f"llm-{revision}", "namespace": "demo", "uid": revision, "labels": pod_labels},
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

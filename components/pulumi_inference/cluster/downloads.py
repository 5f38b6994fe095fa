"""How far the Job is that fills the cache of weights."""

from pulumi_inference.cluster.causes import Cause, causes_of, events_of, joined
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.conditions import condition, is_true
from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts.kinds import Manifest

_SECONDS_FOR_A_REFUSAL = 300


def is_downloaded(job: Manifest) -> bool:
    return is_true(job.get("status"), "Complete")


def causes_of_delay(kube: Kube, job: Manifest) -> list[Cause]:
    """Returns nothing for a download that runs as it should."""
    if is_true(job.get("status"), "Failed"):
        failure = condition(job["status"], "Failed")
        step = "delete the Job, and run pulumi up --refresh."
        return [Cause(failure["reason"], failure.get("message", ""), step, give_up_seconds=0)]
    selector = f"batch.kubernetes.io/controller-uid={job['metadata']['uid']}"
    pods = kube.items_if_allowed(POD, job["metadata"]["namespace"], labelSelector=selector)
    if running := [pod for pod in pods if pod["status"].get("phase") not in ("Failed", "Succeeded")]:
        return joined(cause for pod in running for cause in causes_of(kube, pod) if cause.is_fault)
    newest = next(iter(events_of(kube, job)), {})
    if newest.get("reason") == "FailedCreate":
        step = "fix what it names: a quota, an admission rule or an account."
        return [Cause(newest["reason"], newest["message"], step, give_up_seconds=_SECONDS_FOR_A_REFUSAL)]
    return []

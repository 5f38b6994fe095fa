"""A healthy service of KServe's, without a cluster."""

from pathlib import Path

from pulumi_inference.adopt.found import Found
from pulumi_inference.adopt.keeping import kept_pods
from pulumi_inference.loading.adoptions import Adoption
from tests import kserve_children
from tests.support import PROMETHEUS, plan

SETTINGS = PROMETHEUS


def running(document, children=None):
    children = children or kserve_children.imitated(document, "demo")
    for child in children:
        child["metadata"]["generation"] = 1
        if count := child.get("spec", {}).get("replicas"):
            counts = dict.fromkeys(("replicas", "updatedReplicas", "readyReplicas"), count)
            child["status"] = counts | {"observedGeneration": 1}
    left_out = kserve_children.left_out_of_recordings(children, "demo", document["metadata"]["name"])
    return Found(
        document | {"metadata": document["metadata"] | {"generation": 1}}, [], [*children, *left_out]
    )


def adoption_of(document, found=None, **changes):
    described = plan(document, settings=SETTINGS)
    record = kept_pods(found or running(document), described.services[0], described.loaded)
    return Adoption(record.model_copy(update=changes), Path("stacks/adopted/prod/demo.llm"))

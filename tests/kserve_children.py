"""A stand-in for KServe's controller: it creates a service's children once, as `manager`, and then stops."""

import base64
import copy

import yaml

from pulumi_inference.cluster.client import ApiError, path_of
from pulumi_inference.facts import kinds, labels, names, workloads
from pulumi_inference.facts.kinds import Kind
from pulumi_inference.loading.finder import CONFIG, SERVICE
from pulumi_inference.resources.certificate import self_signed
from tests.samples import CHILDREN, KSERVE, documents
from tests.support import PROMETHEUS, render
from tools import sandbox_objects
from tools.watching import wait_for

MANAGER = "manager"
PARENT = Kind("serving.kserve.io/v1alpha2", SERVICE, "llminferenceservices")
PARENTS_CONFIG = Kind(PARENT.api_version, CONFIG, "llminferenceserviceconfigs")


def _without_ours(metadata):
    for key in ("labels", "annotations"):
        if key in metadata:
            metadata[key] = {k: v for k, v in metadata[key].items() if not k.startswith(labels.OWN_PREFIX)}


def _as_kserve_makes_it(manifest, name):
    _without_ours(manifest["metadata"])
    kind, spec = kinds.kind_of(manifest), manifest.get("spec")
    for template, _ in workloads.pod_templates(manifest) if kind in kinds.WORKLOADS else ():
        _without_ours(template["metadata"])
        del template["spec"]["enableServiceLinks"]
        volume = {"name": "tls-certs", "secret": {"secretName": names.child_name(name, names.CERTIFICATE)}}
        template["spec"]["volumes"] = [*template["spec"].get("volumes", ()), volume]
    if kind is kinds.DEPLOYMENT:
        spec["selector"] = {"matchLabels": spec["template"]["metadata"]["labels"]}
    if kind is kinds.SERVICE:
        is_pickers = spec["selector"][labels.SIDE] == "picker"
        serving = {labels.NAME: name, labels.KSERVE_COMPONENT: "workload"}
        spec["selector"] = manifest["metadata"]["labels"] if is_pickers else serving
    return manifest


def imitated(document, namespace, *configs, **settings):
    """Children in KServe's shape, made from ours."""
    ours = render(document, *configs, namespace=namespace, settings=PROMETHEUS | settings)
    children = (copy.deepcopy(one) for one in ours if one["kind"] != "ClusterRoleBinding")
    return [_as_kserve_makes_it(one, document["metadata"]["name"]) for one in children]


def recorded(path, namespace):
    """A sample's service, and the children that KServe's controller made of it."""
    text = (CHILDREN / path).read_text()
    for form in (": {}\n", "/{}/", "={}/", "- {}\n", ".{}.svc"):
        text = text.replace(form.format("demo"), form.format(namespace))
    (document,) = (one for one in documents(KSERVE / path) if one["kind"] == SERVICE)
    return document | {"apiVersion": PARENT.api_version}, list(filter(None, yaml.safe_load_all(text)))


def left_out_of_recordings(children, namespace, name):
    own = {"namespace": namespace, "labels": {labels.NAME: name}}
    certificate, key = (base64.b64encode(pem.encode()).decode() for pem in self_signed(["localhost"]))
    yield {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": own | {"name": names.child_name(name, names.CERTIFICATE)},
        "type": "kubernetes.io/tls",
        "data": {"ca.crt": certificate, "tls.crt": certificate, "tls.key": key},
    }
    for pool in (one for one in children if one["kind"] == "InferencePool"):
        picker = {"name": pool["spec"]["endpointPickerRef"]["name"], "portNumber": 9002}
        spec = {"selector": pool["spec"]["selector"]["matchLabels"], "targetPortNumber": 8000}
        yield pool | {"apiVersion": kinds.OLD_POOL.api_version, "spec": spec | {"extensionRef": picker}}
        account = {"kind": "ServiceAccount", "name": f"{name}-epp-sa", "namespace": namespace}
        yield {
            "apiVersion": kinds.ROLE.api_version,
            "kind": "ClusterRoleBinding",
            "metadata": {
                "name": names.child_name(namespace, f"-{name}-epp-auth-rb"),
                "labels": own["labels"],
            },
            "roleRef": {"apiGroup": kinds.ROLE.group, "kind": "ClusterRole", "name": "system:auth-delegator"},
            "subjects": [account],
        }


def _create_unless_there(kube, manifest):
    try:
        kube.create(manifest)
    except ApiError as error:
        if error.status != 409:
            raise


def create(kube, namespace, document, children, *configs):
    """Creates the parent, and its children as the controller would."""
    name = document["metadata"]["name"]
    for kind in (PARENT, PARENTS_CONFIG):
        _create_unless_there(kube, sandbox_objects.crd(kind, None))
        wait_for(f"the kind {kind.kind}", lambda kind=kind: kube.find(path_of(kind)))
    _create_unless_there(kube, {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    wait_for("the namespace's account", lambda: kube.get(kinds.SERVICE_ACCOUNT, namespace, "default"))
    # The recorded samples name this account.
    account = {
        "apiVersion": "v1",
        "kind": "ServiceAccount",
        "metadata": {"name": "hfsa", "namespace": namespace},
    }
    _create_unless_there(kube, account)
    for config in configs:
        kube.create(config | {"metadata": config["metadata"] | {"namespace": namespace}}, "kubectl")
    metadata = document["metadata"] | {
        "namespace": namespace,
        "finalizers": ["serving.kserve.io/llmisvc-finalizer"],
    }
    uid = kube.create(document | {"metadata": metadata}, "kubectl")["metadata"]["uid"]
    owner = {"apiVersion": PARENT.api_version, "kind": SERVICE, "name": name, "uid": uid, "controller": True}
    everything = [*left_out_of_recordings(children, namespace, name), *children]
    for child in sorted(everything, key=lambda one: kinds.kind_of(one) in kinds.WORKLOADS):
        owners = {"ownerReferences": [owner]} if "namespace" in child["metadata"] else {}
        kube.create(child | {"metadata": child["metadata"] | owners}, MANAGER)

"""What the program reads from the cluster, and the rights that it needs there."""

import json

import yaml

from pulumi_inference.facts import kinds
from tests.documentation import blocks
from tests.support import ROOT, ROUTER, TWO_PODS, hpa, motor, service


def test_look_ups_on_a_live_cluster(project, kube):
    def set_config(*types):
        text = json.dumps({"plugins": [{"type": kind} for kind in types]})
        kube.patch(kinds.CONFIG_MAP, project.namespace, "epp", {"data": {"epp": text}})

    document = service(router={"scheduler": {"config": {"ref": {"name": "epp"}}}})
    assert "does not exist" in project.up(document, createNamespace=False, fails=True)
    metadata = {"name": "epp", "namespace": project.namespace}
    kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": project.namespace}})
    kube.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})

    set_config("queue-scorrer")
    assert "did you mean 'queue-scorer'" in project.up(fails=True)
    assert project.children() == {"ConfigMap/epp"}

    set_config("token-producer")
    project.up()
    assert "token-producer" in str(project.get(kinds.DEPLOYMENT, "llm-kserve-router-scheduler")["spec"])
    assert "llm-tokenizer" in project.names(kinds.DEPLOYMENT)
    project.assert_settled()
    project.pulumi("destroy", "--yes", "--skip-preview")
    assert project.children() == {"ConfigMap/epp"}


def test_the_manuals_role_is_enough(project, sandbox, kube):
    role = kube.create(yaml.safe_load(blocks(ROOT / "docs" / "cluster.md", "yaml")[0]))
    name, account = role["metadata"]["name"], {"name": "deployer", "namespace": "default"}
    kube.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account})
    binding = {
        "metadata": {"name": name},
        "roleRef": {"apiGroup": kinds.CLUSTER_ROLE.group, "kind": "ClusterRole", "name": name},
        "subjects": [{"kind": "ServiceAccount", **account}],
    }
    token = kube.request("POST", "/api/v1/namespaces/default/serviceaccounts/deployer/token", {})
    kubeconfig = json.loads(sandbox.kubeconfig.read_text())
    kubeconfig["users"][0]["user"] = {"token": token["status"]["token"]}
    (project.folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    project.stack.environment["KUBECONFIG"] = str(project.folder / "kubeconfig")

    project.set(service())
    status, said = project.ask_cluster("doctor")
    assert status == 1
    assert (
        f"error: you may not get, list, watch, create, patch, delete deployments in {project.namespace}"
        in said
    )

    kube.create({"apiVersion": role["apiVersion"], "kind": "ClusterRoleBinding", **binding})
    settings = {"tls": {"selfSigned": True}, "prometheus": {"podMonitors": True, "alerts": True}}
    for label in "ab":
        llm = service(router=ROUTER, labels={"a": label}, prefill={"scaling": hpa(), **TWO_PODS})
        npu = motor({"job_id": project.namespace, "image_name": label}, pulumi_inference={"wait": False})
        assert "forbidden" not in project.up(llm, npu, refresh=True, **settings).lower()
    assert project.outputs()["url"].startswith("http")
    assert "may not" not in project.ask_cluster("doctor")[1]
    assert "403" not in project.ask_cluster("status")[1].replace(project.namespace, "")
    project.pulumi("destroy", "--yes", "--skip-preview")
    assert project.children() == set()

import subprocess

from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import DEPLOYMENT, LWS, SERVICE_ACCOUNT
from tests.e2e.project import changes, messages
from tests.support import ROOT, ROUTER, TWO_PODS, group, pod, service
from tools.watching import current_version, history, wait_for

GROUP, PREFILL = "llm-kserve-mn", "llm-kserve-mn-prefill"
STOP = {"serving.kserve.io/stop": "true"}


def test_children_come_and_go_with_worker_prefill_and_stop(project, kube):
    full = {**TWO_PODS, "prefill": TWO_PODS, "router": ROUTER}
    assert changes(project.preview(service(**full), refresh=False))["create LeaderWorkerSet"] == 2
    project.up()
    assert len(project.pods()) == 5
    assert all(
        "Available" in str(project.get(LWS, name)["status"]["conditions"]) for name in (GROUP, PREFILL)
    )
    everything = project.children()

    pull_secrets = [{"name": "my-registry-secret"}, {"name": "other-pull-secret"}]
    kube.patch(SERVICE_ACCOUNT, project.namespace, "default", {"imagePullSecrets": pull_secrets})
    project.up()
    assert [
        project.get(SERVICE_ACCOUNT, name)["imagePullSecrets"] for name in (GROUP, PREFILL, "llm-epp-sa")
    ] == [pull_secrets] * 3

    project.up(service(**TWO_PODS, router=ROUTER))
    assert everything - project.children() == {
        *(
            f"LeaderWorkerSet/{PREFILL}",
            "PodDisruptionBudget/llm-kserve-prefill-pdb",
            f"ServiceAccount/{PREFILL}",
            f"Role/{GROUP}-role",
            f"RoleBinding/{GROUP}-rb",
        )
    }
    project.up(service(parallelism=TWO_PODS["parallelism"], router=ROUTER))
    assert project.names(LWS) == []
    assert project.names(SERVICE_ACCOUNT) == ["default", "llm-epp-sa"]
    assert project.get(DEPLOYMENT, "llm-kserve")["status"]["readyReplicas"] == 1

    project.up(service(annotations=STOP, **full))
    assert project.children() == set()
    project.up(service(**full))
    assert project.children() == everything
    project.pulumi("destroy", "--yes", "--skip-preview")
    assert project.children() == set()
    assert kube.get(kinds.NAMESPACE, "", project.namespace)["status"]["phase"] == "Active"


def test_a_stated_count_is_enforced_and_an_unstated_one_survives(project):
    def services(expert):
        sizes = {"parallelism": {"data": 2, "dataLocal": 1, "expert": expert}}
        return [
            service(f"{name}-{kind}", **sizes, **count, **layout)
            for name, count in (("stated", {"replicas": 2}), ("free", {}))
            for kind, layout in (("one", {}), ("group", {"worker": {}}))
        ]

    workloads = [
        (kind, f"{name}-{suffix}")
        for name in ("stated", "free")
        for kind, suffix in ((DEPLOYMENT, "one-kserve"), (LWS, "group-kserve-mn"))
    ]
    project.up(*services(False))
    assert [project.count(*workload) for workload in workloads] == [2, 2, 1, 1]
    for workload in workloads:
        project.scale(*workload, 3)
    project.up(refresh=True)
    assert [project.count(*workload) for workload in workloads] == [2, 2, 3, 3]
    for workload in workloads:
        project.scale(*workload, 4)
    project.up(*services(True))
    assert [project.count(*workload) for workload in workloads] == [2, 2, 4, 4]
    project.assert_settled()


def test_a_new_group_size_rolls_but_replaces_data_parallel_prefill(project):
    def sized(data):
        ranks = {"parallelism": {"data": data, "dataLocal": 1}, "worker": {}}
        return service(**ranks, prefill=ranks)

    project.up(sized(2))
    before = {name: project.get(LWS, name)["metadata"]["uid"] for name in (GROUP, PREFILL)}
    assert changes(project.preview(sized(3))) == {"update LeaderWorkerSet": 1, "replace LeaderWorkerSet": 1}
    project.up()
    assert [project.get(LWS, name)["metadata"]["uid"] == uid for name, uid in before.items()] == [True, False]
    project.assert_settled()
    assert len(project.pods()) == 6


def test_bad_input_and_failed_checks_change_nothing(project, kube):
    output = project.up(
        service(replcas=1, template=pod(imgae="x")),
        service("b", parallelism={"data": 3, "dataLocal": 2}),
        fails=True,
    )
    for words in (
        "did you mean 'replicas'",
        "did you mean 'image'",
        "3 is not divisible",
        f"stacks/Pulumi.{project.namespace}.yaml:",
    ):
        assert words in output
    preview = project.preview(
        service("good"), service(parallelism={"tensor": 2}, template=pod(1)), refresh=False, fails=True
    )
    assert [name for name, message in messages(preview) if "[accelerators-too-few]" in message] == [
        f"{project.namespace}/llm"
    ]
    assert changes(preview).keys() <= {"create Stack"}
    project.up(fails=True)
    assert kube.get(kinds.NAMESPACE, "", project.namespace) is None


def test_a_preview_needs_no_cluster_where_the_account_is_stated_and_never_takes_the_current_context(
    project, kube
):
    config = {"inference:namespace": project.namespace, "inference:services": [service(**TWO_PODS)]}
    config["inference:settings"] = {"createNamespace": True, "cluster": {"serviceAccounts": {"default": {}}}}
    project.stack.configure(config, context="no-such-context")
    assert changes(project.preview(refresh=False))["create LeaderWorkerSet"] == 1
    project.up(fails=True)
    assert kube.get(kinds.NAMESPACE, "", project.namespace) is None


def test_tls_and_several_pickers_come_up_and_settle(project):
    zeros = pod(8, resources={"limits": {"cpu": "2000m", "memory": "2048Mi"}}, args=[], env={"EMPTY": ""}) | {
        "hostIPC": False,
        "nodeSelector": {},
    }
    layout = group(8, tensor=16) | {"template": zeros}
    project.up(
        service(**layout, prefill=layout, router={"route": {}, "scheduler": {"replicas": 2}}),
        {"file": str(ROOT / "stacks" / "services" / "deepseek.yaml")},
        tls={"selfSigned": True},
    )
    key = project.get(kinds.SECRET, "llm-kserve-self-signed-certs")["data"]["tls.key"]
    project.assert_settled()
    project.up(refresh=True)
    assert project.get(kinds.SECRET, "llm-kserve-self-signed-certs")["data"]["tls.key"] == key
    assert key not in project.pulumi("stack", "export")


def test_a_canary_gets_its_weight_only_once_it_is_ready(project, kube):
    def member(name, weight, **spec):
        return service(
            name,
            model={"uri": "hf://o/m", "name": "m"},
            router={"route": {"group": "g", "weight": weight}},
            **spec,
        )

    def shares():
        rule = next(
            r
            for r in project.get(kinds.HTTP_ROUTE, "stable-kserve-route")["spec"]["rules"]
            if r["name"] == "v1-model-routing"
        )
        return {backend["name"].partition("-")[0]: backend["weight"] for backend in rule["backendRefs"]}

    project.up(member("stable", 9))
    project.set(
        member("stable", 9),
        member("canary", 1, template={"schedulingGates": [{"name": "example.com/loading"}]}),
    )
    command = project.stack.command("up", "--yes", "--skip-preview")
    with subprocess.Popen(
        command, cwd=project.folder, env=project.stack.environment, stdout=subprocess.DEVNULL
    ) as update:
        try:
            gated = wait_for(
                "the canary's pod",
                lambda: [p["name"] for p in project.pods().values() if "canary" in p["name"]],
            )
            wait_for("its Service", lambda: project.get(kinds.SERVICE, "canary-kserve-workload-svc"))
            history(kube, kinds.HTTP_ROUTE, project.namespace, current_version(kube))
            assert shares() == {"stable": 9}
            assert project.names(kinds.HTTP_ROUTE) == ["stable-kserve-route"]
            assert update.poll() is None
            kube.patch(POD, project.namespace, gated[0], {"spec": {"schedulingGates": None}})
            assert update.wait(120) == 0
        finally:
            update.kill()
    assert shares() == {"canary": 1, "stable": 9}
    project.up(member("stable", 9), member("canary", 1, annotations=STOP))
    assert shares() == {"canary": 0, "stable": 9}

import pytest
import yaml

from pulumi_inference.picker.loader import objections
from pulumi_inference.picker.stages import stages_of
from tests.support import ROUTER, TWO_PODS, adapters, errors, finding, findings, plan, pod, service

ROLE = "llm-d.ai/role"
ALWAYS, PREFIX = "always-disagg-pd-decider", "prefix-based-pd-decider"


def plugin(kind, name=None, **parameters):
    return (
        {"type": kind} | ({"name": name} if name else {}) | ({"parameters": parameters} if parameters else {})
    )


HANDLER = [plugin(ALWAYS), plugin("disagg-profile-handler", deciders={"prefill": ALWAYS})]
FILTERS = [plugin("prefill-filter"), plugin("decode-filter")]


def config(plugins=(*FILTERS, *HANDLER), **profiles):
    profiles = profiles or {"prefill": ["prefill-filter"], "decode": ["decode-filter"]}
    listed = [
        {"name": name, "plugins": [{"pluginRef": ref} for ref in refs]} for name, refs in profiles.items()
    ]
    return {"plugins": list(plugins), "schedulingProfiles": listed}


def disaggregated(inline=None, version="0.9.0", prefill=None, **spec):
    scheduler = {"template": pod(image=f"llm-d-inference-scheduler:v{version}")} | (
        {"config": {"inline": inline}} if inline else {}
    )
    return service(router={"scheduler": scheduler}, prefill=prefill or {}, **spec)


@pytest.mark.parametrize("version", ["0.5.1", "0.6.0", "0.7.1", "0.8.0", "0.9.0", "0.10.0"])
@pytest.mark.parametrize(
    "spec", [{}, {"prefill": {}}, {"prefill": TWO_PODS, "model": adapters(2), **TWO_PODS}]
)
def test_our_default_configs_pass(version, spec):
    reported = plan(
        service(
            router={
                "route": {},
                "scheduler": {"template": pod(image=f"llm-d-inference-scheduler:v{version}")},
            },
            **spec,
        )
    ).findings
    assert {one.id for one in reported} <= {"accelerators-none", "no-gang-scheduling"}


@pytest.mark.parametrize(
    ("value", "stages", "before_0_7"),
    [
        ("prefill", {"prefill"}, {"prefill"}),
        ("decode", {"decode"}, {"decode"}),
        ("both", {"prefill", "decode"}, {"decode"}),
        ("prefill-decode", {"prefill", "decode"}, set()),
        ("encode", set(), set()),
        ("encode-prefill", {"prefill"}, set()),
        ("encode-prefill-decode", {"prefill", "decode"}, set()),
        (None, {"decode"}, {"decode"}),
        ("", set(), set()),
        ("prefil", set(), set()),
    ],
)
def test_role_filters_by_version(value, stages, before_0_7):
    labels = {} if value is None else {ROLE: value}
    old = config([*FILTERS, plugin("prefill-header-handler"), plugin(ALWAYS), plugin("pd-profile-handler")])
    assert stages_of(config(), (0, 9, 0)).of(labels) == stages
    assert stages_of(old, (0, 6, 1)).of(labels) == before_0_7


def expression(operator, *values):
    return plugin(
        "label-selector-filter",
        "f",
        matchExpressions=[{"key": "k", "operator": operator, "values": list(values)}],
    )


@pytest.mark.parametrize(
    ("filter_", "passing"),
    [
        (plugin("by-label", "f", label="k", validValues=["a"]), ["a"]),
        (plugin("by-label", "f", label="k", validValues=["a"], allowsNoLabel=True), ["a", None]),
        (plugin("by-label", "f", label="k", validValues=[""]), [None]),
        (plugin("by-label-selector", "f", matchLabels={"k": "b"}), ["b"]),
        (plugin("label-selector-filter", "f"), ["a", "b", None]),
        (expression("In", "a"), ["a"]),
        (expression("NotIn", "a"), ["b", None]),
        (expression("Exists"), ["a", "b"]),
        (expression("DoesNotExist"), [None]),
    ],
)
def test_label_filters(filter_, passing):
    stages = stages_of(config([filter_], default=["f"]), (0, 9, 0))
    assert [value for value in ("a", "b", None) if stages.of({"k": value} if value else {})] == passing


RENAMED = plugin("disagg-profile-handler", deciders={"prefill": ALWAYS}, profiles={"prefill": "p"})


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (disaggregated(config([*FILTERS, plugin("disagg-profile-handler")])), "has no prefill decider"),
        (
            disaggregated(
                config(
                    [*FILTERS, plugin(PREFIX), plugin("disagg-profile-handler", deciders={"prefill": PREFIX})]
                )
            ),
            "means never",
        ),
        (disaggregated(config(Prefill=["prefill-filter"], decode=["decode-filter"])), "exact name 'prefill'"),
        (disaggregated(config(), "0.8.0"), "nothing writes the prefill header"),
        (
            disaggregated(config([*FILTERS, plugin(ALWAYS), plugin("pd-profile-handler")]), "0.6.0"),
            "declare prefill-header-handler",
        ),
        (
            disaggregated(
                config(
                    [*FILTERS, plugin("disagg-headers-handler"), HANDLER[0], RENAMED],
                    p=["prefill-filter"],
                    decode=["decode-filter"],
                ),
                "0.8.0",
            ),
            "with prefillProfile 'p'",
        ),
        (
            disaggregated(config(prefill=["prefill-filter", "decode-filter"], decode=["decode-filter"])),
            "lets no pod through",
        ),
        (
            disaggregated(
                template={"initContainers": [{"name": "llm-d-routing-sidecar", "args": ["--port=8100"]}]}
            ),
            "no decode pod has the routing sidecar",
        ),
        (
            disaggregated(config([plugin("queue-scorer")], default=["queue-scorer"])),
            "has no disagg-profile-handler",
        ),
    ],
)
def test_each_way_to_leave_prefill_idle_is_an_error(document, reason):
    severity, _, message = finding("prefill-idle", document)
    assert severity == "error"
    assert reason in message


def test_prefill_first_needs_no_decider():
    assert (
        errors(
            disaggregated(
                config([*FILTERS, plugin("disagg-profile-handler", stageOrder="prefill-first")]), "0.10.0"
            )
        )
        == []
    )


OWN_LABEL = [plugin("by-label", name, label="my.org/role", validValues=[name[0]]) for name in ("pf", "dc")]


@pytest.mark.parametrize(
    ("document", "path", "message"),
    [
        (
            disaggregated(config(prefill=["prefill-filter"], Decode=["decode-filter"])),
            "spec.router.scheduler.config.inline",
            "every request fails",
        ),
        (
            disaggregated(labels={ROLE: "decod"}),
            "spec.labels",
            "get no decode request from the pool llm-inference-pool; set the label llm-d.ai/role: decode",
        ),
        (
            disaggregated(prefill={"labels": {ROLE: "decode"}}),
            "spec.prefill.labels",
            "get no prefill request",
        ),
        (disaggregated(labels={ROLE: "both"}), "spec.labels", "also get prefill requests"),
        (
            disaggregated(config(prefill=["prefill-filter"], decode=[])),
            "spec.prefill.labels",
            "Add decode-filter",
        ),
        (disaggregated({"plugins": FILTERS}), "spec.labels", "get no decode request"),
        (
            disaggregated(
                config([*OWN_LABEL, *HANDLER], prefill=["pf"], decode=["dc"]), labels={"my.org/role": "d"}
            ),
            "spec.prefill.labels",
            "set the label my.org/role: p",
        ),
        (
            service(router=ROUTER, labels={"app.kubernetes.io/name": "other"}),
            "spec.labels",
            "Set the label app.kubernetes.io/name: llm",
        ),
    ],
)
def test_misroutes(document, path, message):
    severity, reported_path, reported = finding("role-mismatch", document)
    assert severity == "error"
    assert reported_path == path
    assert message in reported


def test_a_pod_of_another_service_is_judged_in_the_pool_that_it_joins():
    guest = service("guest", labels={"app.kubernetes.io/name": "llm", ROLE: "decod"})
    assert [each.service for each in findings("role-mismatch", disaggregated(), guest)] == ["guest"]


def test_headless_workers_in_the_pool():
    document = service(router=ROUTER, labels={"kserve.io/component": "workload"}, **TWO_PODS)
    assert finding("headless-in-pool", document)[:2] == ("error", "spec.labels")
    document["spec"]["router"] = {
        "scheduler": {
            "pool": {"spec": {"selector": {"matchLabels": {"leaderworkerset.sigs.k8s.io/worker-index": "0"}}}}
        }
    }
    assert errors(document) == []


def with_plugins(*more):
    return config([*FILTERS, *HANDLER, *more])


@pytest.mark.parametrize(
    ("faulty", "minor", "reason"),
    [
        (config() | {"plugin": []}, 9, "plugin is unknown; did you mean 'plugins'"),
        (
            config([*FILTERS, HANDLER[0], plugin("disagg-profile-handler", threshold=0)]),
            9,
            "threshold is unknown",
        ),
        (with_plugins({"name": "a"}), 9, "has no type"),
        (with_plugins(plugin("queue-scorrer")), 9, "did you mean 'queue-scorer'"),
        (with_plugins(plugin("label-selector-filter")), 8, "needs picker 0.9"),
        (with_plugins(plugin("decode-filter")), 9, "two plugins are named 'decode-filter'"),
        (with_plugins(plugin("by-label", label="k")), 9, "validValues or allowsNoLabel"),
        (config(**{"": []}), 9, "a profile has no name"),
        (config() | {"schedulingProfiles": [{"name": "a"}] * 2}, 9, "two profiles are named 'a'"),
        (config(decode=["nothing"]), 9, "pluginRef 'nothing' names no plugin"),
        (with_plugins(plugin("single-profile-handler")), 9, "2 profile handlers"),
        (config(FILTERS), 9, "several profiles need a profile handler"),
        (config([*FILTERS, plugin("single-profile-handler")]), 9, "takes one profile"),
        (config() | {"featureGates": ["flowControll"]}, 9, "feature gate"),
        (config([*FILTERS, HANDLER[1]]), 10, "is not declared"),
        (config([*FILTERS, *reversed(HANDLER)]), 9, "must be listed before"),
        (config() | {"apiVersion": "llm-d.ai/v1alpha1"}, 8, "apiVersion must be"),
        (
            config(
                [
                    *FILTERS,
                    HANDLER[0],
                    plugin("disagg-profile-handler", deciders={"prefill": ALWAYS}, decodeProfile="decode"),
                ]
            ),
            9,
            "mixes",
        ),
        (
            config(
                [
                    *FILTERS,
                    HANDLER[0],
                    plugin(
                        "disagg-profile-handler", deciders={"prefill": ALWAYS}, stageOrder="prefill-first"
                    ),
                ]
            ),
            10,
            "no prefill decider",
        ),
    ],
)
def test_refusals(faulty, minor, reason):
    (objection,) = objections(faulty, (0, minor, 0))
    assert objection.hides_routing
    assert reason in objection.reason


def test_a_refusal_depends_on_the_version_and_is_only_a_warning_where_that_is_unknown():
    late_decider = config([*FILTERS, *reversed(HANDLER)])
    assert finding("picker-refuses", disaggregated(late_decider, "0.9.0"))[0] == "error"
    assert errors(disaggregated(late_decider, "0.10.0")) == []
    undeclared = config([*FILTERS, HANDLER[-1]])
    assert finding("picker-refuses", disaggregated(undeclared, "0.10.0"))[0] == "error"
    assert finding("picker-refuses", disaggregated(undeclared, "main"))[0] == "warning"


def test_a_config_out_of_reach_says_cannot_tell_and_why():
    template = pod(
        args=["--config-file=/config/a.yaml"], volumeMounts=[{"name": "c", "mountPath": "/config"}]
    )
    document = service(
        prefill={},
        router={
            "scheduler": {"template": template | {"volumes": [{"name": "c", "configMap": {"name": "epp"}}]}}
        },
    )
    assert (
        "cannot tell which pods get which requests: the ConfigMap epp is not stated"
        in finding("routing-unknown", document)[2]
    )
    stated = {
        "cluster": {"configMaps": {"epp": {"a.yaml": yaml.safe_dump(config(decode=["decode-filter"]))}}}
    }
    assert findings("routing-unknown", document, settings=stated) == []
    assert finding("prefill-idle", document, settings=stated)[0] == "error"

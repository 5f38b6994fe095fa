import json

import pytest
import yaml

from pulumi_inference import RoleDiscovery, discover_roles
from tests.support import ROUTER, TWO_PODS, render, service

ROLE, KEY = "llm-d.ai/role", "custom.io/role"
DEFAULT = RoleDiscovery(disaggregated=True)
FILTERS = {"plugins": [{"type": "prefill-filter"}, {"type": "decode-filter"}]}
POOL = {"metadata": {"name": "pool", "namespace": "ns"}, "spec": {"endpointPickerRef": {"name": "epp"}}}


def deployment(labels, name="llama"):
    return {
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {"template": {"metadata": {"labels": labels}}},
    }


CUSTOM = RoleDiscovery(True, "my.org/pd-role", ("p",), ("d",), ("pd",))


@pytest.mark.parametrize(
    ("discovery", "workload", "role"),
    [
        (DEFAULT, None, "unknown"),
        *((DEFAULT, deployment({ROLE: role}), role) for role in ("prefill", "decode", "both")),
        (DEFAULT, deployment({ROLE: "invalid"}), "unknown"),
        *(
            (DEFAULT, deployment({"app": "a"}, name), "unknown")
            for name in ("llama-prefill-a100", "llama-decode-h100", "llama")
        ),
        (DEFAULT, deployment({}), "unknown"),
        *(
            (CUSTOM, deployment({"my.org/pd-role": value}), role)
            for value, role in (("p", "prefill"), ("d", "decode"), ("pd", "both"))
        ),
        (RoleDiscovery(True, ""), deployment({ROLE: "prefill", "": "prefill"}), "unknown"),
        (RoleDiscovery(True, ROLE, ("x",), ("x",), ("x",)), deployment({ROLE: "x"}), "prefill"),
        (RoleDiscovery(True, ROLE, (), ("x",), ("x",)), deployment({ROLE: "x"}), "decode"),
        (DEFAULT, deployment({ROLE: "Prefill"}), "unknown"),
        (RoleDiscovery(), deployment({ROLE: "prefill"}), "both"),
    ],
)
def test_detection_reads_labels_and_never_names(discovery, workload, role):
    assert discovery.role_of(workload) == role


def test_the_default_labels():
    assert RoleDiscovery() == RoleDiscovery(False, ROLE, ("prefill",), ("decode",), ("both",), None)


def cluster(*data, selector=None, labels=None, **pod):
    def metadata(name, **more):
        return {"name": name, "namespace": "ns", **more}

    volumes = [{"name": f"v{index}", "configMap": {"name": f"map{index}"}} for index in range(len(data))]
    return [
        {
            "kind": "Service",
            "metadata": metadata("epp"),
            "spec": {"selector": {"app": "epp"} if selector is None else selector},
        },
        {
            "kind": "Deployment",
            "metadata": metadata("epp", labels=labels or {"app": "epp"}),
            "spec": {"template": {"spec": {"volumes": volumes, **pod}}},
        },
        *(
            {"kind": "ConfigMap", "metadata": metadata(f"map{index}"), "data": one}
            for index, one in enumerate(data)
            if one
        ),
    ]


def mounted(config, key="config.yaml"):
    return discover_roles(POOL, cluster({key: config if isinstance(config, str) else yaml.safe_dump(config)}))


def by_label(**profiles):
    plugins = [
        {"name": name, "type": "by-label", "parameters": {"label": KEY, "validValues": values}}
        for name, values in profiles.items()
    ]
    return {
        "plugins": plugins,
        "schedulingProfiles": [{"name": name, "plugins": [{"pluginRef": name}]} for name in profiles],
    }


def custom(prefill, decode, both=(), label=KEY):
    return RoleDiscovery(True, label, tuple(prefill), tuple(decode), tuple(both))


def profile(name, *references):
    return {"name": name, "plugins": [{"pluginRef": reference} for reference in references]}


def labelled(name, label, values):
    return {"name": name, "type": "by-label", "parameters": {"label": label, "validValues": values}}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (
            {
                "plugins": [{"type": "queue-scorer"}],
                "schedulingProfiles": [profile("default", "queue-scorer")],
            },
            RoleDiscovery(),
        ),
        (FILTERS, DEFAULT),
        (json.dumps(FILTERS | {"kind": "Other", "extra": 1}), DEFAULT),
        (
            {
                **by_label(prefill=["pf"]),
                "plugins": [{"type": "decode-filter"}, labelled("prefill", KEY, ["pf"])],
            },
            DEFAULT,
        ),
        (by_label(prefill=["pf"], decode=["dc", "mixed"]), custom(["pf"], ["dc", "mixed"])),
        (by_label(prefill=["pf", "all"], decode=["dc", "all"]), custom(["pf"], ["dc"], ["all"])),
        (
            by_label(**{"Prefill-profile": ["z", "b", "pf"], "my-decode": ["b", "z"], "other": ["o"]}),
            custom(["pf"], [], ["z", "b"]),
        ),
        (by_label(**{"prefill-and-decode": ["x"]}), custom([], [], ["x"])),
        (
            {"plugins": [labelled("", KEY, ["pf"])], "schedulingProfiles": [profile("prefill", "by-label")]},
            custom(["pf"], []),
        ),
        (
            {
                "plugins": [
                    {"name": "a", "type": "by-label"},
                    labelled("b", "", ["x"]),
                    labelled("c", KEY, "x"),
                ],
                "schedulingProfiles": [profile("prefill", "dangling", "a", "b", "c")],
            },
            RoleDiscovery(),
        ),
        (
            {
                "plugins": [labelled("a", "first", ["1"]), labelled("b", "last", ["2"])],
                "schedulingProfiles": [profile("prefill", "a", "b")],
            },
            custom(["1", "2"], [], label="last"),
        ),
    ],
)
def test_extraction(config, expected):
    assert mounted(config) == discover_roles(config=config) == expected


@pytest.mark.parametrize("pool", [None, POOL | {"spec": {}}])
def test_no_pool_or_no_picker_is_no_error(pool):
    assert discover_roles(pool, cluster()) == RoleDiscovery()


@pytest.mark.parametrize(
    ("objects", "reason"),
    [
        ([], "no Service"),
        (cluster(selector={}), "no selector"),
        (cluster(labels={"app": "other"}), "no Deployment"),
        (cluster(), "no ConfigMap"),
        *((cluster({key: yaml.safe_dump(FILTERS)}), "no ConfigMap") for key in ("random-key", "data.txt")),
        (cluster({"a.yaml": "plugins: [", "b.yaml": yaml.safe_dump(FILTERS)}), "malformed"),
        (cluster({"config": "{}"}), "neither plugins nor profiles"),
    ],
)
def test_a_broken_chain_gives_the_defaults_and_the_error(objects, reason):
    discovery = discover_roles(POOL, objects)
    assert reason in discovery.error
    assert discovery == RoleDiscovery(error=discovery.error)


@pytest.mark.parametrize(
    "key", ["a.yaml", "a.yml", "a.json", "config", "epp-config", "EndpointPickerConfig", "CONFIG.YAML"]
)
def test_accepted_keys(key):
    assert mounted(FILTERS, key) == DEFAULT


def test_an_unreadable_config_map_is_passed_over():
    assert discover_roles(POOL, cluster(None, {"config": json.dumps(FILTERS)})) == DEFAULT


def test_the_file_that_the_picker_names_wins():
    container = {
        "args": ["--config-file", "/config/chosen"],
        "volumeMounts": [{"name": "v0", "mountPath": "/config"}],
    }
    assert (
        discover_roles(POOL, cluster({"a.yaml": "{}", "chosen": json.dumps(FILTERS)}, containers=[container]))
        == DEFAULT
    )


def test_each_pool_of_our_own_services_is_read_from_config_text():
    objects = render(service(router=ROUTER, prefill=TWO_PODS), service("plain", router=ROUTER))
    disaggregated, plain = (discover_roles(pool, objects) for pool in objects.all("InferencePool"))
    assert disaggregated.role_of(objects.one("LeaderWorkerSet")) == "prefill"
    assert plain == RoleDiscovery()

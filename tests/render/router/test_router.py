import pytest
import yaml

from pulumi_inference.picker.config import flags_of
from tests.support import ROUTER, adapters, finding, named, plan, pod, render, service

PICKER = "llm-kserve-router-scheduler"
TLS = {"tls": {"selfSigned": True}}


def routed(settings=None, route=None, **scheduler):
    return render(service(router={"route": route or {}, "scheduler": scheduler}), settings=settings)


def config_of(objects):
    return yaml.safe_load(flags_of(objects.container(PICKER))["config-text"])


def types_of(objects):
    return [plugin["type"] for plugin in config_of(objects)["plugins"]]


def inline(*plugins):
    return {
        "inline": {"plugins": [{"type": plugin} if isinstance(plugin, str) else plugin for plugin in plugins]}
    }


def rules_of(objects, name=None):
    return named(objects.one("HTTPRoute", name)["spec"]["rules"])


def test_several_pickers_elect_no_leader():
    assert "ha-enable-leader-election" not in flags_of(routed(replicas=3).container(PICKER))


OLD = {
    "plugins": [
        {"type": "prefill-header-handler"},
        {"type": "pd-profile-handler", "parameters": {"threshold": 10}},
    ]
}


@pytest.mark.parametrize(
    ("scheduler", "cluster"),
    [
        ({"config": {"inline": OLD}}, {}),
        (
            {"config": {"ref": {"name": "epp", "key": "c"}}},
            {"configMaps": {"demo/epp": {"c": yaml.safe_dump(OLD)}}},
        ),
        ({"template": pod(args=["--config-text", yaml.safe_dump(OLD)])}, {}),
        ({"template": pod(args=[f"-configText={yaml.safe_dump(OLD)}"])}, {}),
    ],
)
def test_a_config_from_any_place_is_brought_up_to_the_pickers_version(scheduler, cluster):
    objects = routed({"cluster": cluster}, **scheduler)
    assert config_of(objects)["plugins"] == [
        {"type": "disagg-headers-handler"},
        {"type": "prefix-based-pd-decider", "parameters": {"nonCachedTokens": 3}},
        {
            "type": "disagg-profile-handler",
            "parameters": {"deciders": {"prefill": "prefix-based-pd-decider"}},
        },
    ]
    assert objects.container(PICKER)["args"][:-1] == ["--tracing=false", "--config-text"]


def test_an_old_picker_keeps_its_old_names():
    assert config_of(routed(config={"inline": OLD}, template=pod(image="epp:v0.5.1"))) == OLD


def test_flags_that_the_picker_dropped_move_into_its_config():
    objects = routed(
        TLS, template=pod(image="epp:v0.10.0", args=["--kv-cache-usage-percentage-metric", "vllm:kv"])
    )
    plugins = named(config_of(objects)["plugins"], "type")
    assert plugins["core-metrics-extractor"]["parameters"]["engineConfigs"] == [
        {"name": "vllm", "kvUsageSpec": "vllm:kv"}
    ]
    assert plugins["metrics-data-source"]["parameters"] == {"scheme": "https"}
    assert (
        not {"kv-cache-usage-percentage-metric", "model-server-metrics-scheme"}
        & flags_of(objects.container(PICKER)).keys()
    )


def test_an_unread_config_is_mounted():
    objects = routed(config={"ref": {"name": "epp"}})
    assert flags_of(objects.container(PICKER))["config-file"] == "/etc/endpoint-picker/epp"
    assert objects.pod(PICKER)["volumes"] == [{"name": "picker-config", "configMap": {"name": "epp"}}]


def test_helpers_run_only_where_a_plugin_needs_them():
    def containers(objects):
        return list(named(objects.pod(PICKER)["containers"]))

    assert containers(routed()) == ["main"]
    assert "initContainers" not in routed().pod(PICKER)
    older = routed({"images": {"picker": "picker:v0.9.0"}}, config=inline("precise-prefix-cache-scorer"))
    assert containers(older) == ["main", "tokenizer"]
    assert containers(routed(config=inline("predicted-latency-producer"))) == [
        "main",
        "training-server",
        "prediction-server",
    ]
    server = routed(config=inline("precise-prefix-cache-scorer"))
    assert containers(server) == ["main"]
    assert server.container("llm-tokenizer")["command"][:3] == ["vllm", "launch", "render"]
    assert types_of(server) == ["token-producer", "precise-prefix-cache-producer", "prefix-cache-scorer"]
    assert (
        config_of(server)["plugins"][0]["parameters"]["vllm"]["url"]
        == "http://llm-tokenizer.demo.svc.cluster.local:8000"
    )


@pytest.mark.parametrize(
    ("router", "backend"),
    [
        ({}, ("Service", "llm-kserve-workload-svc")),
        ({"scheduler": {"pool": {"ref": {"name": "p"}}}}, ("InferencePool", "p")),
    ],
)
def test_without_a_picker_of_ours_the_route_goes_to_the_service_or_the_named_pool(router, backend):
    objects = render(service(router={"route": {}, **router}))
    (backend_ref,) = rules_of(objects)["v1-completions-path"]["backendRefs"]
    assert (backend_ref["kind"], backend_ref["name"]) == backend
    assert objects.names("InferencePool") == []
    assert objects.names("Deployment") == ["llm-kserve"]


def test_one_pool_group_in_route_sidecar_picker_and_pool():
    old = "inference.networking.x-k8s.io"
    objects = render(service(router=ROUTER, prefill={}), settings={"poolGroup": old})
    containers = (objects.container(PICKER), objects.container(container="llm-d-routing-sidecar"))
    assert [flags_of(container)["pool-group"] for container in containers] == [old, old]
    assert rules_of(objects)["v1-model-routing"]["backendRefs"][0]["group"] == old
    assert objects.one("InferencePool")["apiVersion"] == f"{old}/v1alpha2"
    assert objects.one("InferencePool")["spec"]["targetPortNumber"] == 8000


def test_hostnames_and_gateway_refs_keep_the_default_rules():
    router = {
        "route": {"http": {"spec": {"hostnames": ["a.example"]}}},
        "gateway": {"refs": [{"name": "g", "sectionName": "https"}]},
    }
    spec = render(service(router=router)).one("HTTPRoute")["spec"]
    assert spec["hostnames"] == ["a.example"]
    assert len(spec["rules"]) == 12
    assert spec["parentRefs"] == [
        {"group": "gateway.networking.k8s.io", "kind": "Gateway", "name": "g", "sectionName": "https"}
    ]


def test_the_users_own_rules_replace_ours_and_give_the_url_path():
    rule = {
        "matches": [{"path": {"value": "/chat"}}],
        "backendRefs": [{"kind": "InferencePool", "name": "llm-inference-pool"}],
    }
    (rendered,) = plan(service(router={"route": {"http": {"spec": {"rules": [rule]}}}})).services
    (own_rule,) = rendered.children[-1].manifest["spec"]["rules"]
    assert rendered.url_path == "/chat"
    assert own_rule["backendRefs"][0]["name"] == "llm-kserve-workload-svc"


def test_model_routing_can_be_turned_off():
    off = service(router=ROUTER)
    off["spec"]["annotations"] = {"serving.kserve.io/model-based-routing-enabled": "false"}
    for objects in (render(off), routed({"gateway": {"modelRouting": False}})):
        assert len(rules_of(objects)) == 10
        assert "headers" not in str(objects.one("HTTPRoute"))


@pytest.mark.parametrize(("count", "routes"), [(1, 1), (7, 1), (8, 2), (30, 4), (200, 26)])
def test_any_number_of_adapters_fits_the_limits_of_routes(count, routes):
    objects = render(service(model=adapters(count), router=ROUTER))
    matches = [[rule["matches"] for rule in route["spec"]["rules"]] for route in objects.all("HTTPRoute")]
    assert len(matches) == routes
    assert all(max(map(len, route)) <= 64 and sum(map(len, route)) <= 128 for route in matches)
    values = [
        match["headers"][0]["value"]
        for route in matches
        for rule in route
        for match in rule
        if "headers" in match
    ]
    assert len(set(values)) == count + 1
    assert len(values) == 9 * (count + 1)
    assert "lora-affinity-scorer" in types_of(objects)


def test_a_model_name_that_no_url_can_hold_is_named():
    document = service(model={"uri": "hf://o/m", "name": "/mnt/models"}, router=ROUTER)
    assert finding("no-effect", document)[1] == "spec.model.name"
    assert not any("publisher-path" in name for name in rules_of(render(document)))


def test_a_group_splits_shared_paths_and_a_stopped_member_gets_nothing():
    def member(name, weight, **more):
        return service(
            name,
            model={"uri": "hf://o/m", "name": "m"},
            router={"scheduler": {}, "route": {"group": "g", "weight": weight}},
            **more,
        )

    objects = render(
        member("stable", 9),
        member("canary", 1),
        member("old", 5, annotations={"serving.kserve.io/stop": "true"}),
    )
    rules = rules_of(objects, "stable-kserve-route")

    def shares(rule):
        return {backend["name"]: backend["weight"] for backend in rules[rule]["backendRefs"]}

    assert shares("v1-model-routing") == {
        "canary-inference-pool": 1,
        "old-inference-pool": 0,
        "stable-inference-pool": 9,
    }
    assert shares("v1-catch-all-model-routing")["canary-kserve-workload-svc"] == 1
    assert shares("v1-completions-path") == {"stable-inference-pool": 1}


def test_tls_reaches_engine_sidecar_picker_probes_and_service():
    objects = render(service(router=ROUTER, prefill={}), settings=TLS)
    sidecar = objects.container(container="llm-d-routing-sidecar")
    assert objects.flags()["ssl-certfile"] == "/var/run/kserve/tls/tls.crt"
    assert {"--secure-proxy=true", "--enable-tls=prefiller", "--tls-insecure-skip-verify=prefiller"} <= set(
        sidecar["command"]
    )
    assert {"type": "metrics-data-source", "parameters": {"scheme": "https"}} in config_of(objects)["plugins"]
    assert {
        container["readinessProbe"]["httpGet"]["scheme"] for container in (sidecar, objects.container())
    } == {"HTTPS"}
    assert objects.one("Service", "llm-kserve-workload-svc")["spec"]["ports"][0]["appProtocol"] == "https"
    assert set(objects.one("Secret")["data"].values()) == {""}


def test_the_certificate_can_be_the_users_or_cert_managers():
    own = routed({"tls": {"secretName": "mine"}})
    assert own.all("Secret") == []
    assert named(own.pod()["volumes"])["tls-certs"]["secret"] == {"secretName": "mine"}
    spec = routed({"tls": {"issuerRef": {"name": "ca", "kind": "ClusterIssuer"}}}).one("Certificate")["spec"]
    assert spec["secretName"] == "llm-kserve-self-signed-certs"
    assert spec["issuerRef"]["kind"] == "ClusterIssuer"
    assert {"llm-epp-service.demo.svc", "llm-kserve-workload-svc.demo.svc.cluster.local"} <= set(
        spec["dnsNames"]
    )
    assert routed().all("Secret") == []

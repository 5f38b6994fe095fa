"""Writes Envoy's configuration as files that it watches, so a change leaves running requests alone.

https://www.envoyproxy.io/docs/envoy/latest/start/quick-start/configuration-dynamic-filesystem
"""

import json
from pathlib import Path

from pulumi_inference.facts.kinds import Manifest
from tools.serving.cluster import Cluster, Endpoint
from tools.serving.files import GATEWAY_SOCKET
from tools.serving.gateway import routes
from tools.serving.gateway.backends import tls_addresses
from tools.serving.gateway.protos import extension, typed

HEALTH_PATH = "/healthz"
# Where the picker puts its choice: https://github.com/kubernetes-sigs/gateway-api-inference-extension,
# docs/proposals/004-endpoint-picker-protocol.
_CHOICE_NAMESPACE, _CHOICE_KEY = "envoy.lb", "x-gateway-destination-endpoint"
_ACCESS_LOG = (
    "%START_TIME% %REQ(:METHOD)% %REQ(:PATH)% %RESPONSE_CODE% %RESPONSE_CODE_DETAILS% %UPSTREAM_HOST%\n"
)


def _tls(*protocols: str) -> Manifest:
    context = {"alpn_protocols": protocols}
    return extension("tls", "transport_sockets.tls.v3.UpstreamTlsContext", common_tls_context=context)


def _policy(name: str, type_name: str, **fields: object) -> Manifest:
    config = extension(name, f"load_balancing_policies.{type_name}", **fields)
    return {"policies": [{"typed_extension_config": config}]}


_TO_PICKER: Manifest = {
    "typed_extension_protocol_options": {
        "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": typed(
            "extensions.upstreams.http.v3.HttpProtocolOptions",
            explicit_http_config={"http2_protocol_options": {}},
        )
    },
}
_TO_SERVICE: Manifest = {
    "transport_socket_matches": [{"name": "tls", "match": {"tls": True}, "transport_socket": _tls()}]
}
_TO_POOL = _TO_SERVICE | {
    "load_balancing_policy": _policy(
        "picked",
        "override_host.v3.OverrideHost",
        override_host_sources=[{"metadata": {"key": _CHOICE_NAMESPACE, "path": [{"key": _CHOICE_KEY}]}}],
        fallback_policy=_policy("round_robin", "round_robin.v3.RoundRobin"),
    )
}


def _load_assignment(name: str, endpoints: list[Endpoint], with_tls: set[str]) -> Manifest:
    """Pods that are not ready are listed too: the picker may name one before Envoy learns that it is."""
    listed = [
        {
            "endpoint": {"address": {"socket_address": {"address": address, "port_value": port}}},
            "health_status": "HEALTHY" if is_ready else "UNHEALTHY",
            "metadata": {"filter_metadata": {"envoy.transport_socket_match": {"tls": address in with_tls}}},
        }
        for address, port, is_ready in endpoints
    ]
    return typed(
        "config.endpoint.v3.ClusterLoadAssignment", cluster_name=name, endpoints=[{"lb_endpoints": listed}]
    )


class EnvoyConfig:
    """The files from which Envoy reads its listeners, routes and clusters."""

    def __init__(self, folder: Path, cluster: Cluster) -> None:
        self._folder, self._cluster = folder, cluster
        self._texts: dict[str, str] = {}
        folder.mkdir(exist_ok=True)
        self._write("bootstrap", self._bootstrap())
        self._update()
        self.arguments = ["--config-path", str(self._file("bootstrap")), "--disable-hot-restart"]
        self.arguments += ["--concurrency", "1", "--file-flush-interval-msec", "200"]

    async def keep_current(self) -> None:
        async for _ in self._cluster.changes():
            self._update()

    def _file(self, name: str) -> Path:
        return self._folder / f"{name}.json"

    def _source(self, name: str) -> Manifest:
        return {"path_config_source": {"path": str(self._file(name))}}

    def _write(self, name: str, content: Manifest) -> None:
        """Envoy reads a file again when another is moved into its place."""
        text = json.dumps(content)
        if self._texts.get(name) != text:
            self._texts[name] = text
            draft = self._folder / "draft"
            draft.write_text(text)
            draft.replace(self._file(name))

    def _update(self) -> None:
        """Writes endpoints, clusters and routes in this order, since each names the one before."""
        with_tls, clusters = tls_addresses(self._cluster), []
        for backend in routes.backends_of_routes(self._cluster):
            upstreams = [(backend.name, backend.endpoints, _TO_POOL if backend.picker else _TO_SERVICE)]
            if backend.picker:
                tls = {"transport_socket": _tls("h2")} if backend.picker.serves_tls else {}
                upstreams.append((backend.picker.name, backend.picker.endpoints, _TO_PICKER | tls))
            for name, endpoints, options in upstreams:
                self._write(name, {"resources": [_load_assignment(name, endpoints, with_tls)]})
                clusters.append(self._envoy_cluster(name) | options)
        self._write("clusters", {"resources": clusters})

        health = {"match": {"path": HEALTH_PATH}, "direct_response": {"status": 200}}
        host = {"name": "all", "domains": ["*"], "routes": [health, *routes.envoy_routes(self._cluster)]}
        table = typed("config.route.v3.RouteConfiguration", name="routes", virtual_hosts=[host])
        self._write("routes", {"resources": [table]})

    def _envoy_cluster(self, name: str) -> Manifest:
        return typed(
            "config.cluster.v3.Cluster",
            name=name,
            type="EDS",
            eds_cluster_config={"eds_config": self._source(name)},
            # By default Envoy uses unready pods once they are the majority, and delays updates by a second.
            common_lb_config={"healthy_panic_threshold": {"value": 0}, "update_merge_window": "0s"},
        )

    def _bootstrap(self) -> Manifest:
        choice = {"untyped": [_CHOICE_NAMESPACE]}
        # It does nothing until a route to a pool overrides its mode and its server.
        ask_picker = extension(
            routes.PICKER_FILTER,
            "filters.http.ext_proc.v3.ExternalProcessor",
            grpc_service={"envoy_grpc": {"cluster_name": "none"}},
            processing_mode={"request_header_mode": "SKIP", "response_header_mode": "SKIP"},
            message_timeout="3600s",
            metadata_options={"forwarding_namespaces": choice, "receiving_namespaces": choice},
        )
        log_format = {"text_format_source": {"inline_string": _ACCESS_LOG}}
        http = extension(
            "http",
            "filters.network.http_connection_manager.v3.HttpConnectionManager",
            stat_prefix="gateway",
            rds={"route_config_name": "routes", "config_source": self._source("routes")},
            http_filters=[ask_picker, extension("router", "filters.http.router.v3.Router")],
            access_log=[extension("log", "access_loggers.stream.v3.StdoutAccessLog", log_format=log_format)],
            stream_idle_timeout="0s",
        )
        listener = {"address": {"pipe": {"path": GATEWAY_SOCKET}}, "filter_chains": [{"filters": [http]}]}
        return {
            "node": {"id": "gateway", "cluster": "sandbox"},
            "static_resources": {"listeners": [listener]},
            "dynamic_resources": {"cds_config": self._source("clusters")},
        }

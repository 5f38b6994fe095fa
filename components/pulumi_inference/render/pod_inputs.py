"""What a user has written that reaches a service's pods.

Unlike the rendered pods, it stays the same when a release changes a default. So it tells whether a user has
changed pods that are being kept. A field counts unless it is named here, so a new one is never missed.
"""

import json
from typing import Any

from pulumi_inference.facts import labels
from pulumi_inference.loading.services import KServeService, MotorService, Service
from pulumi_inference.spec.settings import Settings
from pulumi_inference.spec.storage_container import storage_container_for

_BUDGET = {"disruption_budget": True, "max_disrupted": True}
_THRESHOLDS = dict.fromkeys(("queue_depth", "kv_cache_usage", "polling_interval", "cooldown_period"), True)
_NOT_IN_PODS_OF_A_WORKLOAD: dict[str, Any] = {
    "replicas": True,
    "rollout_strategy": True,
    "availability": _BUDGET,
    "scaling": {"min_replicas": True, "max_replicas": True, "keda": _THRESHOLDS},
}
_NOT_IN_PODS_OF_A_SPEC: dict[str, Any] = {
    **_NOT_IN_PODS_OF_A_WORKLOAD,
    "prefill": _NOT_IN_PODS_OF_A_WORKLOAD,
    "base_refs": True,
    "router": {"route": True, "gateway": True, "ingress": True, "scheduler": {"replicas": True}},
}
_SETTINGS_NOT_IN_PODS: dict[str, Any] = {
    **dict.fromkeys(("defaults", "create_namespace", "wait", "protect", "errors_as_warnings"), True),
    **dict.fromkeys(("checks", "gateway", "prometheus", "models"), True),
    "availability": _BUDGET,
    "cluster": dict.fromkeys(("claims", "node_pools", "budget", "accelerator_memory"), True),
}


def _without_empty(value: Any) -> Any:
    """Drops the mappings that hold nothing once the fields above are gone."""
    if not isinstance(value, dict):
        return value
    kept = {key: _without_empty(item) for key, item in value.items()}
    return {key: item for key, item in kept.items() if item != {}}


def _downloads(service: KServeService, settings: Settings) -> list[Any]:
    downloads = []
    for uri in service.uris.values():
        container = storage_container_for(uri, service.storage_containers)
        downloads.append([service.uri_to_download(uri, settings), container and container.changes])
    return downloads


def _of_gpu_service(service: KServeService, settings: Settings) -> list[Any]:
    spec, facts = service.document.spec, settings.facts_of(service.model_name, service.model_uri)
    stated = settings.model_dump(by_alias=True, exclude_unset=True, exclude=_SETTINGS_NOT_IN_PODS)
    return [
        service.labels,
        {key: value for key, value in service.annotations.items() if not key.startswith(labels.OWN_PREFIX)},
        _without_empty(spec.model_dump(by_alias=True, exclude_unset=True, exclude=_NOT_IN_PODS_OF_A_SPEC)),
        # These sections take effect even where they are empty.
        [
            section is not None
            for section in (spec.prefill, spec.tracing, spec.router and spec.router.scheduler)
        ],
        [workload.worker is not None for _, workload in spec.slots],
        _without_empty(stated),
        [settings.gateway.picker_tls, settings.prometheus.pod_monitors, facts and facts.weights],
        _downloads(service, settings),
    ]


def _of_set(service: MotorService, settings: Settings) -> list[Any]:
    # Here, so that a check without Ascend does not wait for this import.
    from pulumi_inference.ascend.render.boot_state import written_for_pods

    written = [_without_empty(written_for_pods(service.motor)), settings.common_labels]
    if (
        isinstance(service, KServeService)
        and (ascend := service.document.spec.ascend)
        and not ascend.model_path
    ):
        storage = settings.storage.model_dump(by_alias=True, exclude_unset=True)
        written += [_downloads(service, settings), storage, ascend.service_account_name]
    return written


def pod_inputs(service: Service, settings: Settings) -> str:
    """Returns them as JSON."""
    if isinstance(service, MotorService):
        return json.dumps(_of_set(service, settings), sort_keys=True)
    assert isinstance(service, KServeService)
    return json.dumps(_of_gpu_service(service, settings), sort_keys=True)

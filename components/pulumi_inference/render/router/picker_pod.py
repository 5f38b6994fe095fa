"""The endpoint picker's pod."""

from pulumi_inference.facts import defaults, kinds, kubelet, names, variables
from pulumi_inference.facts.images import Version
from pulumi_inference.facts.workloads import LEADER_ELECTION
from pulumi_inference.picker import capabilities, vocabulary
from pulumi_inference.picker.config import flags_of, go_flags, is_true, plugins_of
from pulumi_inference.render.availability import spread
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.render.pods.tracing import tracing_variables
from pulumi_inference.render.router import latency_predictor, tokenizer
from pulumi_inference.render.router.picker_config import (
    CONFIG_FLAGS,
    DEFAULT_KEY,
    ChosenPickerConfig,
    choose_config,
)
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.router import SCHEDULER, Scheduler

_CONFIG_FOLDER = "/etc/endpoint-picker"
_POOL_GROUP = "pool-group"
SIDE = "picker"


def _command(ctx: KServeContext) -> list[str]:
    values = {
        "pool-name": ctx.child(names.POOL),
        "pool-namespace": ctx.namespace,
        _POOL_GROUP: ctx.settings.pool_group,
        "zap-encoder": "json",
        "grpc-port": defaults.PICKER_PORTS["grpc"],
        "grpc-health-port": defaults.PICKER_PORTS["grpc-health"],
    }
    if ctx.tls:
        values |= {
            "enable-cert-reload": "true",
            "secure-serving": "true",
            "model-server-metrics-scheme": "https",
            "cert-path": defaults.TLS_PATH,
        }
    if not ctx.settings.gateway.picker_tls:
        values["secure-serving"] = "false"
    return ["/app/epp", *(f"--{name}={value}" for name, value in values.items())]


def _health(service: str, delay: int) -> Fields:
    return {"grpc": {"port": defaults.PICKER_PORTS["grpc-health"], "service": service}, **parts.timing(delay)}


def _startup_probe(flags: dict[str, str]) -> Fields:
    """Keeps a new picker unready until it takes requests. Its health port opens seconds earlier.

    https://github.com/kubernetes-sigs/gateway-api-inference-extension/blob/v1.4.0/cmd/epp/runner/health.go
    """
    port = flags.get("grpc-port", "")
    if not (port.isdecimal() and 0 < int(port) < 2**16) or is_true(flags.get(LEADER_ELECTION, "false")):
        return {}
    timing = parts.timing(period=2, failures=defaults.STARTUP_SECONDS // 2)
    return {"startupProbe": {"tcpSocket": {"port": int(port)}, **timing}}


def _without(words: list[str], flags: set[str]) -> list[str]:
    gone = {index for flag in go_flags(words) if flag.name in flags for index in range(flag.start, flag.stop)}
    return [word for index, word in enumerate(words) if index not in gone]


def _added_flags(ctx: KServeContext, scheduler: Scheduler, present: dict[str, str]) -> list[str]:
    wanted = {}
    if ctx.document.spec.tracing:
        wanted["tracing"] = "true"
    elif not _names_a_collector(scheduler):
        wanted["tracing"] = "false"
    if ctx.settings.prometheus.pod_monitors:
        # A PodMonitor has no token to show.
        wanted["metrics-endpoint-auth"] = "false"
    return [f"--{name}={value}" for name, value in wanted.items() if name not in present]


def _corrected_pool_group(ctx: KServeContext, flags: dict[str, str]) -> list[str]:
    """Returns the flag that takes the place of one which names another group than the pool's."""
    group = ctx.settings.pool_group
    if flags.get(_POOL_GROUP, group) == group:
        return []
    ctx.note((*SCHEDULER, "template"), f"its --{_POOL_GROUP} is replaced, since the pool is in {group}")
    return [f"--{_POOL_GROUP}={group}"]


def _names_a_collector(scheduler: Scheduler) -> bool:
    variables = container_named(scheduler.template, defaults.MAIN).get("env", ())
    return any(variable["name"].startswith("OTEL_") for variable in variables)


def _outlast_engines(ctx: KServeContext, pod: Fields, user_pod: Fields, *, drains: bool) -> None:
    """Keeps a stopping picker up for as long as an engine may stream through it."""
    grace = max(defaults.GRACE_SECONDS, *(server.leader.grace_seconds for server in ctx.rendered.servers))
    grace = pod["terminationGracePeriodSeconds"] = user_pod.get("terminationGracePeriodSeconds", grace)
    main = container_named(pod, defaults.MAIN)
    if not drains and grace > vocabulary.SHUTDOWN_SECONDS:
        main["lifecycle"] = {"preStop": {"sleep": {"seconds": grace - vocabulary.SHUTDOWN_SECONDS}}}


def picker_pod(
    ctx: KServeContext, scheduler: Scheduler, version: Version, account: str, *, is_version_stated: bool
) -> tuple[Fields, ChosenPickerConfig]:
    """Returns the pod's spec and its config. `account` holds the credentials for a tokenizer's download."""
    user_pod = scheduler.template or {}
    user_main = container_named(user_pod, defaults.MAIN)
    main = parts.container(
        defaults.MAIN,
        ctx.settings.image("picker"),
        read_only=True,
        command=_command(ctx),
        ports=[parts.port(number, name) for name, number in defaults.PICKER_PORTS.items()],
        env=variables.from_values({"SSL_CERT_DIR": parts.CERTIFICATE_FOLDERS}),
        resources=parts.resources(("1", "2Gi"), ("6", "16Gi")),
        livenessProbe=_health("liveness", 5),
        readinessProbe=_health("readiness", 30) | parts.timing(period=2, timeout=5, failures=15),
    )
    flags = flags_of(main | {key: user_main[key] for key in ("command", "args") if user_main.get(key)})
    choice = choose_config(ctx, scheduler, version, flags)
    pod = parts.new_pod(ctx, main) | spread(ctx, ctx.document.spec, SIDE, kinds.DEPLOYMENT)
    _outlast_engines(ctx, pod, user_pod, drains=is_version_stated and capabilities.DRAINS.is_in(version))
    main |= _startup_probe(flags)
    parts.mount_certificate(ctx, pod, main, user_main)
    if choice.tokenizer_sidecar:
        tokenizer.add_sidecar(ctx, pod, main, user_pod, account)
    if plugins_of(choice.config or {}, vocabulary.LATENCY_PRODUCER):
        latency_predictor.add_servers(ctx, pod, main)
    if tracing := ctx.document.spec.tracing:
        main["env"] += tracing_variables(ctx, tracing, "inference-scheduler")

    config_flags = ["--config-text", kubelet.literal(choice.text)] if choice.is_ours_to_write else []
    if not choice.text and scheduler.config and (reference := scheduler.config.ref):
        # Nobody has read the ConfigMap, so the picker does.
        parts.mount(
            pod, main, "picker-config", _CONFIG_FOLDER, {"configMap": {"name": reference.name}}, readOnly=True
        )
        config_flags = [f"--config-file={_CONFIG_FOLDER}/{reference.key or DEFAULT_KEY}"]

    pod = parts.merged(ctx, pod, user_pod, (*SCHEDULER, "template"))
    main = container_named(pod, defaults.MAIN)
    replaced = choice.absorbed | set(CONFIG_FLAGS if config_flags else ())
    group_flags = _corrected_pool_group(ctx, flags)
    if group_flags:
        replaced.add(_POOL_GROUP)
    main["command"] = _without(main["command"], replaced)
    main["args"] = [
        *_without(main.get("args", []), replaced),
        *_added_flags(ctx, scheduler, flags),
        *group_flags,
        *config_flags,
    ]
    if not main["args"]:
        del main["args"]
    return pod, choice

"""The routing sidecar of decode pods: it calls the prefill pod that the picker names, then the engine."""

from pulumi_inference.facts import defaults, kinds, names, variables
from pulumi_inference.facts.sidecar import GUARD_FLAG, SidecarRelease
from pulumi_inference.picker.config import flags_of
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.spec.layout import container_named

_TLS_STAGES = ("decoder", "prefiller")


def declared_in(user_pod: Fields | None) -> Fields:
    return container_named(user_pod, defaults.SIDECAR, "initContainers")


def pool_name(ctx: KServeContext) -> str:
    router = ctx.document.spec.router
    return router.pool_ref.name if router and router.pool_ref else ctx.child(names.POOL)


def has_pool(ctx: KServeContext) -> bool:
    router = ctx.document.spec.router
    return bool(router and router.scheduler)


def _guard_would_block(ctx: KServeContext, image: str) -> bool:
    has_v1_pool = has_pool(ctx) and ctx.settings.pool_kind is kinds.POOL
    return has_v1_pool and SidecarRelease.of_image(image).guard_allows_nobody


def _tls_flags(release: SidecarRelease) -> list[str]:
    # It dials pods by address, and no certificate that is made beforehand can name those.
    if release.has_current_flags:
        options = ("enable-tls", "tls-insecure-skip-verify")
        flags = [f"--{option}={stage}" for option in options for stage in _TLS_STAGES]
    else:
        options = ("use-tls", "tls-insecure-skip-verify")
        flags = [f"--{stage}-{option}=true" for option in options for stage in _TLS_STAGES]
    return [f"--cert-path={defaults.TLS_PATH}", *flags]


def _command(
    ctx: KServeContext, image: str, user_flags: dict[str, str], engine_port: int, ranks: int
) -> list[str]:
    release = SidecarRelease.of_image(image)
    # The newer flag would win over the older one in the user's `args`.
    takes_newer_flag = release.has_model_server_port_flag and "vllm-port" not in user_flags
    port_flag = "model-server-port" if takes_newer_flag else "vllm-port"
    is_guarded = GUARD_FLAG in user_flags or not _guard_would_block(ctx, image)
    connector_flag = "kv-connector" if release.has_current_flags else "connector"
    command = [
        "/app/pd-sidecar",
        f"--port={defaults.SERVING_PORT}",
        f"--{port_flag}={engine_port}",
        f"--{connector_flag}={ctx.engine.sidecar_connector}",
        f"--{GUARD_FLAG}={str(is_guarded).lower()}",
    ]
    if release.has_pool_group_flag:
        command.append(f"--pool-group={ctx.settings.pool_group}")
    if release.has_current_flags:
        command.append(f"--inference-pool={ctx.namespace}/{pool_name(ctx)}")
    command.append(f"--secure-proxy={str(ctx.tls).lower()}")
    if ctx.tls:
        command += _tls_flags(release)
    if ranks > 1:
        command.append(f"--data-parallel-size={ranks}")
    return command


def add_sidecar(ctx: KServeContext, pod: Fields, user_pod: Fields, engine_port: int, ranks: int) -> None:
    """Adds the sidecar. It serves `ranks` ports, each for the engine's port as far above `engine_port`."""
    declared = declared_in(user_pod)
    image = declared.get("image") or ctx.settings.image("sidecar")
    health = ("/health", defaults.SERVING_PORT)
    sidecar = parts.container(
        defaults.SIDECAR,
        image,
        read_only=False,
        restartPolicy="Always",
        command=_command(ctx, image, flags_of(declared), engine_port, ranks),
        ports=[parts.port(defaults.SERVING_PORT + rank) for rank in range(ranks)],
        env=[
            variables.from_field("INFERENCE_POOL_NAMESPACE", "metadata.namespace"),
            *variables.from_values(
                {"SSL_CERT_DIR": parts.CERTIFICATE_FOLDERS, "INFERENCE_POOL_NAME": pool_name(ctx)}
            ),
        ],
        livenessProbe=parts.http_probe(*health, tls=ctx.tls, delay=10, timeout=10),
        readinessProbe=parts.http_probe(*health, tls=ctx.tls, delay=10, timeout=5, failures=10),
    )
    if ranks > 1:
        sidecar["env"].append(variables.from_field("POD_IP", "status.podIP"))
    parts.mount_certificate(ctx, pod, sidecar, declared)
    pod["initContainers"].append(sidecar)

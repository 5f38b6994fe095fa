"""The routing sidecar of decode pods: it calls the prefill pod that the picker names, then the engine."""

from pulumi_inference.facts import defaults, names
from pulumi_inference.render import pods
from pulumi_inference.render.context import Context
from pulumi_inference.render.pods import Fields
from pulumi_inference.spec.layout import container_named


def declared_in(written: Fields | None) -> Fields:
    return container_named(written, defaults.SIDECAR, "initContainers")


def pool_name(ctx: Context) -> str:
    router = ctx.document.spec.router
    return router.pool_ref.name if router and router.pool_ref else ctx.child(names.POOL)


def has_pool(ctx: Context) -> bool:
    router = ctx.document.spec.router
    return bool(router and router.scheduler)


def add_sidecar(ctx: Context, pod: Fields, written: Fields) -> None:
    command = [
        "/app/pd-sidecar",
        f"--port={defaults.SERVING_PORT}",
        f"--vllm-port={defaults.PORT_BEHIND_SIDECAR}",
        "--kv-connector=nixlv2",
        "--enable-ssrf-protection=true",
        f"--pool-group={ctx.settings.pool_group}",
        f"--inference-pool={ctx.namespace}/{pool_name(ctx)}",
        f"--secure-proxy={str(ctx.tls).lower()}",
    ]
    if ctx.tls:
        # It dials pods by address, and no certificate that is made beforehand can name those.
        options = ("enable-tls", "tls-insecure-skip-verify")
        command.append(f"--cert-path={defaults.TLS_PATH}")
        command += [f"--{option}={stage}" for option in options for stage in ("decoder", "prefiller")]
    health = ("/health", defaults.SERVING_PORT)
    sidecar = pods.container(
        defaults.SIDECAR,
        ctx.settings.image("sidecar"),
        read_only=False,
        restartPolicy="Always",
        command=command,
        ports=[pods.port(defaults.SERVING_PORT)],
        env=[
            pods.from_field("INFERENCE_POOL_NAMESPACE", "metadata.namespace"),
            *pods.variables(
                {"SSL_CERT_DIR": pods.CERTIFICATE_FOLDERS, "INFERENCE_POOL_NAME": pool_name(ctx)}
            ),
        ],
        livenessProbe=pods.http_probe(*health, tls=ctx.tls, delay=10, timeout=10),
        readinessProbe=pods.http_probe(*health, tls=ctx.tls, delay=10, timeout=5, failures=10),
    )
    pods.mount_certificate(ctx, pod, sidecar, declared_in(written))
    pod["initContainers"].append(sidecar)

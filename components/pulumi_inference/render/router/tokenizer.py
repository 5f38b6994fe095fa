"""The tokenizer that some of the picker's plugins need: beside the picker, or as a server of its own."""

import posixpath

from pulumi_inference.engines.vllm.launcher import tokenizer_command
from pulumi_inference.facts import defaults, kinds, labels, names, variables
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.render.pod import Pod
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.render.pods.storage import attach_weights
from pulumi_inference.render.rendered import ROUTER
from pulumi_inference.spec.router import SCHEDULER, Scheduler

_HEALTH_PORT = 8082


def add_sidecar(ctx: KServeContext, pod: Fields, picker: Fields, user_pod: Fields, account: str) -> None:
    health = ("/healthz", _HEALTH_PORT)
    sidecar = parts.container(
        defaults.TOKENIZER,
        ctx.settings.image("tokenizer"),
        read_only=True,
        workingDir=defaults.MODEL_PATH,
        ports=[parts.port(_HEALTH_PORT, "health")],
        env=variables.from_values({"TOKENIZERS_DIR": defaults.MODEL_PATH}),
        resources=parts.resources(("256m", "500Mi")),
        startupProbe=parts.http_probe(*health, delay=5, timeout=5, failures=60),
        livenessProbe=parts.http_probe(*health, period=15, timeout=5),
        readinessProbe=parts.http_probe(*health, timeout=5),
    )
    pod["containers"].append(sidecar)
    parts.mount(pod, sidecar, "tokenizer-tmp", "/tmp")
    parts.mount(pod, sidecar, "tokenizer-cache", "/.cache")
    for holder in (picker, sidecar):
        parts.mount(pod, holder, "tokenizer-uds", posixpath.dirname(defaults.TOKENIZER_SOCKET))
    attach_weights(ctx, pod, sidecar, user_pod, account, tokenizer_only=True)


def add_server(ctx: KServeContext, scheduler: Scheduler, named_account: str) -> None:
    user_pod = (scheduler.tokenizer and scheduler.tokenizer.template) or {}
    number, port_name = defaults.SERVING_PORT, "render-http"
    main = parts.container(
        defaults.MAIN,
        ctx.settings.image("tokenizer_server"),
        read_only=False,
        command=tokenizer_command(number),
        ports=[parts.port(number, port_name)],
        env=variables.from_values({"HOME": "/tmp", "USER": "tokenizer"}),
        resources=parts.resources(("1", "4Gi"), ("4", "12Gi")),
        startupProbe=parts.http_probe("/health", number, timeout=5, failures=60),
        readinessProbe=parts.http_probe("/health", number, timeout=5),
    )
    # The image names no user, and runAsNonRoot refuses root.
    main["securityContext"]["runAsUser"] = 65532
    pod = parts.new_pod(ctx, main) | drop_empty({"serviceAccountName": named_account})
    parts.mount(pod, main, "tmp-dir", "/tmp")
    attach_weights(ctx, pod, main, user_pod, named_account or "default", tokenizer_only=True)
    selector = ctx.selector(defaults.TOKENIZER)
    server_labels = ctx.base_labels() | {labels.COMPONENT: defaults.TOKENIZER} | selector
    path = (*SCHEDULER, "tokenizer", "template")
    template = {"metadata": {"labels": server_labels}, "spec": parts.merged(ctx, pod, user_pod, path)}
    ctx.rendered.other_pods.append(Pod(template=template, path=path, user_spec=user_pod))
    spec = {"replicas": 1, "selector": {"matchLabels": selector}, "template": template}
    spec |= parts.progress_deadline(template)
    ctx.add(ROUTER, kinds.DEPLOYMENT, names.TOKENIZER, server_labels, {"spec": spec})
    ports = [{"name": port_name, "protocol": "TCP", "port": number, "targetPort": number}]
    ctx.add(
        ROUTER,
        kinds.SERVICE,
        names.TOKENIZER,
        server_labels,
        {"spec": {"selector": selector, "ports": ports}},
    )

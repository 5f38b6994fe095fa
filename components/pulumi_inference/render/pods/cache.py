"""The setting `storage.cache`: a Job downloads each model once, into a claim that its pods share."""

import json
import re
from pathlib import Path

from pulumi_inference.facts import defaults, kinds, kubelet, labels, names, sources
from pulumi_inference.reading import placeholders
from pulumi_inference.reading.errors import FieldError, FieldPath
from pulumi_inference.reading.merge import merge
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.render.pod import DownloadPod
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.downloader import downloader, stack_changes, takes_kserves_arguments
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.render.rendered import OWN, Download, Rendered
from pulumi_inference.spec.adapters import short_digest
from pulumi_inference.spec.base import INT32
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.settings import Cache

_URI: FieldPath = ("spec", "model", "uri")
_DOWNLOAD_ONCE = Path(__file__).with_name("download_once.sh")
_WAIT = 'trap "exit 1" TERM; until [ -e "$2/.download-complete" ]; do sleep 2; done'
_DECIDE_THE_CONTENT = ("AWS_ENDPOINT_URL", "STORAGE_ALLOW_PATTERNS", "STORAGE_IGNORE_PATTERNS")
_CLAIM = {"claimName": defaults.CACHE_CLAIM}


def mounts_own_volume(user_container: Fields, path: str) -> bool:
    """Tells whether the user has given the weights a volume, into which the pod then downloads them."""
    return any(kubelet.is_within(path, one["mountPath"]) for one in user_container.get("volumeMounts", ()))


def _folder(ctx: KServeContext, changes: Fields, account: str) -> str:
    """Names a folder after the model, and after all else that decides which files arrive."""
    uri = ctx.to_download(ctx.document.spec.model.uri)
    origin: list[object] = [
        uri,
        *(one for one in changes.get("env", ()) if one["name"] in _DECIDE_THE_CONTENT),
    ]
    if sources.source_of(uri) is sources.S3:
        # An account's annotations may name another store, and are known only after a look-up.
        endpoint = ctx.document.metadata.annotations.get(labels.S3_ANNOTATIONS["endpoint"])
        origin += [endpoint or ctx.settings.storage.s3.endpoint, account]
    digest = short_digest(placeholders.PATTERN.sub("", json.dumps(origin, sort_keys=True)))
    without_credentials = uri.partition("://")[2].partition("?")[0].rpartition("@")[2]
    return f"{re.sub('[^A-Za-z0-9]+', '-', without_credentials)[-100:].strip('-')}-{digest}"


def _restricted(ctx: KServeContext, name: str, image: str, *, read_only: bool) -> Fields:
    container = parts.container(name, image, read_only=read_only)
    if not ctx.settings.cluster.assigns_users:
        container["securityContext"]["runAsUser"] = defaults.DOWNLOADER_USER
    return container


def _job_pod(
    ctx: KServeContext, cache: Cache, user_pod: Fields, own: Fields, folder: str, account: str
) -> Fields:
    uri, target = ctx.document.spec.model.uri, f"{defaults.CACHE_PATH}/{folder}"
    pod: Fields = {
        "restartPolicy": "OnFailure",
        "enableServiceLinks": False,
        # A shell that is process 1 ignores SIGTERM, and a download can be cut off at any point.
        "terminationGracePeriodSeconds": 1,
        "volumes": [],
        **{key: user_pod[key] for key in ("imagePullSecrets", "tolerations") if key in user_pod},
        **drop_empty({"serviceAccountName": account}),
    }
    if not ctx.settings.cluster.assigns_users:
        pod["securityContext"] = {
            "fsGroup": defaults.DOWNLOADER_USER,
            "fsGroupChangePolicy": "OnRootMismatch",
        }
    ours = downloader(ctx, pod, {target: uri}, user_pod, account or "default", tokenizer_only=False)
    container = merge(_restricted(ctx, defaults.DOWNLOADER, "", read_only=False), ours)
    service = {"fieldRef": {"apiVersion": "v1", "fieldPath": f"metadata.labels['{labels.SERVICE}']"}}
    container["env"].append({"name": "SERVICE_NAME", "valueFrom": service})
    parts.mount(pod, container, defaults.CACHE_VOLUME, defaults.CACHE_PATH, {"persistentVolumeClaim": _CLAIM})
    container["args"] += container.get("command") or [defaults.DOWNLOADER_ENTRYPOINT]
    container["command"] = ["sh", "-c", kubelet.literal(_DOWNLOAD_ONCE.read_text()), "download-once"]
    mounted = {mount["name"] for mount in own.get("volumeMounts", ())}
    volumes = [volume for volume in user_pod.get("volumes", ()) if volume["name"] in mounted]
    pod = merge(
        merge(pod | {"containers": [container]}, cache.template), {"containers": [own], "volumes": volumes}
    )
    return parts.normalize_pod(pod)


def _why_not_cached(ctx: KServeContext, changes: Fields) -> FieldError | None:
    model, outcome = ctx.document.spec.model, "so each pod downloads the model, and storage.cache is not used"
    if model.confidential and model.confidential.enabled:
        return FieldError(
            ("spec", "model", "confidential"), f"decrypted weights must not be shared, {outcome}"
        )
    if placeholders.is_pending(model.uri):
        return FieldError(_URI, f"is an Output, and the cache needs it to name a folder, {outcome}")
    if "image" in changes and not (takes_kserves_arguments(changes) or changes.get("command")):
        return FieldError(_URI, f"its downloader is not KServe's and states no command, {outcome}")
    return None


def add_download(ctx: KServeContext, cache: Cache) -> None:
    """Adds the claim and the Job, where the model is one to download. Pods come after this."""
    spec = ctx.document.spec
    user_pod = {} if spec.ascend else spec.template or {}
    is_mounted = sources.scheme_of(spec.model.uri) in sources.MOUNTED_SCHEMES or (
        spec.ascend and spec.ascend.model_path
    )
    has_own_volume = mounts_own_volume(container_named(user_pod, defaults.MAIN), defaults.MODEL_PATH)
    if is_mounted or has_own_volume or not spec.storage_initializer.enabled:
        return
    written = container_named(user_pod, defaults.DOWNLOADER, "initContainers")
    own = {key: value for key, value in written.items() if key not in ("command", "args")}
    own["name"] = defaults.DOWNLOADER
    changes = merge(
        merge(stack_changes(ctx, spec.model.uri), container_named(cache.template, defaults.DOWNLOADER)), own
    )
    if reason := _why_not_cached(ctx, changes):
        ctx.note(reason.path, reason.message)
        return
    account = (spec.ascend.service_account_name if spec.ascend else user_pod.get("serviceAccountName")) or ""
    folder = _folder(ctx, changes, account)
    claim = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": cache.size}}}
    claim |= drop_empty({"storageClassName": cache.storage_class_name})
    ctx.add(OWN, kinds.CLAIM, names.CACHE, {}, {"spec": claim}, name=defaults.CACHE_CLAIM)
    # Without KServe's labels, so that no pool or Service of the user's selects this pod.
    pod_labels = {labels.SERVICE: ctx.name, labels.SIDE: labels.DOWNLOAD}
    template = {
        "metadata": {"labels": pod_labels},
        "spec": _job_pod(ctx, cache, user_pod, own, folder, account),
    }
    # It keeps trying, so that it ends by itself once a token or a proxy has been fixed.
    job_spec = {"backoffLimit": INT32, "podReplacementPolicy": "Failed", "template": template}
    suffix = f"{names.DOWNLOAD}-{folder.rpartition('-')[2]}"
    job = ctx.add(OWN, kinds.JOB, suffix, ctx.base_labels(labels.DOWNLOAD) | pod_labels, {"spec": job_spec})
    pod = DownloadPod(template=template, path=("spec", "template"), user_spec=user_pod)
    ctx.rendered.download = Download(folder, job, pod, written)


def mount_cached_weights(ctx: KServeContext, pod: Fields, consumer: Fields, path: str, folder: str) -> None:
    """Mounts the model read-only, and holds the pod back until its download is complete."""
    waiter = _restricted(ctx, defaults.WAITER, ctx.settings.image("storage_initializer"), read_only=True)
    waiter |= {
        "command": ["sh", "-c", _WAIT, defaults.WAITER],
        "args": [
            kubelet.literal(ctx.to_download(ctx.document.spec.model.uri)),
            f"{defaults.CACHE_PATH}/{folder}",
        ],
        "resources": parts.resources(("10m", "16Mi"), ("100m", "64Mi")),
    }
    source = {"persistentVolumeClaim": _CLAIM | {"readOnly": True}}
    parts.mount(pod, waiter, defaults.CACHE_VOLUME, defaults.CACHE_PATH, source, readOnly=True)
    parts.mount(pod, consumer, defaults.CACHE_VOLUME, path, readOnly=True, subPath=folder)
    pod["initContainers"].append(waiter)


def share_downloads(services: list[Rendered]) -> None:
    """Leaves a namespace's claim, and each model's Job, to the first service that has it."""
    namespaces: set[str] = set()
    first: dict[tuple[str, str], Download] = {}
    for rendered in services:
        if not (download := rendered.download):
            continue
        shared = first.setdefault((rendered.namespace, download.folder), download)
        left_out = [names.CACHE] if rendered.namespace in namespaces else []
        namespaces.add(rendered.namespace)
        rendered.children = [
            child
            for child in rendered.children
            if child.suffix not in left_out and (shared is download or child.manifest is not download.job)
        ]
        rendered.download = download._replace(job=shared.job)
        if merge(shared.pod.spec, download.pod.spec) != shared.pod.spec:
            message = (
                f"is downloaded by {kinds.title(shared.job)}, so this service's own credentials and "
                "downloader settings have no effect. Give both services the same"
            )
            rendered.notes.append(FieldError(_URI, message))

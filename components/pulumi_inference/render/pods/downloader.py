"""The init container that downloads weights, and its credentials. No Secret is ever read."""

import json
import posixpath
from urllib.parse import urlsplit

from pulumi_inference.facts import defaults, kubelet, labels, sources, variables
from pulumi_inference.reading.merge import merge
from pulumi_inference.reading.placeholders import is_pending
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.settings import S3, Account
from pulumi_inference.spec.storage_container import storage_container_for

# HF_XET_HIGH_PERFORMANCE, which KServe sets, would give the downloader a buffer of 16 GB:
# https://github.com/kserve/kserve/issues/5326
_SMALL_BUFFERS = {
    "HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_SIZE": "64mb",
    "HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_PERFILE_SIZE": "16mb",
    "HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_LIMIT": "264mb",
}
_TOKENIZER_FILES = (
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.json", "merges.txt"),
    *("config.json", "generation_config.json"),
)
_S3_VARIABLES = {
    "use_https": "S3_USE_HTTPS",
    "verify_ssl": "S3_VERIFY_SSL",
    "anonymous": "awsAnonymousCredential",
    "region": "AWS_DEFAULT_REGION",
    "use_virtual_bucket": "S3_USER_VIRTUAL_BUCKET",  # So spelt in the downloader.
    "use_accelerate": "S3_USE_ACCELERATE",
    "ca_bundle": "AWS_CA_BUNDLE",
    "ca_bundle_config_map": "AWS_CA_BUNDLE_CONFIGMAP",
}
_CA_FOLDER = "/etc/ssl/custom-certs"
# https://github.com/kserve/kserve/tree/v0.20.0/pkg/credentials
_GCS_FOLDER, _GCS_FILE = "/var/secrets/gcs", "gcloud-application-credentials.json"
_HDFS_FOLDER = "/var/secrets/kserve-hdfscreds"


def _s3_variables(s3: S3, annotations: dict[str, str]) -> dict[str, str]:
    values = {}
    for field, annotation in labels.S3_ANNOTATIONS.items():
        value = getattr(s3, field)
        if isinstance(value, bool):
            value = str(int(value)) if field in ("use_https", "verify_ssl") else str(value).lower()
        values[field] = annotations.get(annotation, value)
    result = {variable: values[field] for field, variable in _S3_VARIABLES.items()}
    if values["endpoint"]:
        scheme, _, host = values["endpoint"].rpartition("://")
        scheme = scheme or ("http" if values["use_https"] in ("0", "false") else "https")
        result["S3_USE_HTTPS"] = str(int(scheme == "https"))
        result |= {"S3_ENDPOINT": host, "AWS_ENDPOINT_URL": f"{scheme}://{host}"}
    return drop_empty(result)


def _named_secret(ctx: KServeContext) -> str:
    return ctx.document.metadata.annotations.get(labels.STORAGE_SECRET, "").strip()


def _secrets(ctx: KServeContext, account: Account) -> list[str]:
    return [named] if (named := _named_secret(ctx)) else [secret.name for secret in account.secrets]


def _optional_key(variable: str, secret: str, key: str) -> Fields:
    return {"name": variable, "valueFrom": {"secretKeyRef": {"name": secret, "key": key, "optional": True}}}


def _add_other_credentials(
    ctx: KServeContext, pod: Fields, container: Fields, uris: list[str], account: Account
) -> None:
    """Adds those that the downloader reads from files, or under a name that depends on the URI."""
    found, named = set(map(sources.source_of, uris)), _named_secret(ctx)
    # The variable would hide a workload identity, so it needs a Secret that is known to have the file.
    if sources.GCS in found and named:
        parts.mount(
            pod, container, "gcs-credentials", _GCS_FOLDER, {"secret": {"secretName": named}}, readOnly=True
        )
        container["env"] += variables.from_values(
            {"GOOGLE_APPLICATION_CREDENTIALS": f"{_GCS_FOLDER}/{_GCS_FILE}"}
        )
    if sources.HDFS in found and (secrets := _secrets(ctx, account)):
        projected = {"projected": {"sources": [{"secret": {"name": name}} for name in secrets]}}
        parts.mount(pod, container, "hdfs-credentials", _HDFS_FOLDER, projected, readOnly=True)
        container["env"] += variables.from_values({"HDFS_SECRET_DIR": _HDFS_FOLDER})
    hosts = {urlsplit(uri).hostname for uri in uris if named and sources.source_of(uri) is sources.WEB}
    container["env"] += [
        _optional_key(f"{host}-headers", named, "headers") for host in sorted(map(str, hosts))
    ]


def _add_credentials(
    ctx: KServeContext, container: Fields, keys: list[str], engine: Fields, account: Account
) -> None:
    named, secrets = _named_secret(ctx), _secrets(ctx, account)
    # People give the token to the engine, where a gated download never sees it.
    own = {} if named else {entry["name"]: entry for entry in engine.get("env", ()) if entry["name"] in keys}
    container["env"] += own.values()
    container["envFrom"] = [source for source in engine.get("envFrom", ()) if "secretRef" in source]
    if len(secrets) == 1:
        container["env"] += [_optional_key(key, secrets[0], key) for key in keys if key not in own]
    else:
        # We cannot tell which Secret has which key, and a variable can name only one.
        container["envFrom"] += [{"secretRef": {"name": name, "optional": True}} for name in secrets]


def stack_changes(ctx: KServeContext, uri: str) -> Fields:
    """Returns what the stack says about the downloader: its settings, over a ClusterStorageContainer."""
    storage, chosen = ctx.settings.storage, storage_container_for(uri, ctx.storage_containers)
    stated = {
        "image": ctx.settings.images.storage_initializer,
        "resources": storage.resources,
        "env": storage.env,
    }
    if chosen and not sources.source_of(uri):
        # Only its own image knows this source.
        del stated["image"]
    changes: Fields = merge(chosen.changes if chosen else {}, drop_empty(stated))
    return changes


def takes_kserves_arguments(container: Fields) -> bool:
    """Tells whether a downloader is a build of KServe's, whose entry point and arguments we know."""
    return "storage-initializer" in container["image"] or is_pending(container["image"])


def downloader(
    ctx: KServeContext,
    pod: Fields,
    downloads: dict[str, str],
    user_pod: Fields,
    account: str,
    *,
    tokenizer_only: bool,
) -> Fields:
    """Returns the init container. `downloads` holds the URI for each folder."""
    storage, document = ctx.settings.storage, ctx.document
    uris = list(downloads.values())
    found = sorted({source for uri in uris if (source := sources.source_of(uri))})
    facts = ctx.account(account)
    values: dict[str, str] = {}
    if sources.HUB in found:
        values |= _SMALL_BUFFERS
    if sources.S3 in found:
        values |= _s3_variables(storage.s3, facts.annotations | document.metadata.annotations)
    if tokenizer_only:
        values["STORAGE_ALLOW_PATTERNS"] = json.dumps(_TOKENIZER_FILES)
    if (confidential := document.spec.model.confidential) and confidential.enabled:
        values |= drop_empty(
            {"CONFIDENTIAL_ENABLED": "true", "CONFIDENTIAL_RESOURCE_ID": confidential.resource_id}
        )
    container: Fields = {
        "name": defaults.DOWNLOADER,
        "image": ctx.settings.image("storage_initializer"),
        "args": [
            kubelet.literal(word)
            for folder, uri in downloads.items()
            for word in (ctx.to_download(uri), folder)
        ],
        "resources": parts.resources(("100m", "100Mi"), ("1", "1Gi")),
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [],
    }
    if bundle := values.get("AWS_CA_BUNDLE_CONFIGMAP", storage.ca_bundle_config_map):
        folder = posixpath.dirname(values.get("AWS_CA_BUNDLE", "")) or _CA_FOLDER
        values |= {"CA_BUNDLE_CONFIGMAP_NAME": bundle, "CA_BUNDLE_VOLUME_MOUNT_POINT": folder}
        parts.mount(pod, container, "cabundle-cert", folder, {"configMap": {"name": bundle}}, readOnly=True)
    container["env"] = variables.from_values({name: kubelet.literal(value) for name, value in values.items()})
    keys = [key for source in found for key in source.secret_keys]
    engine = document.spec.template if tokenizer_only else user_pod
    _add_credentials(ctx, container, keys, container_named(engine, defaults.MAIN), facts)
    _add_other_credentials(ctx, pod, container, uris, facts)
    changed: Fields = merge(container, stack_changes(ctx, uris[0]))
    chosen = storage_container_for(uris[0], ctx.storage_containers)
    if (
        len(uris) > 1
        and chosen
        and not (chosen.supports_multi_model_download or takes_kserves_arguments(changed))
    ):
        message = "may not arrive: the ClusterStorageContainer does not state supportsMultiModelDownload"
        ctx.note(("spec", "model", "lora"), message)
    return changed

"""Reads a service's model back from a pod template: its URI, its adapters and its name."""

import json
import re
from typing import Any

from pulumi_inference.facts import defaults
from pulumi_inference.facts.untyped import dig, mappings, named, texts

_MODEL_FOLDERS = (defaults.MODEL_PATH, defaults.TOKENIZER_MODEL_PATH)


def downloads(template: Any) -> dict[str, str]:
    """Returns the URI that the downloader fetches into each folder."""
    words = texts(named(dig(template, "spec", "initContainers"), defaults.DOWNLOADER).get("args"))
    return dict(zip(words[1::2], words[::2], strict=False))


def adapter_uris(template: Any) -> dict[str, str]:
    return {folder: uri for folder, uri in downloads(template).items() if folder not in _MODEL_FOLDERS}


def model_uri(template: Any) -> str | None:
    """Returns None for a pod that gets no weights from us."""
    pod = dig(template, "spec")
    if downloaded := next(filter(None, map(downloads(template).get, _MODEL_FOLDERS)), None):
        return downloaded
    if cached := texts(named(dig(pod, "initContainers"), defaults.WAITER).get("args")):
        return cached[0]
    if image := named(dig(pod, "containers"), defaults.MODELCAR).get("image"):
        return f"oci://{image}"
    if image := dig(named(dig(pod, "volumes"), defaults.MODEL_IMAGE_VOLUME), "image", "reference"):
        return f"oci://{image}"
    claim = dig(named(dig(pod, "volumes"), defaults.MODEL_CLAIM_VOLUME), "persistentVolumeClaim", "claimName")
    mounts = (
        mount for one in mappings(dig(pod, "containers")) for mount in mappings(one.get("volumeMounts"))
    )
    folders = (mount.get("subPath", "") for mount in mounts if mount.get("mountPath") in _MODEL_FOLDERS)
    return f"pvc://{claim}/{next(folders, '')}".rstrip("/") if claim else None


def names_model(template: Any, model_name: str) -> bool:
    """Tells whether the engine's container has the name as a word. KServe's launch script hides the flags."""
    main = named(dig(template, "spec", "containers"), defaults.MAIN)
    text = json.dumps([main.get(key) for key in ("command", "args", "env")], ensure_ascii=False)
    return re.search(rf"(?<![\w./-]){re.escape(model_name)}(?![\w./-])", text) is not None


def follows_from_uris(path: tuple[str, ...]) -> bool:
    """Tells whether the field at this path of a pod template is one that we derive from `model.uri`."""
    containers = (defaults.DOWNLOADER, defaults.MODELCAR, defaults.MODELCAR_INIT)
    volumes = (defaults.MODEL_IMAGE_VOLUME, defaults.MODEL_CLAIM_VOLUME, defaults.DOWNLOAD_VOLUME)
    if path[2:4] == (defaults.WAITER, "args"):
        return True
    if path[2:3] and path[2] in containers:
        is_source = path[3:] == (("args",) if path[2] == defaults.DOWNLOADER else ("image",))
        return is_source or not path[3:]
    return bool(path[2:3] and path[2] in volumes) or not {*path[4:5]}.isdisjoint(_MODEL_FOLDERS)

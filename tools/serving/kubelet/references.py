"""Reads what a pod spec refers to: its own fields, Secrets, ConfigMaps and its account's token."""

import base64
import re

from pulumi_inference.cluster.client import Kube
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Kind, Manifest
from tools.serving.kubelet.errors import CannotStartError, unsupported
from tools.serving.network import NODE_ADDRESS


class References:
    """Reads the fields, Secrets and ConfigMaps that a pod refers to."""

    def __init__(self, kube: Kube, pod: Manifest, address: str) -> None:
        self._kube, self._address = kube, address
        self._metadata, self._spec = pod["metadata"], pod["spec"]

    def field(self, source: Manifest) -> str:
        """Returns the value of the `fieldRef` in a variable's source or a downwardAPI item."""
        if "fieldRef" not in source:
            raise unsupported(", ".join(source.keys() - {"path", "mode"}))
        path = source["fieldRef"]["fieldPath"]
        if entry := re.fullmatch(r"metadata\.(labels|annotations)\['(.+)'\]", path):
            return str(self._metadata.get(entry[1], {}).get(entry[2], ""))
        fields: dict[str, str] = {
            "metadata.name": self._metadata["name"],
            "metadata.namespace": self._metadata["namespace"],
            "metadata.uid": self._metadata["uid"],
            "spec.nodeName": self._spec["nodeName"],
            "spec.serviceAccountName": self._spec["serviceAccountName"],
            "status.hostIP": NODE_ADDRESS,
            "status.podIP": self._address,
            "status.podIPs": self._address,
        }
        if path not in fields:
            raise unsupported(f"the fieldPath {path}")
        return fields[path]

    def data(self, kind: Kind, reference: Manifest) -> dict[str, bytes]:
        """Returns the entries of a Secret or ConfigMap. An optional one that is missing has none."""
        name = reference.get("name") or reference["secretName"]
        source = self._kube.get(kind, self._metadata["namespace"], name)
        if not source:
            if reference.get("optional"):
                return {}
            raise CannotStartError(f'{kind.kind} "{name}" not found')
        if kind == kinds.SECRET:
            return {key: base64.b64decode(value) for key, value in source.get("data", {}).items()}
        binary = {key: base64.b64decode(value) for key, value in source.get("binaryData", {}).items()}
        return binary | {key: value.encode() for key, value in source.get("data", {}).items()}

    def entry(self, kind: Kind, reference: Manifest, key: str) -> bytes | None:
        """Returns one entry, or None where it is optional and missing."""
        value = self.data(kind, reference).get(key)
        if value is None and not reference.get("optional"):
            name = reference.get("name") or reference["secretName"]
            raise CannotStartError(f'{kind.kind} "{name}" has no key {key}')
        return value

    def token(self, projection: Manifest) -> str:
        """Asks the API server for a token of the pod's account, valid while the pod exists."""
        namespace, account = self._metadata["namespace"], self._spec["serviceAccountName"]
        spec = {
            "audiences": [projection["audience"]] if "audience" in projection else [],
            "expirationSeconds": projection["expirationSeconds"],
            "boundObjectRef": {"kind": "Pod", "name": self._metadata["name"], "uid": self._metadata["uid"]},
        }
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        return str(self._kube.request("POST", path, {"spec": spec})["status"]["token"])

"""Requests to the API server, with manifests as plain data. Kubernetes' own library connects and signs in."""

import json
import os
from typing import Any
from urllib.parse import quote

import urllib3
import yaml
from kubernetes.client import ApiClient, Configuration
from kubernetes.client.exceptions import ApiException
from kubernetes.config import ConfigException, kube_config, load_incluster_config

from pulumi_inference.cluster.address import ClusterAddress, ClusterError
from pulumi_inference.facts.kinds import KINDS, SECRET, Kind, Manifest

MERGE_PATCH, JSON_PATCH = "application/merge-patch+json", "application/json-patch+json"
OWN_MANAGER = "pulumi-inference"
"""The field manager of what we write beside Pulumi."""
_APPLY = "application/apply-patch+yaml"
_JSON = "application/json"
_METADATA_ONLY = f"{_JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
_METADATA_LIST = f"{_JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
_SECONDS_TO_CONNECT, _SECONDS_TO_READ = 5, 30


class ApiError(ClusterError):
    """The API server refused a request."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


def _configuration(address: ClusterAddress) -> Configuration:
    """Chooses the cluster as the provider does.

    https://github.com/pulumi/pulumi-kubernetes/blob/v4.32.0/provider/pkg/provider/provider.go, Configure
    """
    configuration = Configuration()
    # A kubeconfig in YAML has several lines, and one in JSON starts with a brace.
    if "\n" in address.kubeconfig or address.kubeconfig.startswith("{"):
        content = kube_config.ConfigNode("kubeconfig", yaml.safe_load(address.kubeconfig))
    else:
        files = address.kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config"
        content = kube_config.KubeConfigMerger(files).config
    if content is None:
        if "KUBERNETES_SERVICE_HOST" not in os.environ:
            raise ConfigException("there is no such file")
        load_incluster_config(configuration)
        return configuration
    context = address.context or content["current-context"]
    if address.cluster:
        content["contexts"].get_with_name(context).value["context"]["cluster"] = address.cluster
    kube_config.KubeConfigLoader(content, context, config_base_path=None).load_and_set(configuration)
    return configuration


def _kind_of(manifest: Manifest) -> Kind:
    api_version, kind = manifest["apiVersion"], manifest["kind"]
    guessed = Kind(api_version, kind, f"{kind.lower()}s", namespaced="namespace" in manifest["metadata"])
    return KINDS.get((api_version, kind), guessed)


def _accepted(kind: Kind) -> str:
    """A Secret's data is to stay in the cluster."""
    return _METADATA_ONLY if kind is SECRET else _JSON


def group_path(kind: Kind) -> str:
    return f"/{'apis' if kind.group else 'api'}/{kind.api_version}"


def path_of(kind: Kind, namespace: str = "", name: str = "", subresource: str = "") -> str:
    scope = ("namespaces", namespace) if namespace and kind.namespaced else ()
    parts = filter(None, (*scope, kind.plural, name, subresource))
    return "/".join([group_path(kind), *(quote(part, safe="") for part in parts)])


class Kube:
    """A connection to one cluster. Every method raises ClusterError where it gets no answer or a refusal."""

    def __init__(self, address: ClusterAddress) -> None:
        try:
            configuration = _configuration(address)
        except (ConfigException, yaml.YAMLError, OSError) as error:
            # A parser's message would quote the credentials.
            reason = "it is not YAML" if isinstance(error, yaml.YAMLError) else error
            raise ClusterError(f"the kubeconfig cannot be used: {reason}") from None
        configuration.retries = 1
        # As for kubectl, no proxy stands before this machine's own addresses.
        configuration.no_proxy = f"localhost,127.0.0.0/8,::1,{configuration.no_proxy or ''}"
        self.server = str(configuration.host)
        self._client = ApiClient(configuration)

    def close(self) -> None:
        self._client.rest_client.close()

    def open(
        self,
        method: str,
        path: str,
        body: object = None,
        media: str = _JSON,
        accept: str = _JSON,
        **query: object,
    ) -> Any:
        """Returns the response before its body has been read."""
        request = self._client.param_serialize(
            method,
            path,
            query_params=list(query.items()),
            header_params={"Content-Type": media, "Accept": f"{accept}, */*"},
            body=body,
            auth_settings=["BearerToken"],
        )
        try:
            timeout = (_SECONDS_TO_CONNECT, _SECONDS_TO_READ)
            response = self._client.call_api(*request, _request_timeout=timeout).response
        except (urllib3.exceptions.HTTPError, ApiException) as error:
            raise ClusterError(f"{self.server} does not answer: {getattr(error, 'reason', error)}") from None
        if response.status >= 300:
            is_status = response.headers.get("Content-Type") == _JSON
            refusal = response.data  # Reading it frees the connection.
            raise ApiError(response.status, json.loads(refusal)["message"] if is_status else response.reason)
        return response

    def text(self, method: str, path: str, body: object = None, **options: Any) -> str:
        try:
            return str(self.open(method, path, body, **options).data.decode(errors="replace"))
        except urllib3.exceptions.HTTPError as error:
            raise ClusterError(f"{self.server} broke off its answer: {error}") from None

    def request(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        return json.loads(self.text(method, path, body, **options))

    def find(self, path: str, **options: Any) -> Any:
        """Returns what is at a path, or None where there is nothing."""
        try:
            return self.request("GET", path, **options)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def get(self, kind: Kind, namespace: str, name: str) -> Any:
        """Returns the object, or None."""
        return self.find(path_of(kind, namespace, name))

    def get_if_allowed(self, kind: Kind, namespace: str, name: str, refused: Manifest | None = None) -> Any:
        """Like `get`, but returns `refused` without the right to read it."""
        try:
            return self.get(kind, namespace, name)
        except ApiError as error:
            if error.status == 403:
                return refused
            raise

    def get_metadata(self, kind: Kind, namespace: str, name: str) -> Manifest | None:
        """Returns an object with its metadata alone, so that a Secret's data stays in the cluster."""
        found = self.find(path_of(kind, namespace, name), accept=_METADATA_ONLY)
        return dict(found, apiVersion=kind.api_version, kind=kind.kind) if found else None

    def exists(self, kind: Kind, namespace: str, name: str) -> bool:
        return self.get_metadata(kind, namespace, name) is not None

    def metadata_items(self, kind: Kind, namespace: str) -> list[Manifest]:
        """Like `items`, with the metadata alone."""
        listed = self.find(path_of(kind, namespace), accept=_METADATA_LIST) or {}
        return [
            item | {"apiVersion": kind.api_version, "kind": kind.kind} for item in listed.get("items") or ()
        ]

    def items(self, kind: Kind, namespace: str = "", **selectors: str) -> list[Manifest]:
        """Lists the objects of one namespace, or of all. A kind that the cluster lacks has none."""
        listed = self.find(path_of(kind, namespace), **selectors) or {"items": []}
        return [{"apiVersion": kind.api_version, "kind": kind.kind, **item} for item in listed["items"]]

    def items_if_allowed(self, kind: Kind, namespace: str, **selectors: str) -> list[Manifest]:
        """Like `items`, for what only adds to a picture. Without the right to list them, there are none."""
        try:
            return self.items(kind, namespace, **selectors)
        except ApiError as error:
            if error.status == 403:
                return []
            raise

    def create(self, manifest: Manifest, manager: str = OWN_MANAGER, *, dry_run: bool = False) -> Any:
        path = path_of(_kind_of(manifest), manifest["metadata"].get("namespace", ""))
        query = {"dryRun": "All"} if dry_run else {}
        return self.request("POST", path, manifest, fieldValidation="Strict", fieldManager=manager, **query)

    def apply(self, manifest: Manifest, manager: str = OWN_MANAGER, *, dry_run: bool = False) -> Any:
        """Applies on the server, with force. Of a Secret it returns the metadata alone."""
        kind, metadata = _kind_of(manifest), manifest["metadata"]
        path = path_of(kind, metadata.get("namespace", ""), metadata["name"])
        query = {"dryRun": "All"} if dry_run else {}
        return self.request(
            "PATCH",
            path,
            manifest,
            media=_APPLY,
            accept=_accepted(kind),
            fieldManager=manager,
            force="true",
            **query,
        )

    def patch(
        self,
        kind: Kind,
        namespace: str,
        name: str,
        patch: object,
        subresource: str = "",
        media: str = MERGE_PATCH,
    ) -> Any:
        path = path_of(kind, namespace, name, subresource)
        return self.request(
            "PATCH", path, patch, media=media, accept=_accepted(kind), fieldManager=OWN_MANAGER
        )

    def delete(self, kind: Kind, namespace: str, name: str, options: Manifest | None = None) -> None:
        self.request("DELETE", path_of(kind, namespace, name), options)

"""KServe's `ClusterStorageContainer`: changes to the downloader, for the URIs that it names."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from pulumi_inference.facts import defaults, sources
from pulumi_inference.reading.errors import FieldError
from pulumi_inference.spec.base import Model, Shape


class UriFormat(Model):
    """Matches URIs in one of two ways."""

    prefix: str = ""
    regex: str = ""

    def matches(self, uri: str) -> bool:
        has_prefix = bool(self.prefix) and uri.startswith(self.prefix)
        return has_prefix or bool(self.regex and re.search(self.regex, uri))


class StorageContainer(Model):
    """The `spec` of a ClusterStorageContainer."""

    container: Annotated[dict[str, Any], Shape("Container")]
    supported_uri_formats: list[UriFormat] | None = None
    """Default: every URI that the downloader knows."""
    workload_type: Literal["initContainer", "localModelDownloadJob"] = "initContainer"
    supports_multi_model_download: bool = False

    def supports(self, uri: str) -> bool:
        if self.supported_uri_formats is None:
            return sources.source_of(uri) is not None
        return any(uri_format.matches(uri) for uri_format in self.supported_uri_formats)

    @property
    def changes(self) -> dict[str, Any]:
        """What is merged over the downloader."""
        kept = {key: value for key, value in self.container.items() if key != "args"}
        return kept | {"name": defaults.DOWNLOADER}


def storage_container_rules(spec: StorageContainer) -> Iterator[FieldError]:
    for index, uri_format in enumerate(spec.supported_uri_formats or ()):
        try:
            re.compile(uri_format.regex)
        except re.error as error:
            yield FieldError(("supportedUriFormats", index, "regex"), f"is no regular expression: {error}")


def storage_container_for(uri: str, containers: Sequence[StorageContainer]) -> StorageContainer | None:
    """Returns the one that applies to a download: as in KServe, the first that supports it."""
    if sources.scheme_of(uri) in sources.MOUNTED_SCHEMES:
        return None
    return next((container for container in containers if container.supports(uri)), None)

"""The places that KServe's downloader takes weights from, and the credentials that it reads for each.

https://github.com/kserve/kserve/blob/v0.20.0/python/storage/kserve_storage/kserve_storage.py
"""

import re
from typing import NamedTuple


class Source(NamedTuple):
    """One kind of store."""

    uri: str
    """The pattern that its URIs start with."""
    secret_keys: tuple[str, ...] = ()
    """The variables that hold its credentials. A Secret has them under the same names."""


HUB = Source("hf://", ("HF_TOKEN",))
S3 = Source("s3://", ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"))
GCS = Source("gs://")
HDFS = Source("(web)?hdfs://")
AZURE = Source(
    r"https://[^/]+\.(blob|file)\.(core\.windows|storage\.azure)\.net/.",
    (
        *("AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET", "AZURE_STORAGE_ACCESS_KEY"),
        *("AZURE_ACCESS_TOKEN", "AZURE_ACCESS_EXPIRES_ON_SECONDS"),
    ),
)
GIT = Source(r"https://.+\.git", ("GIT_USERNAME", "GIT_PASSWORD"))
WEB = Source("https?://.+/.")
_IN_THE_DOWNLOADERS_ORDER = (HUB, S3, GCS, HDFS, AZURE, GIT, WEB)
HUB_URI = re.compile(r"hf://(?P<repository>\w[\w.-]*/\w[\w.-]*)(:(?P<revision>[^/\s]*))?", re.ASCII)

DOWNLOADED_SCHEMES = ("hf", "s3", "gs", "hdfs", "webhdfs", "http", "https")
MOUNTED_SCHEMES = ("pvc", "oci", "oci+native")


def scheme_of(uri: str) -> str:
    return uri.partition("://")[0]


def source_of(uri: str) -> Source | None:
    """Returns None for a URI that the downloader does not know."""
    return next((source for source in _IN_THE_DOWNLOADERS_ORDER if re.match(source.uri, uri)), None)

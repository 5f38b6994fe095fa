"""Which SGLang an image holds, and what its releases call things."""

from pulumi_inference.facts.images import Version, parse_image

WITH_TABLES: tuple[Version, ...] = ((0, 5, 14), (1, 0, 1))
"""The release in the default image, and the newest. `make sglang-flags` writes the table of each."""
_REPOSITORY = "sglang"


def is_official(image: str) -> bool:
    return parse_image(image).repository == _REPOSITORY


def version_in(image: str) -> Version | None:
    return parse_image(image).version if is_official(image) else None


def nearest_with_tables(version: Version | None) -> tuple[Version, ...]:
    """Returns the release itself where it has a table, and else all that have one."""
    return (version,) if version in WITH_TABLES else WITH_TABLES


def has_newer_names(version: Version | None) -> bool:
    """1.0 refuses `--enable-dp-attention`, and renames the limits on adapters. `latest` counts as 1.0."""
    return version is None or version >= (1, 0, 0)

"""Which extended resources are accelerators, and how much memory the known ones have."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from pulumi_inference.facts import quantities

_ACCELERATOR = re.compile(r"[gntxp]pu|mlu|dcu|gcu|ascend|gaudi|neuron|spyre|/mig-|accelerator", re.I)
_NETWORK = r"rdma|roce|efa|sriov|hostdev|mlnx|infiniband|[/_.-]ib|net|nic|^vpc\.amazonaws\.com/|[/-]eni\b"
_HOST_DEVICES = r"fuse|kvm|[/_]tun\b|vhost|^sgx\.|^qat\.|^smarter-devices/"
# With the shares of a device that some plugins count beside it.
_OTHER = re.compile(rf"{_NETWORK}|{_HOST_DEVICES}|mem|cores|percent", re.I)
_A_SHARE = re.compile(r"mem|cores|percent", re.I)

PRODUCT_LABELS = (
    "nvidia.com/gpu.product",
    "amd.com/gpu.product-name",
    "cloud.google.com/gke-accelerator",
    "karpenter.k8s.aws/instance-gpu-name",
)
# As sold, in GiB. The first name that occurs in a product label counts.
_MEMORY_GIB = {
    "b200": 180,
    "h200": 141,
    "h100-nvl": 94,
    "h100": 80,
    "h800": 80,
    "l40": 48,
    "a10g": 24,
    "l4": 24,
    "t4": 16,
    "mi325x": 256,
    "mi300x": 192,
}


@lru_cache(maxsize=256)
def _candidates(resources: tuple[str, ...], named: tuple[str, ...]) -> list[str]:
    extended = sorted(name for name in resources if "/" in name)
    return (
        [name for name in extended if name in named]
        or [name for name in extended if _ACCELERATOR.search(name) and not _A_SHARE.search(name)]
        or [name for name in extended if not _OTHER.search(name)]
    )


def among(resources: Collection[str], named: Collection[str] = ()) -> list[str]:
    """Returns the names that are accelerators."""
    return _candidates(tuple(resources), tuple(named))


def requested(container: dict[str, Any], named: Collection[str] = ()) -> tuple[str, int]:
    """The accelerator resource of a container and its count, or ("", 0)."""
    resources = container.get("resources") or {}
    amounts = {**(resources.get("requests") or {}), **(resources.get("limits") or {})}
    for name in among(amounts, named):
        if count := int(quantities.parse(str(amounts[name]))):
            return name, count
    return "", 0


def held_by(container: dict[str, Any], named: Collection[str], claim_size: int) -> int | None:
    """Returns a container's accelerators, whether it requests them or gets them through a claim.

    `claim_size` is the number of devices in the claim that we manage, or 0. The result is None where a
    claim of the user's own hides the number.
    """
    count = requested(container, named)[1]
    claims = (container.get("resources") or {}).get("claims")
    if count or not claims:
        return count
    return claim_size if claim_size and len(claims) == 1 else None


def memory_of_product(product: str) -> int | None:
    """Bytes of memory for a label value such as NVIDIA-A100-SXM4-80GB."""
    product = product.lower()
    if "gh200" in product and "mig" not in product:
        # The 120GB or 480GB in its name is the memory of its CPU.
        return (144 if "144g" in product else 96) * quantities.GIB
    if sizes := re.findall(r"([0-9]{1,4})gb", product):
        return int(sizes[-1]) * quantities.GIB
    known = (size for name, size in _MEMORY_GIB.items() if re.search(rf"{name}(?![0-9])", product))
    return next((size * quantities.GIB for size in known), None)

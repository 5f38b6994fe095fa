"""Names of children, as KServe derives them."""

import hashlib
import re
from typing import NamedTuple

from pulumi_inference.facts.roles import Role

LONGEST = 63
DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
DNS_SUBDOMAIN = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")

WORKLOAD_SERVICE = "-kserve-workload-svc"
ALERTS = "-alerts"
CERTIFICATE = "-kserve-self-signed-certs"
CLAIM_TEMPLATE = "-managed-dra"
CACHE = "-weights"
DOWNLOAD = "-download"
PICKER = "-kserve-router-scheduler"
PICKER_SERVICE = "-epp-service"
POOL = "-inference-pool"
ROUTE = "-kserve-route"
TOKENIZER = "-tokenizer"
PICKER_ACCOUNT = "-epp-sa"
ACCOUNTS = ("-kserve", "-kserve-prefill", "-kserve-mn", "-kserve-mn-prefill", PICKER_ACCOUNT)


class WorkloadSlot(NamedTuple):
    """A place for a workload in a service: `spec` itself, or `spec.prefill`."""

    name: str
    path: tuple[str, ...]
    infix: str
    """What sets the names of its children apart."""

    def role(self, *, has_prefill: bool) -> Role:
        """Returns the role of its pods, in a service with or without `spec.prefill`."""
        if self is PREFILL_SLOT:
            return Role.PREFILL
        return Role.DECODE if has_prefill else Role.BOTH

    def workload_suffix(self, multi_node: bool) -> str:
        return f"-kserve-mn{self.infix}" if multi_node else f"-kserve{self.infix}"

    def scaler_suffix(self, what: str) -> str:
        return f"-kserve{self.infix}-{what}"


MAIN_SLOT = WorkloadSlot("main", ("spec",), "")
PREFILL_SLOT = WorkloadSlot("prefill", ("spec", "prefill"), "-prefill")


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def child_name(parent: str, suffix: str) -> str:
    """Knative's `ChildName`: the two joined, or cut and hashed to 63 characters."""
    if len(parent) + len(suffix) <= LONGEST:
        return parent + suffix
    if len(suffix) <= 30:
        return parent[: 31 - len(suffix)] + _md5(parent) + suffix
    return re.sub(r"[^a-zA-Z0-9]+$", "", (parent[:31] + _md5(parent + suffix) + suffix)[:LONGEST])


def published_name(namespace: str, model: str) -> str:
    """Returns the second name under which KServe serves a model, and which the model header carries."""
    return f"publishers/{namespace}/models/{model}"

"""The objects that docs/production.md tells users to apply beside their services."""

import subprocess

from tests.documentation import blocks
from tests.support import ROOT
from tools import toolchain
from tools.installs import conda

PAGE = ROOT / "docs" / "production.md"


def test_the_api_server_accepts_the_network_policy_and_the_quota(sandbox):
    built_in = [block for block in blocks(PAGE, "yml") if "envoyproxy.io" not in block]
    command = [conda(toolchain.CONTROL_PLANE) / "kubectl", "--kubeconfig", sandbox.kubeconfig, "create"]
    flags = ["--dry-run=server", "--validate=strict", "--output=name", "--filename=-"]
    said = subprocess.check_output([*command, *flags], input="---\n".join(built_in), text=True)
    assert said.split() == ["networkpolicy.networking.k8s.io/inference", "resourcequota/accelerators"]

"""The objects that docs/production.md tells users to apply beside their services."""

from tests.documentation import blocks
from tests.e2e.project import kubectl
from tests.support import ROOT

PAGE = ROOT / "docs" / "production.md"


def test_the_api_server_accepts_the_network_policy_and_the_quota(sandbox, tmp_path):
    file = tmp_path / "objects.yaml"
    file.write_text("---\n".join(block for block in blocks(PAGE, "yml") if "envoyproxy.io" not in block))
    done = kubectl(sandbox, "create", "--dry-run=server", "--validate=strict", "--output=name", "-f", file)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == ["networkpolicy.networking.k8s.io/inference", "resourcequota/accelerators"]

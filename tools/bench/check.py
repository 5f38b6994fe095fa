"""`pulumi-inference check`, against Python's start and against Helm."""

import json
import sys
from pathlib import Path

from pulumi_inference.loading.inputs import Inputs, from_argument, load
from pulumi_inference.plan import make_plan
from tools import toolchain
from tools.bench import fleet
from tools.bench.timing import Command, compare, ratio_row, row
from tools.installs import conda

# `import pydantic` alone loads next to nothing: the package is lazy until a model is defined.
_PYTHON_STARTS = "import yaml, pydantic\nclass Model(pydantic.BaseModel):\n    name: str"


def measure(folder: Path) -> None:
    """Prints the rows about `check`. Its inputs are written into `folder`."""
    settings = folder / "settings.json"
    settings.write_text(json.dumps(fleet.settings()))
    program = Path(sys.executable).with_name("pulumi-inference")
    services = {count: fleet.write_services(folder / str(count), count) for count in (1, 100, 1000)}
    check = {
        count: Command([program, "check", path, "--settings", settings]) for count, path in services.items()
    }
    one_service = Inputs(
        [from_argument({"file": str(services[1])}, "")],
        from_argument(None, ""),
        from_argument(fleet.settings(), ""),
    )
    chart = fleet.write_chart(
        folder / "chart", [child.manifest for child in make_plan(load(one_service)).services[0].children]
    )
    helm = conda(toolchain.TEST_TOOLS) / "helm"

    start = compare({"ours": check[1], "python": Command([sys.executable, "-c", _PYTHON_STARTS])}, 21)
    ratio_row("`check` of 1, against Python with pydantic and PyYAML", start["ours"], start["python"], 2)
    hundred_runs = Command(["sh", "-ec", 'for _ in $(seq 100); do "$0" template "$1"; done', helm, chart])
    many = compare({"100": check[100], "1000": check[1000], "helm": hundred_runs}, 7)
    ratio_row("`check` of 100, against 100 runs of `helm template`", many["100"], many["helm"], 0.1)
    ratio_row("`check` of 1,000, against `check` of 100", many["1000"], many["100"], 10)
    row("Memory of `check` of 1,000, against its limit", many["1000"].megabytes, 500, 1, "MB")

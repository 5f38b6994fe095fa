import ast
import inspect

import pytest

import pulumi_inference
from pulumi_inference import testing
from tests.support import ROOT
from tools import generate

PACKAGE = ROOT / "components" / "pulumi_inference"
LAYERS = [
    "facts",
    "spec",
    "engine",
    "routing",
    "picker",
    "render",
    "checks",
    "plan",
    "impact",
    "cli",
    "args",
    "resources",
    "testing",
    "__init__",
]


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_one_way_and_pulumi_stays_in_its_layers():
    wrong = []
    for file in PACKAGE.rglob("*.py"):
        layer = LAYERS.index(file.relative_to(PACKAGE).parts[0].removesuffix(".py"))
        for top, *rest in imports(file):
            is_upward = top == "pulumi_inference" and LAYERS.index(rest[0]) > layer
            if (
                is_upward
                or top in ("tools", "tests")
                or (top in ("pulumi", "pulumi_kubernetes") and layer < LAYERS.index("args"))
            ):
                wrong.append(f"{file.name} imports {'.'.join((top, *rest))}")
    assert wrong == []


@pytest.mark.parametrize("module", [pulumi_inference, testing])
def test_every_public_name_exists_and_is_documented(module):
    assert all(inspect.getdoc(getattr(module, name)) for name in module.__all__)


def test_generated_files_are_current():
    assert [file.name for file, text in generate.generated().items() if file.read_text() != text] == [], (
        "run make generate"
    )

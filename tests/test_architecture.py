import ast
import inspect
import re

import pytest

import pulumi_inference
from pulumi_inference import testing
from tests.support import ROOT
from tools import generate

PACKAGE = ROOT / "components" / "pulumi_inference"
LAYERS = [
    "facts",
    "reading",
    "spec",
    "engines",
    "loading",
    "picker",
    "render",
    "checks",
    "plan",
    "impact",
    "sizing",
    "cluster",
    "automation",
    "adopt",
    "cli",
    "args",
    "resources",
    "testing",
    "__init__",
]
SOURCES = {str(file.relative_to(PACKAGE)): ast.parse(file.read_text()) for file in PACKAGE.rglob("*.py")}


def layer_of(path):
    """Each part of `ascend/` is named after its layer."""
    if path[0] == "ascend":
        return LAYERS.index("facts" if path[1] in ("motor", "__init__") else path[1])
    return LAYERS.index(path[0])


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def files_with(is_wanted):
    return sorted(name for name, tree in SOURCES.items() if any(map(is_wanted, ast.walk(tree))))


def texts_in_code(tree):
    """Every string but the docstrings."""
    docstrings = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
    strings = (
        node for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    return [node.value for node in strings if node not in docstrings]


def test_imports_point_one_way_and_pulumi_stays_in_its_layers():
    wrong = []
    for name, tree in SOURCES.items():
        layer = layer_of(name.removesuffix(".py").split("/"))
        for top, *rest in imports(tree):
            is_upward = top == "pulumi_inference" and layer_of(rest) > layer
            first_user = "automation" if rest[:1] == ["automation"] else "args"
            is_early_pulumi = top in ("pulumi", "pulumi_kubernetes") and layer < LAYERS.index(first_user)
            if is_upward or is_early_pulumi or top in ("tools", "tests"):
                wrong.append(f"{name} imports {'.'.join((top, *rest))}")
    assert wrong == []


@pytest.mark.parametrize(
    ("folders", "pattern"),
    [
        (["vllm"], r"vllm:|tensor.parallel.size|max-model-len|kv-transfer-config|-lb\b"),
        (["sglang"], r"sglang:[a-z]+_|SGLANG_|tp-size|context-length(?!-)|disaggregation-mode"),
        # Both have these flags, and SGLang tells whoever sets vLLM's variable what to call it.
        (["sglang", "vllm"], r"ssl-certfile|eplb|VLLM_"),
    ],
)
def test_an_engines_flags_variables_and_metrics_are_named_only_in_its_folder_and_its_checks(folders, pattern):
    naming = [name for name, tree in SOURCES.items() if re.search(pattern, "\n".join(texts_in_code(tree)))]
    assert sorted({re.sub(r"^(engines|checks)/(vllm|sglang)\b.*", r"\2", name) for name in naming}) == folders


def test_each_programs_versions_are_compared_in_one_file():
    def compares_version(node):
        is_ordering = isinstance(node, ast.Compare) and isinstance(
            node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE
        )
        return is_ordering and "version" in ast.unparse(node)

    assert files_with(compares_version) == [
        "ascend/motor.py",
        "engines/sglang/releases.py",
        "engines/vllm/releases.py",
        "facts/sidecar.py",
        "picker/capabilities.py",
    ]


def test_no_general_check_or_report_asks_which_form_the_input_had():
    def names_motor(node):
        return isinstance(node, ast.Name) and node.id in ("MotorService", "AscendService", "KServeService")

    assert [name for name in files_with(names_motor) if name.startswith(("checks/", "impact/"))] == []


@pytest.mark.parametrize("module", [pulumi_inference, testing])
def test_every_public_name_exists_and_is_documented(module):
    assert all(inspect.getdoc(getattr(module, name)) for name in module.__all__)


def test_generated_files_are_current():
    stale = [file.name for file, text in generate.generated().items() if file.read_text() != text]
    assert stale == [], "run make generate"

"""Compares our count of parameters with that of `transformers`, and our cache for a token with vLLM's."""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pulumi_inference.checks.architecture import Architecture
from pulumi_inference.checks.parameters import count_parameters
from pulumi_inference.spec.settings import ModelFacts
from tools.agreement.runner import run_with_pod_python
from tools.installs import ToolError

MOST_DEVIATION = 0.02
_SHAPES = Path(__file__).with_name("architectures.yaml")


class Comparison(NamedTuple):
    """One model. A deviation is our figure divided by theirs, less one."""

    kind: str
    name: str
    model_type: str
    parameters: float
    size: float
    """Of the weights in bytes, which differs from the parameters' for a quantised model."""
    cache: float

    @property
    def agrees(self) -> bool:
        return max(abs(self.parameters), abs(self.size)) <= MOST_DEVIATION and not self.cache


def _comparison(kind: str, name: str, theirs: dict[str, Any]) -> Comparison:
    model = Architecture(ModelFacts(config=theirs["config"]))
    return Comparison(
        kind,
        name,
        model.model_type,
        parameters=sum(count_parameters(model)) / theirs["parameters"] - 1,
        size=sum(model.weights()) / theirs["bytes"] - 1,
        cache=model.cached_values(tokens=1, tensor=1) / theirs["cachedValues"] - 1,
    )


def compare() -> list[Comparison]:
    by_kind = yaml.safe_load(_SHAPES.read_text())
    cases = [(kind, name) for kind, models in by_kind.items() for name in models]
    questions = "".join(f"{json.dumps(by_kind[kind][name])}\n" for kind, name in cases)
    answers = run_with_pod_python("measure_models", [], questions).splitlines()
    return [_comparison(*case, json.loads(answer)) for case, answer in zip(cases, answers, strict=True)]


def _print_table(comparisons: list[Comparison]) -> None:
    print("| Kind | Models | Parameters | Bytes of weights | Cache for a token |\n|---|--:|--:|--:|--:|")
    for kind in dict.fromkeys(one.kind for one in comparisons):
        deviations = [(one.parameters, one.size, one.cache) for one in comparisons if one.kind == kind]
        largest = (max(map(abs, column)) for column in zip(*deviations, strict=True))
        print(f"| {kind.capitalize()} | {len(deviations)} | {' | '.join(f'{one:.1%}' for one in largest)} |")
    print(f"\n{len({one.model_type for one in comparisons})} architectures")


if __name__ == "__main__":
    try:
        results = compare()
    except ToolError as failure:
        sys.exit(str(failure))
    _print_table(results)
    sys.exit("\n".join(f"Disagrees: {one}" for one in results if not one.agrees) or None)

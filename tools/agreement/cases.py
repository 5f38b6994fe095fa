"""A service that was changed at random, with our verdict and the real program's."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from pulumi_inference.loading.inputs import Inputs, from_argument, load
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.reading.errors import InvalidInputError

Document = dict[str, Any]


def service(**spec: Any) -> Document:
    header = {"apiVersion": "serving.kserve.io/v1alpha2", "kind": "LLMInferenceService"}
    return header | {"metadata": {"name": "llm"}, "spec": {"model": {"uri": "hf://org/dense"}, **spec}}


def plans(count: int, seed: int, draw: Callable[[Random], Document], settings: Document) -> list[Plan]:
    """Plans this many drawn services. One that we refuse as invalid has no pod to try, and is drawn again."""
    random, planned = Random(seed), list[Plan]()
    while len(planned) < count:
        services = [from_argument(draw(random), "case")]
        try:
            planned.append(
                make_plan(load(Inputs(services, from_argument(None, ""), from_argument(settings, ""))))
            )
        except InvalidInputError:
            continue
    return planned


def misspelt(word: str, random: Random) -> str:
    """Drops, doubles or swaps a letter."""
    place = random.randrange(max(1, len(word) - 1))
    head, one, other, tail = (
        word[:place],
        word[place : place + 1],
        word[place + 1 : place + 2],
        word[place + 2 :],
    )
    return head + random.choice([other, one + one + other, other + one]) + tail


class Case(NamedTuple):
    """Both verdicts on one service."""

    description: str
    refusal: str | None
    """The program's reason. None where it accepts."""
    errors: list[str]
    warnings: list[str]

    @classmethod
    def of(cls, plan: Plan, check_ids: Collection[str], description: str, refusal: str | None) -> "Case":
        """Takes the findings of the checks that claim to know whether this program starts."""
        findings = [finding for finding in plan.findings if finding.id in check_ids]
        errors = [str(finding) for finding in findings if finding.severity == "error"]
        warnings = [str(finding) for finding in findings if finding.severity == "warning"]
        return cls(description, refusal, errors, warnings)


@dataclass
class Agreement:
    """How our verdicts compare with a program's."""

    cases: list[Case]

    @property
    def refused(self) -> list[Case]:
        return [case for case in self.cases if case.refusal is not None]

    @property
    def missed(self) -> list[Case]:
        """Those that the program refuses, and of which we say nothing."""
        return [case for case in self.refused if not (case.errors or case.warnings)]

    @property
    def false_errors(self) -> list[Case]:
        return [case for case in self.cases if case.refusal is None and case.errors]

    @property
    def reported_share(self) -> float:
        return 1 - len(self.missed) / len(self.refused)

    @property
    def holds(self) -> bool:
        return not self.false_errors and self.reported_share >= 0.95

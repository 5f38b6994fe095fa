"""A Mermaid picture of one service, from route to pods."""

import re

from pulumi_inference.facts import kinds, motor
from pulumi_inference.impact.assess import RoleImpact, ServiceImpact

_CHANGES = {"create": "created", "update": "updated", "replace": "replaced", "delete": "removed"}


def _label(text: str) -> str:
    """Mermaid's own entities, so that no text can end the label or the code block."""
    return re.sub(r"[^A-Za-z0-9 ,./:-]", lambda found: f"#{ord(found[0])};", text[:80])


def _node(id: str, lines: list[str], change: str) -> str:
    text = "<br>".join(map(_label, [*lines, *[change] * bool(change)]))
    return f'  {id}["{text}"]{":::changed" * bool(change)}'


def _pods(role: RoleImpact) -> str:
    state = role.unit.after or role.unit.before
    assert state
    return (
        f"{state.replicas} x {state.size} pods"
        if state.size > 1
        else f"{state.replicas} pod{'s' * (state.replicas != 1)}"
    )


def picture(service: ServiceImpact) -> str:
    lines, ids = ["flowchart LR"], {}
    for id, kind in (("route", kinds.HTTP_ROUTE), ("pool", kinds.POOL), ("service", kinds.SERVICE)):
        found = (
            s
            for s in service.steps
            if s.kind == kind.kind and (id != "service" or s.name.endswith("workload-svc"))
        )
        if step := next(found, None):
            ids[id] = id
            lines.append(_node(id, [kind.kind], _CHANGES.get(step.operation, "")))
    for index, role in enumerate(service.roles):
        ids[role.unit.role] = f"role{index}"
        lines.append(
            _node(f"role{index}", [role.unit.role, _pods(role)], role.change.replace("untouched", ""))
        )
    edges = [("route", "pool"), ("route", "service"), ("pool", "picker"), ("picker", "tokenizer")]
    edges += [
        (source, target)
        for source in ("picker" if "picker" in ids else "pool", "service")
        for target in ("main", "decode")
    ]
    edges += (
        [("coordinator", role) for role in motor.ENGINES] if "coordinator" in ids else [("decode", "prefill")]
    )
    lines += [
        f"  {ids[source]} --> {ids[target]}" for source, target in edges if source in ids and target in ids
    ]
    return "\n".join(["```mermaid", *lines, "  classDef changed stroke:#d97706,stroke-width:3px", "```"])

"""A Mermaid picture of one service, from route to pods."""

import re

from pulumi_inference.ascend import motor
from pulumi_inference.facts import kinds
from pulumi_inference.impact.assess import RoleImpact, ServiceImpact

_CHANGES = {"create": "created", "update": "updated", "replace": "replaced", "delete": "removed"}


def _label(text: str) -> str:
    """Escapes a text with Mermaid's entities, so that it cannot end the label or the code block."""
    return re.sub(r"[^A-Za-z0-9 ,./:-]", lambda match: f"#{ord(match[0])};", text[:80])


def _node(id: str, lines: list[str], change: str) -> str:
    if change:
        return _node(id, [*lines, change], "") + ":::changed"
    return f'  {id}["{"<br>".join(map(_label, lines))}"]'


def _pods(role: RoleImpact) -> str:
    state = role.unit.after or role.unit.before
    assert state
    if state.size > 1:
        return f"{state.replicas} x {state.size} pods"
    return "1 pod" if state.replicas == 1 else f"{state.replicas} pods"


def picture(service: ServiceImpact) -> str:
    lines, ids = ["flowchart LR"], {}
    for id, kind in (("route", kinds.HTTP_ROUTE), ("pool", kinds.POOL), ("service", kinds.SERVICE)):
        steps = (
            step
            for step in service.steps
            if step.kind == kind.kind and (id != "service" or step.name.endswith("workload-svc"))
        )
        if step := next(steps, None):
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

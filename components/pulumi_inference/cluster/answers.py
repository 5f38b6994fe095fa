"""Turns looked-up ServiceAccounts and ConfigMaps into settings, and plans with them."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from pulumi_inference.facts import kinds
from pulumi_inference.loading.services import Loaded
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.render.rendered import Lookup
from pulumi_inference.spec.base import Reference
from pulumi_inference.spec.settings import Account


def _account(live: dict[str, Any]) -> Account:
    annotations = (live["metadata"] or {}).get("annotations") or {}
    pull_secrets, secrets = (
        [Reference.model_construct(name=reference["name"]) for reference in live.get(key) or ()]
        for key in ("imagePullSecrets", "secrets")
    )
    kept = {
        key: value for key, value in annotations.items() if not key.startswith(("kubectl.", "pulumi.com/"))
    }
    return Account.model_construct(image_pull_secrets=pull_secrets, secrets=secrets, annotations=kept)


def _with_facts(loaded: Loaded, answers: dict[Lookup, dict[str, Any]]) -> Loaded:
    """Adds the answers to the settings, as if stated. Returns the same object where they add nothing."""
    cluster = loaded.settings.cluster
    accounts, config_maps = dict(cluster.service_accounts), dict(cluster.config_maps)
    for (kind, namespace, name), value in answers.items():
        if kind is kinds.CONFIG_MAP:
            config_maps[f"{namespace}/{name}"] = value.get("data") or {}
        elif (account := _account(value)).image_pull_secrets or account.secrets or account.annotations:
            accounts[f"{namespace}/{name}"] = account
    if len(accounts) + len(config_maps) == len(cluster.service_accounts) + len(cluster.config_maps):
        return loaded
    cluster = cluster.model_copy(update={"service_accounts": accounts, "config_maps": config_maps})
    return loaded._replace(
        settings=loaded.settings.model_copy(update={"cluster": cluster}),
        stated_settings=loaded.stated_settings or loaded.settings,
    )


async def with_look_ups(plan: Plan, ask: Callable[[Lookup, int], Awaitable[dict[str, Any] | None]]) -> Plan:
    """Plans again until no answer raises a new question. `ask` also gets the index of the first to ask."""
    asked: dict[Lookup, int] = {}
    while True:
        before = len(asked)
        for index, rendered in enumerate(plan.services):
            for lookup in rendered.lookups:
                asked.setdefault(lookup, index)
        new = list(asked)[before:]
        answers = await asyncio.gather(*(ask(lookup, asked[lookup]) for lookup in new))
        answered = {lookup: answer for lookup, answer in zip(new, answers, strict=True) if answer}
        if (loaded := _with_facts(plan.loaded, answered)) is plan.loaded:
            return plan
        plan = make_plan(loaded)

"""ServiceAccounts, Roles and their bindings."""

from typing import Any

from pulumi_inference.facts import kinds, names
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.context import Context, drop_empty
from pulumi_inference.render.rendered import ParentComponent

READ = ("get", "list", "watch")


def rule(groups: list[str], resources: list[str], verbs: tuple[str, ...] = READ) -> dict[str, Any]:
    return {"apiGroups": groups, "resources": resources, "verbs": list(verbs)}


def account_named_in(pod: dict[str, Any] | None) -> str:
    return str((pod or {}).get("serviceAccountName") or (pod or {}).get("serviceAccount") or "")


def running_as(pod: dict[str, Any], account: str) -> dict[str, Any]:
    """Returns the pod spec with this account, and without the deprecated field `serviceAccount`."""
    rest = {key: value for key, value in pod.items() if key != "serviceAccount"}
    return rest | drop_empty({"serviceAccountName": account})


def add_account(
    ctx: Context, part: ParentComponent, suffix: str, labels: dict[str, str], like: str = "default"
) -> str:
    """Adds an account with the pull secrets and Secrets of the account `like`, and returns its name."""
    model = ctx.account(like)
    body = drop_empty(model.dump_fields("image_pull_secrets", "secrets"))
    # An IAM role is copied from an account that the user named, never from the namespace's default.
    annotations = {} if like in ("default", *map(ctx.child, names.ACCOUNTS)) else model.annotations
    ctx.add(part, kinds.SERVICE_ACCOUNT, suffix, labels, body, annotations=annotations)
    return ctx.child(suffix)


def binding(ctx: Context, kind: kinds.Kind, role: str, account: str) -> Manifest:
    return {
        "roleRef": {"apiGroup": kind.group, "kind": kind.kind, "name": role},
        "subjects": [{"kind": kinds.SERVICE_ACCOUNT.kind, "name": account, "namespace": ctx.namespace}],
    }


def grant(
    ctx: Context,
    part: ParentComponent,
    stem: str,
    labels: dict[str, str],
    account: str,
    rules: list[dict[str, Any]],
) -> None:
    """Adds a Role with these rules, and binds it to the account."""
    role = ctx.add(part, kinds.ROLE, f"{stem}-role", labels, {"rules": rules})["metadata"]["name"]
    ctx.add(part, kinds.ROLE_BINDING, f"{stem}-rb", labels, binding(ctx, kinds.ROLE, role, account))

"""The facts in the settings: those that checks lacked, and those that no service has a use for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from pulumi_inference.checks.api import Unchecked
from pulumi_inference.facts import kinds
from pulumi_inference.loading.services import Loaded
from pulumi_inference.reading.errors import LocatedError, did_you_mean, printable, some_of
from pulumi_inference.render.rendered import Rendered

NO_MODEL_CONFIG = Unchecked("models.<name or URI>.configFile, or run `pulumi-inference lock`")
NO_ACCELERATOR_MEMORY = Unchecked("cluster.acceleratorMemory")
NO_NODE_POOLS = Unchecked("cluster.nodePools")
NO_BUDGET = Unchecked("cluster.nodePools or cluster.budget")
NO_CLAIM = Unchecked("cluster.claims")
NO_VALUE_OF_OUTPUT = Unchecked("")


@dataclass
class Gaps:
    """The checks that lacked facts, and for which services, by the setting that would supply them."""

    _checks: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    _services: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, setting: str, check_id: str, service: str) -> None:
        self._checks[setting].add(check_id)
        self._services[setting].add(service)

    def lines(self) -> Iterator[str]:
        for setting, ids in sorted(self._checks.items()):
            services = some_of(sorted(self._services[setting]), 3)
            remedy = f"Set {setting}" if setting else "They need an Output that is unknown or secret"
            yield printable(f"not checked for {services}: {', '.join(sorted(ids))}. {remedy}")


def _unused_cluster_facts(loaded: Loaded, services: list[Rendered]) -> Iterator[LocatedError]:
    cluster = loaded.settings.cluster
    used = {(fact.kind.kind, fact.namespace, fact.name) for one in services for fact in one.facts_asked_for}
    if cluster.claims:
        used |= {("claim", one.service.namespace, name) for one in services for name in one.claim_names}
    for key, kind, stated in (
        ("claims", "claim", cluster.claims),
        ("configMaps", kinds.CONFIG_MAP.kind, cluster.config_maps),
        ("serviceAccounts", kinds.SERVICE_ACCOUNT.kind, cluster.service_accounts),
    ):
        names = {form for of, space, name in used if of == kind for form in (name, f"{space}/{name}")}
        # Every namespace has this account, and stating it is how a stack does without look-ups.
        for name in sorted(stated.keys() - names - {"default"}):
            message = f"no service uses it{did_you_mean(name, sorted(names))}"
            yield loaded.locate_setting(message, ("cluster", key, name))


def unmatched(loaded: Loaded, services: list[Rendered]) -> tuple[list[LocatedError], list[LocatedError]]:
    """Returns the facts that match no service: first those that look like a typo, then the others."""
    stated = loaded.settings.models.keys()
    keys_of = [
        {*one.model_names[:1], one.service.model_name, one.service.model_uri} - {""} for one in services
    ]
    known = sorted(set().union(*keys_of))
    models = [
        loaded.locate_setting(
            f"is neither the model.name nor the model.uri of a service{did_you_mean(key, known)}",
            ("models", key),
        )
        for key in sorted(stated - known)
    ]
    others = list(_unused_cluster_facts(loaded, services))
    # Settings that are shared with other calls may well describe more models than this one has.
    is_slip = loaded.is_whole_stack or any(keys.isdisjoint(stated) for keys in keys_of)
    return (models, others) if is_slip else ([], models + others)

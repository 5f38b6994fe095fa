"""The command `new`."""

import argparse
import sys
from fnmatch import fnmatch
from pathlib import Path

import yaml

from pulumi_inference.facts.quantities import GIB
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, not_one_of, printable, shown
from pulumi_inference.reading.files import read_mapping
from pulumi_inference.sizing.document import CPU_REQUESTS, cpu_cache_bytes
from pulumi_inference.sizing.hub.files import other_copies
from pulumi_inference.sizing.layouts import MOST_NODES
from pulumi_inference.sizing.products import CPU, PRODUCTS, Product, product_named
from pulumi_inference.sizing.search import Candidate, candidates, settings_for
from pulumi_inference.sizing.wish import Wish
from pulumi_inference.spec.lock import LockedModel

_LONGEST_CONTEXT = 10**8


def _refusal(where: str, message: str) -> InvalidInputError:
    return InvalidInputError([LocatedError(where, "", message)])


def _from_hub(options: argparse.Namespace, product: Product) -> Wish:
    from pulumi_inference.sizing.hub.client import HubError, describe

    try:
        facts, sizes, needs_token = describe(options.uri)
    except HubError as error:
        raise _refusal(shown(options.uri), f"{error}. Or give its config.json with --config") from None
    patterns = tuple(other_copies(sizes))
    left_out = sum(size for name, size in sizes.items() if any(fnmatch(name, one) for one in patterns))
    return Wish(
        options.uri, facts, product, options.context, options.prefill_decode, needs_token, patterns, left_out
    )


def _wish(options: argparse.Namespace) -> Wish:
    problems: list[LocatedError] = []
    if not (product := product_named(options.accelerator)):
        known = (one.name for one in PRODUCTS)
        problems.append(LocatedError("--accelerator", "", not_one_of(options.accelerator, known)))
    if options.context is not None and not 0 < options.context <= _LONGEST_CONTEXT:
        problems.append(LocatedError("--context", "", f"must be from 1 to {_LONGEST_CONTEXT}"))
    if product is CPU and options.prefill_decode:
        problems.append(
            LocatedError("--prefill-decode", "", "needs accelerators, between which the KV cache moves")
        )
    config = read_mapping(Path(options.config), problems).value if options.config else None
    if problems or not product:
        raise InvalidInputError(problems)
    if config is None:
        return _from_hub(options, product)
    facts = LockedModel.model_construct(revision="", config=config)
    return Wish(options.uri, facts, product, options.context, options.prefill_decode)


def _require_figures(wish: Wish, source: str) -> None:
    model = wish.model
    if not (model.heads and model.layers and model.hidden):
        raise _refusal(
            source, "has no config.json that gives a language model's heads, layers and hidden size"
        )
    if not wish.context:
        raise _refusal("--context", "is required, since the model's config does not state its own")
    if 0 < model.longest_context < wish.context:
        raise _refusal("--context", f"is above the model's {model.longest_context} tokens")


def _fits_nothing(wish: Wish, tried: list[Candidate]) -> str:
    """Says what speaks against the layout that came closest."""
    has_room = [one for one in tried if all(finding.id != "model-memory" for finding in one.plan.findings)]
    closest = min(has_room or reversed(tried), key=lambda one: len(one.plan.findings))
    reason = closest.plan.findings[0].problem.message
    return (
        f"fits no layout of up to {MOST_NODES} nodes of {wish.product.name}. With {closest.layout}, "
        f"{reason}. Try a shorter --context, a larger accelerator or a quantised model"
    )


def _table(wish: Wish, fitting: list[Candidate]) -> list[str]:
    """Memory is that of one accelerator, and requests are those of one replica."""
    rows = [
        (
            "",
            "Accelerators",
            "Weights on each",
            "Cache on each",
            f"Requests of {wish.context} tokens",
            "Layout",
        )
    ]
    for title, one in zip(("Chosen", "Next larger"), fitting, strict=False):
        usage, room = one.usage(wish), one.room_for_cache(wish)
        requests = str(int(room // usage.cache) * one.layout.data) if usage.cache else "any"
        sizes = (f"{size / GIB:.1f} GiB" for size in (usage.weights, room))
        rows.append(
            (title, str(one.layout.accelerators), next(sizes), next(sizes), requests, str(one.layout))
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _on_a_cpu(wish: Wish) -> str:
    weights, cache = 2 * wish.weight_bytes / GIB, cpu_cache_bytes(wish) / GIB
    return (
        f"{weights:.1f} GiB of weights as float32, and {cache:.1f} GiB of cache for {CPU_REQUESTS} requests "
        f"of {wish.context} tokens."
    )


def _summary(wish: Wish, fitting: list[Candidate], *, is_from_hub: bool) -> list[str]:
    lines = [_on_a_cpu(wish)] if wish.product is CPU else _table(wish, fitting)
    if not wish.model.is_known:
        lines.append(f"warning: {shown(wish.model.model_type)} is new to us, so these figures are a guess.")
    if wish.product.ascend_hardware:
        lines.append("Name your Motor image in spec.ascend.image.")
    facts = "run `pulumi-inference lock`" if is_from_hub else "name its config.json under `models`"
    settings = yaml.safe_dump(settings_for(wish, fitting[0].layout), default_flow_style=True, width=200)
    return [
        *lines,
        "",
        f"It passes `check --strict` with these settings: {settings.strip()}",
        f"To give the checks the model's facts, {facts}.",
        *fitting[0].plan.unchecked,
    ]


def new(options: argparse.Namespace) -> None:
    """Prints the service, and on standard error its figures. Raises InvalidInputError where none fits."""
    wish = _wish(options)
    _require_figures(wish, options.config or shown(options.uri))
    tried: list[Candidate] = []
    fitting: list[Candidate] = []
    for one in candidates(wish):
        tried.append(one)
        if not one.plan.findings and (
            not fitting or one.layout.accelerators > fitting[0].layout.accelerators
        ):
            fitting.append(one)
        if len(fitting) == 2:
            break
    if not fitting:
        raise _refusal(shown(options.uri), _fits_nothing(wish, tried))
    sys.stdout.write(fitting[0].text)
    for line in _summary(wish, fitting, is_from_hub=not options.config):
        print(printable(line), file=sys.stderr)

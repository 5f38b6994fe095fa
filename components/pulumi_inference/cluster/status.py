"""What `pulumi-inference status` prints."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pulumi_inference.cluster.address import ClusterError
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.health import Health, Part, health_of
from pulumi_inference.reading.errors import printable
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.settings import Settings

_SECONDS_BETWEEN_LOOKS = 2


def _lines(health: Health) -> Iterator[str]:
    yield f"{health.service}: {health.state}"
    if health.url:
        yield f"  {'url':<12}{health.url}"
    for part in health.parts:
        yield printable(f"  {part.role:<11} {part.state:<12} {part.kind}/{part.name}: {part.summary}")
        yield from (f"    {line}" for cause in part.causes for line in cause.lines())


def as_text(services: list[Health]) -> str:
    return "\n".join(line for health in services for line in _lines(health)) or "The stack has no services."


def _part_as_data(part: Part) -> dict[str, Any]:
    counts = ("wanted", "ready", "updated", "existing") if part.progress else ()
    return {
        "role": part.role,
        "kind": part.kind,
        "name": part.name,
        "state": part.state,
        "summary": part.summary,
        **{name: getattr(part.progress, name) for name in counts},
        "causes": [
            {
                "reason": cause.reason,
                "message": cause.message,
                "pods": cause.pods,
                "lastLines": cause.last_lines,
                "nextStep": cause.next_step,
            }
            for cause in part.causes
        ],
    }


def as_json(services: list[Health], indent: int | None = None) -> str:
    listed = [
        {
            "service": one.service,
            "state": one.state,
            "url": one.url,
            "parts": [*map(_part_as_data, one.parts)],
        }
        for one in services
    ]
    return json.dumps(listed, indent=indent)


def look(kube: Kube, services: list[Rendered], settings: Settings) -> list[Health]:
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda rendered: health_of(kube, rendered, settings), services))


def watch(
    kube: Kube, services: list[Rendered], settings: Settings, write: Callable[[list[Health]], str]
) -> list[Health]:
    """Prints the status whenever it has changed. Returns the last one when the user interrupts."""
    healths, shown = look(kube, services, settings), ""
    text = write(healths)
    try:
        while True:
            if text != shown:
                print(shown := text, flush=True)
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            try:
                healths = look(kube, services, settings)
                text = write(healths)
            except ClusterError as error:
                print(f"warning: {error}", file=sys.stderr, flush=True)
    except KeyboardInterrupt:
        return healths

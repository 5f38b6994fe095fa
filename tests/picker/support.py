"""Short ways to write a picker's config, and a service that runs it."""

from tests.support import pod, service

IMAGE = "ghcr.io/llm-d/llm-d-router-endpoint-picker"


def plugin(kind, name=None, /, **parameters):
    entry = {"type": kind}
    if name:
        entry["name"] = name
    if parameters:
        entry["parameters"] = parameters
    return entry


def profile(*names):
    return [{"name": "default", "plugins": [{"pluginRef": name} for name in names]}]


def config(*plugins, **sections):
    return {"plugins": list(plugins or [plugin("queue-scorer")]), **sections}


def with_picker(inline=None, tag="v0.9.0", **main):
    scheduler = {"template": pod(**{"image": f"{IMAGE}:{tag}", **main})}
    if inline:
        scheduler["config"] = {"inline": inline}
    return service(router={"scheduler": scheduler})

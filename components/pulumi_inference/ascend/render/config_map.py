"""The data of `motor-config`: the user's config, env.json as shell functions, and our boot scripts."""

import json
import re
import shlex
from collections.abc import Iterator
from graphlib import TopologicalSorter
from pathlib import Path, PurePosixPath
from typing import Any

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import DEPLOY, OPTIONS
from pulumi_inference.ascend.spec.user_config import has_kv_pool

CONFIG_KEY, HOOKS_KEY = "user_config.json", "hooks.sh"
_BOOT, _RELAY, _READY, _DRAIN = (
    Path(__file__).with_name(f"{name}.sh").read_text() for name in ("boot", "relay", "ready", "drain")
)
_PLAIN_VARIABLE = re.compile(r"(\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\})", re.A)
# Later releases call the pool's hook by this name.
_ALIASES = {"set_kv_store_env": motor.HOOKS[motor.POOL_ENV]}
_ALL_HOOKS = "|".join((*motor.HOOKS.values(), *_ALIASES))
_OLD_HOOK = re.compile(rf"^(function +)?({_ALL_HOOKS}) *\(\) *\{{\n((?:.*\n)*?)\}}\n?", re.M)
# Motor reads a creation time from the end of SERVICE_ID. A real one would change on every run.
_FIXED_TIME = "20000101000000"
_INSTANCE_COUNTS = [keys.instances for keys in motor.ENGINES.values()]
# We write these defaults into the config, and the deployer leaves them out.
_FILLED_IN = ["deploy_mode", "default_kv_lease_ttl"]
_FILLED_IN += [key for keys in motor.ENGINES.values() for key in (keys.pods, keys.npus)]


def escaped(key: str, text: str) -> str:
    """Escapes a value for the quotes that this key's file has around it."""
    if key == CONFIG_KEY:
        return json.dumps(text, ensure_ascii=False)[1:-1]
    return re.sub(r'([\\"`$])', r"\\\1", text)


def _export(name: str, value: object, *, expands: bool) -> str:
    parts = _PLAIN_VARIABLE.split(str(value)) if expands else [str(value)]
    text = "".join(part if index % 2 else escaped(HOOKS_KEY, part) for index, part in enumerate(parts))
    return f'  export {name}="{text}"\n'


def _in_one_order(values: dict[str, Any]) -> dict[str, str]:
    """Sorts variables by name, unless one refers to the other, and spells `$NAME` in one way."""
    texts = {
        name: _PLAIN_VARIABLE.sub(lambda found: f"${{{found[0].strip('${}')}}}", str(value))
        for name, value in values.items()
    }
    names = list(texts)
    sorter = TopologicalSorter[str]()
    for index, name in enumerate(names):
        related = (
            one for one in names[:index] if f"${{{one}}}" in texts[name] or f"${{{name}}}" in texts[one]
        )
        sorter.add(name, *related)
    sorter.prepare()
    ordered: list[str] = []
    while ready := sorted(sorter.get_ready()):
        ordered += ready
        sorter.done(*ready)
    return {name: texts[name] for name in ordered}


def hook_bodies(script: str) -> list[tuple[str, str]]:
    """Returns the name and the body of each hook that a script defines."""
    return [(_ALIASES.get(hook, hook), body) for _, hook, body in _OLD_HOOK.findall(script)]


def model_name(motor_set: MotorSet) -> str:
    engine = motor_set.config.leading_engine
    name = engine.option("served_model_name") or engine.legacy_model.get("model_name") or "Unknown"
    return str(name[0] if isinstance(name, list) else name)


def hooks(motor_set: MotorSet) -> str:
    """Returns `env.json` as the shell functions that Motor's scripts call."""
    config, env = motor_set.config, motor_set.env
    derived = (
        config.leading_engine.engine_type or "Unknown",
        model_name(motor_set),
        config.north_config.name,
        f"{config.motor_deploy_config.job_id}_{_FIXED_TIME}",
    )
    forced = dict(zip(motor.FORCED_VARIABLES, derived, strict=True))
    startup = PurePosixPath(config.pulumi_inference.scripts_in_image, "startup")
    text = f"MOTOR_STARTUP={shlex.quote(str(startup))}\n"
    for section, hook in motor.HOOKS.items():
        fallback = env.get("motor_engine_prefill_env", {}) if section == "motor_engine_union_env" else {}
        stated = motor.STORE_ENV if section == motor.POOL_ENV and config.kv_store else section
        own = {} if section == motor.COMMON_ENV else env.get(stated, fallback)
        values = env.get(motor.COMMON_ENV, {}) | forced | own
        values = _in_one_order(values) | {name: values[name] for name in forced}
        exports = (
            _export(name, value, expands=name in own or name not in forced) for name, value in values.items()
        )
        text += f"{hook}() {{\n{''.join(exports)}}}\n"
    return text + "".join(f"{alias}() {{ {hook}; }}\n" for alias, hook in _ALIASES.items())


def config_for_pods(motor_set: MotorSet) -> dict[str, Any]:
    """Returns `user_config.json` with the defaults that the manifest uses. The pods would assume others."""
    config = motor_set.config
    for_pods = {key: value for key, value in motor_set.raw_config.items() if key != OPTIONS}
    deploy = for_pods[DEPLOY] = for_pods[DEPLOY] | {"deploy_mode": config.motor_deploy_config.deploy_mode}
    for engine in config.engines:
        if engine.keys.instances in deploy:
            deploy |= dict(zip(engine.keys[:3], (engine.instances, engine.pods, engine.npus), strict=True))
    if (pool := config.kv_store or config.kv_cache_pool_config) and has_kv_pool(config, for_pods):
        key = motor.section_of(motor.KV_STORE if config.kv_store else motor.KV_POOL)
        for_pods[key] = for_pods[key] | pool.dump_fields("port", "backend", "default_kv_lease_ttl")
    return for_pods


def without_live_keys(config: dict[str, Any], path: tuple[str, ...] = ()) -> dict[str, Any]:
    """Returns a config without the keys that Motor takes up while it runs."""
    kept = {}
    for key, value in config.items():
        rest = without_live_keys(value, (*path, key)) if isinstance(value, dict) else value
        # A section may come into being for a live key alone.
        if (*path, key) not in motor.LIVE_KEYS and rest != {}:
            kept[key] = rest
    return kept


def differing_keys(running: Any, ours: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    """Yields the keys in which two `user_config.json` differ, as the pods get them. Counts may differ."""
    if isinstance(running, dict) and isinstance(ours, dict):
        for key in running | ours:
            if key not in _INSTANCE_COUNTS and (key in running or key not in _FILLED_IN):
                yield from differing_keys(running.get(key), ours.get(key), (*path, key))
    elif motor.whole_number(running) != motor.whole_number(ours):
        yield ".".join(path)


def keys_that_need_new_pods(running: dict[str, str], ours: dict[str, str]) -> list[str]:
    """Compares the data of two ConfigMaps. Keys that Motor takes up while it runs do not count."""
    old, new = (without_live_keys(json.loads(data[CONFIG_KEY])) for data in (running, ours))
    return [key for key in differing_keys(old, new) if not key.startswith("scaling_policy")]


def config_map_data(motor_set: MotorSet) -> dict[str, str]:
    # Motor's deployer writes hooks into the user's scripts, and those would win over ours.
    own = {f"motor.{name}": _OLD_HOOK.sub("", text) for name, text in motor_set.scripts.items()}
    return {
        CONFIG_KEY: json.dumps(config_for_pods(motor_set), indent=2, sort_keys=True, ensure_ascii=False)
        + "\n",
        HOOKS_KEY: hooks(motor_set),
        "boot.sh": _BOOT,
        "probe.sh": _RELAY,
        "prestop.sh": _RELAY,
        "ready.sh": _READY,
        "drain.sh": _DRAIN,
        **own,
    }

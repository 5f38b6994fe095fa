"""The inputs that once got the wrong verdict, where they lie beside the checkout."""

import pytest
import yaml

from tests.support import PROMETHEUS, SHARED, needs_samples, plan

FAULTS = SHARED / "faults"
# By input: the errors, then the warnings.
VERDICTS = {
    "files/api-key-probe-a": ("probe-refused", ""),
    "files/args-are-a-command-a": ("flags-misread", ""),
    "files/download-disk-a": ("download-room", ""),
    "files/downloader-proxy": ("", ""),
    "files/false-no-effect-a": ("", ""),
    "files/false-not-mounted-a": ("", ""),
    "files/foreign-picker-a": ("", "picker-unknown"),
    "files/https-probe-a": ("probe-scheme", ""),
    "files/kv-events-a": ("", "kv-events-topic"),
    "files/mig-tensor-a": ("", "accelerators-sliced"),
    "files/noise-metadata-a": ("", "no-effect"),
    "files/offload-memory-a": ("offload-memory", ""),
    "files/our-probe-blamed-a": ("probe-scheme", ""),
    "files/own-tls-a": ("", "own-tls"),
    "files/pd-mismatch-a": ("", "kv-transfer"),
    "files/picker-flags-a": ("picker-flags picker-flags", ""),
    "files/picker-pool-group-a": ("", "no-effect"),
    "files/picker-scrape-scheme-a": ("", "picker-scrape"),
    "files/prefix-producer-a": ("", "prefix-producer-unused"),
    "files/pruned-key-a": ("", "no-effect"),
    "files/unknown-engine-flag-a": ("engine-flags", ""),
    "engine/api-servers-both": ("engine-flags", ""),
    "engine/args-comment": ("", "flags-misread"),
    "engine/args-json-list": ("engine-flags", ""),
    "engine/args-unset-variable": ("flags-misread", ""),
    "engine/context-too-long": ("context-too-long", ""),
    "engine/dp-worker-args-missing": ("worker-flags", ""),
    "engine/flag-abbreviated": ("", ""),
    "engine/flag-dtype": ("engine-flags", ""),
    "engine/flag-host-local": ("probe-refused", ""),
    "engine/flag-model": ("engine-flags", ""),
    "engine/flag-removed": ("engine-flags", ""),
    "engine/flag-tool-choice": ("engine-flags", ""),
    "engine/flag-typo": ("engine-flags", ""),
    "engine/hf-at-revision": ("model-uri", ""),
    "engine/hf-subfolder": ("model-uri", ""),
    "engine/lora-rank": ("engine-flags", ""),
    "engine/pp-dp": ("", ""),
    "engine/runtime-sglang": ("", ""),
    "engine/trust-remote-code": ("", ""),
    "router/config-saturation-detector": ("picker-config picker-config", ""),
    "router/config-twopickers": ("picker-config", ""),
    "router/config-typoparam": ("picker-config", ""),
    "scaling/keda-cooldown": ("", "keda-idle"),
    "scaling/keda-cpu-no-request": ("keda-refuses", ""),
    "scaling/keda-fallback-modifiers": ("", ""),
    "scaling/keda-formula-dash": ("keda-refuses", ""),
    "scaling/keda-idle-one": ("", "keda-idle"),
    "review/leader-worker-images": ("", "worker-image"),
    "review/llama-on-one-l4": ("", "model-memory"),
    "review/plain-token": ("", "engine-flags plain-credential plain-credential"),
}
MODEL_FACTS = {
    "files/download-disk-a": "files/weights.settings",
    "engine/context-too-long": "engine/settings",
}


@needs_samples
@pytest.mark.parametrize("name", VERDICTS)
def test_the_verdict(name):
    settings = dict(PROMETHEUS)
    if name in MODEL_FACTS:
        settings["models"] = yaml.safe_load((FAULTS / f"{MODEL_FACTS[name]}.yaml").read_text())["models"]
    findings = plan(FAULTS / f"{name}.yaml", settings=settings).findings
    by_severity = (
        " ".join(one.id for one in findings if one.severity == kind) for kind in ("error", "warning")
    )
    assert tuple(by_severity) == VERDICTS[name]

"""The check picker-config. Each fault stands beside a neighbour that the picker accepts."""

import pytest

from tests.picker.support import config, plugin, profile, with_picker
from tests.support import finding, findings, plan

OLD_DETECTOR = {"queueDepthThreshold": 5}
TWO_PICKERS = (plugin("max-score-picker"), plugin("random-picker"))


def picker_with(**parameters):
    return config(plugin("max-score-picker", **parameters))


def flow_control(**settings):
    return config(featureGates=["flowControl"], flowControl=settings)


def handler_with_decider(kind):
    return config(plugin(kind), plugin("disagg-profile-handler", deciders={"prefill": kind}))


def startup_findings(service):
    return [str(each) for each in plan(service).findings if each.id.startswith("picker-")]


CASES = {
    "misspelt parameter": (
        "v0.9.0",
        picker_with(maxNumEndpoints=2),
        "in the plugin max-score-picker, parameters.maxNumEndpoints is unknown; did you mean 'maxNumOfEnd",
        picker_with(maxNumOfEndpoints=2),
    ),
    "nested parameter": (
        "v0.10.0",
        config(plugin("token-producer", estimate={"image": {"mod": "static"}})),
        "parameters.estimate.image.mod is unknown; did you mean 'mode'?",
        config(plugin("token-producer", estimate={"image": {"mode": "static"}})),
    ),
    "parameter of a later release": (
        "v0.9.0",
        config(plugin("metrics-data-source", port=8000)),
        "parameters.port exists only in picker 0.10",
        config(plugin("metrics-data-source", path="/metrics")),
    ),
    "text for a number": (
        "v0.7.1",
        picker_with(maxNumOfEndpoints="2"),
        "parameters.maxNumOfEndpoints must be a whole number, but reads as the text '2'",
        picker_with(maxNumOfEndpoints=2.0),
    ),
    "fraction for a whole number": (
        "v0.9.0",
        picker_with(maxNumOfEndpoints=1.5),
        "must be a whole number",
        picker_with(MAXNUMOFENDPOINTS=1),
    ),
    "number out of bounds": (
        "v0.9.0",
        config(plugin("utilization-detector", kvCacheUtilThreshold=80)),
        "parameters.kvCacheUtilThreshold must be at most 1, not 80",
        config(plugin("utilization-detector", kvCacheUtilThreshold=1)),
    ),
    "no such choice": (
        "v0.9.0",
        config(plugin("concurrency-detector", concurrencyMode="token")),
        "'token' is not one of requests, tokens",
        config(plugin("concurrency-detector", concurrencyMode="tokens")),
    ),
    "missing parameter": (
        "v0.9.0",
        config(plugin("k8s-notification-source", kind="Pod")),
        "parameters.version is required",
        config(plugin("k8s-notification-source", kind="Pod", version="v1")),
    ),
    "duration without a unit": (
        "v0.10.0",
        flow_control(defaultRequestTTL="600"),
        "flowControl.defaultRequestTTL must be a duration",
        flow_control(defaultRequestTTL="10m"),
    ),
    "negative limit": (
        "v0.9.0",
        flow_control(maxBytes=-1),
        "flowControl.maxBytes must not be negative",
        flow_control(maxBytes="1Gi"),
    ),
    "one priority twice": (
        "v0.9.0",
        flow_control(priorityBands=[{"priority": 1}, {"priority": 1}]),
        "has the priority 1 twice",
        flow_control(priorityBands=[{"priority": 1}, {"priority": 2}]),
    ),
    "two pickers in a profile": (
        "v0.9.0",
        config(*TWO_PICKERS, schedulingProfiles=profile("max-score-picker", "random-picker")),
        "the profile default can have only one picker, not max-score-picker and random-picker",
        config(*TWO_PICKERS, schedulingProfiles=profile("random-picker")),
    ),
    "two pickers and no profile": (
        "v0.7.1",
        config(*TWO_PICKERS),
        "without schedulingProfiles all plugins form one profile",
        config(TWO_PICKERS[0]),
    ),
    "section in an older shape": (
        "v0.9.0",
        config(saturationDetector=OLD_DETECTOR),
        "(as written, saturationDetector fits picker 0.7)",
        config(saturationDetector={"pluginRef": "utilization-detector"}),
    ),
    "section of a later release": (
        "v0.7.1",
        config(parser={"pluginRef": "openai-parser"}),
        "(as written, parser fits picker 0.8, 0.9, 0.10)",
        config(saturationDetector=OLD_DETECTOR),
    ),
    "removed gate": (
        "v0.10.0",
        config(featureGates=["dataLayer"]),
        "the feature gate 'dataLayer' is unknown",
        config(featureGates=["flowControl=false"]),
    ),
    "gate with a value": (
        "v0.9.0",
        config(featureGates=["flowControl=true"]),
        "the feature gate flowControl takes no value",
        config(featureGates=["dataLayer"]),
    ),
    "plugin of a later release": (
        "v0.7.1",
        config(plugin("token-load-scorer")),
        "'token-load-scorer' is not registered; picker 0.8, 0.9, 0.10 has it",
        config(plugin("load-aware-scorer")),
    ),
    "reference to nothing": (
        "v0.9.0",
        flow_control(defaultPriorityBand={"orderingPolicyRef": "edf-ordering-policy"}),
        "orderingPolicyRef names 'edf-ordering-policy', which is no declared plugin",
        flow_control(defaultPriorityBand={"orderingPolicyRef": "fcfs-ordering-policy"}),
    ),
    "reference to the wrong kind of plugin": (
        "v0.9.0",
        handler_with_decider("queue-scorer"),
        "deciders.prefill of disagg-profile-handler names queue-scorer, which is no decider",
        handler_with_decider("always-disagg-pd-decider"),
    ),
}


@pytest.mark.parametrize(("tag", "faulty", "words", "_"), CASES.values(), ids=CASES)
def test_a_fault_is_an_error(tag, faulty, words, _):
    severity, path, message = finding("picker-config", with_picker(faulty, tag))
    assert severity == "error"
    assert path == "spec.router.scheduler.config.inline"
    assert message.startswith(f"picker {tag[1:]} does not start: ")
    assert words in message


@pytest.mark.parametrize(("tag", "valid"), [(case[0], case[3]) for case in CASES.values()], ids=CASES)
def test_its_neighbour_is_silent(tag, valid):
    assert startup_findings(with_picker(valid, tag)) == []


def test_an_alpha_plugin_needs_the_flag():
    alpha = config(plugin("session-affinity-scorer"))
    _, _, message = finding("picker-config", with_picker(alpha, "v0.10.0"))
    assert "Add --allow-experimental-plugins" in message
    assert startup_findings(with_picker(alpha, "v0.10.0", args=["--allow-experimental-plugins"])) == []
    assert startup_findings(with_picker(alpha, "v0.9.0")) == []


@pytest.mark.parametrize("tag", ["latest", "v0.11.0"])
def test_a_picker_of_unknown_version_gets_a_warning_that_names_the_assumed_release(tag):
    service = with_picker(picker_with(maxNumEndpoints=2), tag)
    severity, _, message = finding("picker-config", service)
    assert severity == "warning"
    assert "judged as release 0.10" in message


def test_a_lenient_release_gets_a_warning_for_a_near_miss_only():
    misspelt = with_picker(picker_with(maxNumEndpoints=2), "v0.7.1")
    severity, _, message = finding("picker-config", misspelt)
    assert severity == "warning"
    assert "ignores" in message
    assert startup_findings(with_picker(picker_with(note="ours"), "v0.7.1")) == []


def test_a_release_before_all_tables_is_not_judged():
    assert findings("picker-config", with_picker(config(*TWO_PICKERS), "v0.6.0")) == []


def test_what_picker_refuses_reports_is_not_repeated():
    (only,) = startup_findings(with_picker(config(plugin("queue-scorr"))))
    assert only.startswith("[picker-refuses]")

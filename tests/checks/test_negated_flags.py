from tests.support import finding, findings, pod, service

ON, OFF = "--enable-expert-parallel", "--no-enable-expert-parallel"


def with_flags(in_variable, in_args):
    template = pod(env={"VLLM_ADDITIONAL_ARGS": in_variable}, args=[in_args])
    return service(parallelism={"expert": True}, template=template)


def test_a_negation_in_args_wins_over_the_variable_and_the_field():
    _, path, message = finding("flag-overridden", with_flags(ON, OFF))
    assert path == "spec.template.containers[0].args"
    assert message.startswith(f"{OFF} replaces")


def test_a_negation_that_is_taken_back_overrides_nothing():
    assert findings("flag-overridden", with_flags(OFF, ON)) == []

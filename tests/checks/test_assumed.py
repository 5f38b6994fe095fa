import pulumi
import pytest

from pulumi_inference import LLMInferenceService, testing
from pulumi_inference.reading.placeholders import placeholder
from tests.support import ROUTER, finding, findings, service

OLD_PICKER = "ghcr.io/llm-d/llm-d-inference-scheduler:v0.6.0"


def test_a_program_learns_which_picker_was_assumed():
    def program():
        settings = {"images": {"picker": pulumi.Output.from_input(OLD_PICKER)}}
        LLMInferenceService("llm", spec=service(router=ROUTER)["spec"], settings=settings)

    (warning,) = [text for text in testing.run(program).warnings if "[release-assumed]" in text]
    assert "written for picker 0.10.0" in warning


def test_a_sidecars_image_is_named_too():
    settings = {"images": {"sidecar": placeholder(0)}}
    _, path, _ = finding("release-assumed", service(router=ROUTER, prefill={}), settings=settings)
    assert path == "spec.template.initContainers[0].image"


@pytest.mark.parametrize(
    ("image", "annotations"), [(OLD_PICKER, {}), (placeholder(0), {"app.kubernetes.io/version": "0.6.0"})]
)
def test_nothing_is_assumed_where_tag_or_annotation_tells_the_release(image, annotations):
    document = service(router={"scheduler": {"annotations": annotations}})
    assert findings("release-assumed", document, settings={"images": {"picker": image}}) == []

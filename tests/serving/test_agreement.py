"""Our verdicts and tables against real vLLM and the real picker. `make agreement` runs many more cases."""

from pulumi_inference.engines.vllm import tables
from pulumi_inference.facts.images import parse_version
from pulumi_inference.facts.model_families import FAMILIES
from tools.agreement import estimates, vllm_tables, with_picker, with_vllm
from tools.serving.images.pod_python import VLLM_VERSION

VERSION = parse_version(VLLM_VERSION)
CASES, SEED = 60, 0


def assert_agrees(agreement):
    assert agreement.false_errors == []
    assert agreement.reported_share >= 0.95, agreement.missed
    assert CASES / 5 < len(agreement.refused) < CASES * 4 / 5


def test_the_table_is_what_vllms_parser_says():
    assert tables.file_of(VERSION).read_text() == vllm_tables.table_text(VERSION), "run make vllm-flags"


def test_we_refuse_what_vllm_refuses():
    assert_agrees(with_vllm.compare(VERSION, CASES, SEED))


def test_we_refuse_what_the_picker_refuses(sandbox):
    assert_agrees(with_picker.compare(sandbox, CASES, SEED))


def test_every_family_that_we_know_weighs_what_transformers_says_and_caches_what_vllm_says():
    comparisons = estimates.compare()
    assert [one for one in comparisons if not one.agrees] == []
    assert {one.model_type for one in comparisons} == FAMILIES.keys()

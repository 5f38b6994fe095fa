"""The stages of a request that a model server computes."""

from enum import StrEnum


class Role(StrEnum):
    """The values are those of the label `llm-d.ai/role`. Motor's names are in `motor.ENGINES`."""

    BOTH = "both"
    PREFILL = "prefill"
    DECODE = "decode"
    ENCODE = "encode"

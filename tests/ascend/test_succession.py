"""Which old instances a stepwise change stops, in states that the sandbox does not produce at will."""

import pytest

from pulumi_inference.ascend.cluster.sets import Instance
from pulumi_inference.ascend.cluster.succession import count_that_keeps
from tests.cluster.support import Cluster, crashed, live_pod, running

PODS = {
    "R": live_pod(running()),
    "l": live_pod(running(), nodeName="npu"),
    "c": live_pod(crashed(message="no device"), nodeName="npu"),
    "p": live_pod(unschedulable="Insufficient huawei.com/Ascend910"),
}


@pytest.mark.parametrize(
    ("states", "needed", "count"),
    [("RRRR", 3, 3), ("RRRR", 0, 0), ("RRRR", -1, 0), ("lpRp", 1, 3), ("cRRR", 3, 3), ("lRRR", 3, 4)],
)
def test_ready_instances_stay_and_a_crashing_one_does_not_block_the_change(states, needed, count):
    """R is ready, l loads, c crashes and p is pending."""
    instances = [Instance(number, [PODS[state]], state == "R") for number, state in enumerate(states)]
    assert count_that_keeps(Cluster(), instances, needed)[0] == count

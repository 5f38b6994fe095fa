import pytest

from pulumi_inference.facts import accelerators
from pulumi_inference.facts.quantities import GIB


@pytest.mark.parametrize(
    ("product", "gibibytes"),
    [
        ("NVIDIA-GH200-480GB", 96),
        ("NVIDIA-GH200-120GB", 96),
        ("NVIDIA-GH200-144G-HBM3e", 144),
        ("NVIDIA-GH200-480GB-MIG-1g.12gb", 12),
        ("NVIDIA-H200", 141),
        ("NVIDIA-A100-SXM4-40GB", 40),
    ],
)
def test_the_memory_is_that_of_the_gpu(product, gibibytes):
    assert accelerators.memory_of_product(product) == gibibytes * GIB


@pytest.mark.parametrize(
    ("resource", "count"),
    [
        ("vpc.amazonaws.com/pod-eni", 0),
        ("vpc.amazonaws.com/PrivateIPv4Address", 0),
        ("aliyun/member-eni", 0),
        ("devices.kubevirt.io/kvm", 0),
        ("sgx.intel.com/enclave", 0),
        ("aws.amazon.com/neuron", 1),
        ("tenstorrent.com/wormhole", 1),
    ],
)
def test_network_interfaces_and_host_devices_are_no_accelerators(resource, count):
    assert accelerators.requested({"resources": {"limits": {resource: "1"}}})[1] == count

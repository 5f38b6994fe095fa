"""The smaller sections of `user_config.json`: the KV cache's servers, storage and scaling."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.motor import whole_number
from pulumi_inference.ascend.spec.options import AbsolutePath
from pulumi_inference.spec.base import Model, ObjectName, Text, matching


def _fraction(value: Any) -> Any:
    return (
        float(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,9}", value) else value
    )


Instances = Annotated[int, Field(ge=1, le=motor.MAX_INSTANCES), BeforeValidator(whole_number)]
Amount = Annotated[int, Field(ge=1, le=1024), BeforeValidator(whole_number)]
AnyPort = Annotated[int, Field(ge=0, le=65535), BeforeValidator(whole_number)]
Ratio = Annotated[float, Field(ge=0, le=1), BeforeValidator(_fraction)]
Size = Annotated[str, matching(r"[0-9]+(\.[0-9]+)?([KMGTPE]i|[kMGTPE])", "a size with a unit, such as 64Gi")]


class Open(Model):
    """The base of Motor's own sections: keys as Motor spells them, and unknown ones pass through."""

    model_config = ConfigDict(alias_generator=None, extra="ignore")


class KvPool(Open):
    """`kv_cache_pool_config`: the store in which engines share KV cache."""

    image_name: str | None = None
    port: AnyPort = motor.SERVICES[motor.POOL_SERVICE].port
    default_kv_lease_ttl: Annotated[int, Field(ge=0), BeforeValidator(whole_number)] = motor.KV_LEASE_TTL
    eviction_high_watermark_ratio: Ratio | None = None
    eviction_ratio: Ratio | None = None


class KvStore(KvPool):
    """`kv_cache_store_config`: the newer form of the pool."""

    backend: Literal["memcache", "mooncake", "yuanrong"] = "memcache"
    config_store_port: AnyPort = 50089
    metrics_port: AnyPort = 50090
    master_server_address: str = ""
    target_job_id: str = ""


class KvConductor(Open):
    """`kv_conductor_config`: the index that tells the coordinator where a prefix is cached."""

    image_name: str | None = None
    http_server_port: AnyPort = 0


class Closed(Open):
    """The base of sections that only a deployer reads, so that an unknown key would be lost."""

    model_config = ConfigDict(extra="forbid")


class Storage(Closed):
    """One item of `motor_deploy_config.storage`: a volume of every engine pod."""

    type: Literal["pvc", "nfs", "hostpath"]
    enable: bool = True
    mount_path: AbsolutePath | None = None
    read_only: bool = False
    claim_name: ObjectName | None = None
    storage_class_name: Text | None = None
    size: Size = "200Gi"
    access_mode: Literal["ReadWriteMany", "ReadWriteOnce", "ReadOnlyMany", "ReadWriteOncePod"] = (
        "ReadWriteMany"
    )
    server: Text | None = None
    path: AbsolutePath | None = None
    host_path_type: Text | None = None


class RoleScaling(Closed):
    """One role under `scaling_policy`."""

    min_replicas: Instances = 1
    max_replicas: Instances | None = None
    metric: Text | None = None
    target: Annotated[float, Field(gt=0, le=1e9), BeforeValidator(_fraction)] = 0.8
    target_type: Literal["Value", "AverageValue"] = "Value"

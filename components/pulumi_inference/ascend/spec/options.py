"""What a service on Ascend NPUs can say beyond Motor's own files."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from pulumi_inference.ascend import motor
from pulumi_inference.facts import kubelet
from pulumi_inference.reading.errors import not_one_of
from pulumi_inference.spec.base import Labels, Model, ObjectName, Port, Reference, Resources, Shape, matching


def _short_enough(variables: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if kubelet.oversized_field({"env": variables}):
        raise ValueError(kubelet.TOO_LONG)
    return variables


def _known_hardware(name: str) -> str:
    if name not in motor.HARDWARE:
        raise ValueError(not_one_of(name, motor.HARDWARE))
    return name


HardwareType = Annotated[str, AfterValidator(_known_hardware)]
AbsolutePath = Annotated[str, matching(r"/[^\x00-\x1f:]*", "an absolute path")]


class ServiceOptions(Model):
    """How one of Motor's Services is exposed."""

    type: Literal["ClusterIP", "NodePort", "LoadBalancer"] | None = None
    """Default: Motor's."""
    port: Port | None = None
    """The Service's port. Only for the inference and observability Services: pods dial the others."""
    node_port: Annotated[int, Field(ge=30000, le=32767)] | None = None
    """Default: Motor's, which only one deployment in a cluster can have."""


class ScalingPolicy(Model):
    """The autoscaler that the operator makes for a role."""

    type: Literal["HPA"] = "HPA"
    """The operator knows no other."""
    spec: Annotated[dict[str, Any], Shape("HorizontalPodAutoscalerSpec")]
    """An autoscaling/v2 spec without `scaleTargetRef`."""


class RoleOptions(Model):
    """Changes to the pods of one role."""

    resources: Resources | None = None
    """Merged over Motor's requests and limits."""
    env: Annotated[list[dict[str, Any]], Shape("[EnvVar]"), AfterValidator(_short_enough)] = []
    """Container variables, which unlike env.json can refer to Secrets."""
    env_from: Annotated[list[dict[str, Any]], Shape("[EnvFromSource]")] = []
    """Secrets and ConfigMaps whose keys become variables."""
    volumes: Annotated[list[dict[str, Any]], Shape("[Volume]")] = []
    """More volumes, such as a Secret with the certificates that `tls_config` names."""
    volume_mounts: Annotated[list[dict[str, Any]], Shape("[VolumeMount]")] = []
    """Where those volumes appear."""
    node_selector: Labels | None = None
    """Replaces the default's `accelerator-type`, and is merged over the rest. "" removes a label."""
    tolerations: Annotated[list[dict[str, Any]], Shape("[Toleration]")] = []
    """More tolerations. One with the key of a default takes its place."""
    scaling_policy: ScalingPolicy | None = None
    """Autoscales an engine role. Its instance count is then only the first one."""


class SetOptions(Model):
    """What both forms of input can say about an InferServiceSet."""

    name: str | None = None
    """Names the set and its Services, in up to 18 characters. Default: vllm, or the service's name."""
    rollout_strategy: Literal["BlueGreen", "OneAtATime", "Recreate"] | None = None
    """How a [change](ascend.md#changes) replaces the pods. Default: BlueGreen."""
    keep_pods: bool = False
    """Keeps [a set with a fixed name](ascend.md#a-set-with-a-fixed-name) that runs already, and its pods."""
    drain_seconds: Annotated[int, Field(ge=0, le=86400)] | None = None
    """How long a pod that stops may finish its streams. Default: 120."""
    image_pull_secrets: list[Reference] = []
    """Pull secrets for every role."""
    services: dict[str, ServiceOptions] = {}
    """Types and ports, by the name of Motor's Service."""
    roles: dict[str, RoleOptions] = {}
    """Resources, Secrets, placement and autoscaling, by role."""
    scripts_in_image: AbsolutePath = motor.SCRIPTS_IN_IMAGE
    """Where the image keeps Motor's deployer folder."""
    scripts_folder: str | None = None
    """A deployer folder of your own to boot from, relative to this file. Default: the image's."""


class MotorOptions(SetOptions):
    """The `pulumi_inference` key of a `user_config.json`. It never reaches the pods."""

    wait: bool = True
    """False ends an update without waiting for the set to be Ready."""
    protect: bool | None = None
    """Wins over the setting `protect`."""
    waive: dict[str, str] = {}
    """Checks to skip, by id, each with its reason."""


class Ascend(SetOptions):
    """The hardware and image on which Motor runs the service."""

    hardware_type: HardwareType
    """Motor's hardware_type, such as 800I_A3."""
    image: str
    """The MindIE Motor image of every role."""
    model_path: AbsolutePath | None = None
    """Weights that already lie on every node. Default: fetch or mount `model.uri`."""
    service_account_name: ObjectName | None = None
    """The engines' account, for the downloader's credentials. Default: the namespace's default."""
    engine_config: dict[str, Any] = {}
    """More keys for each engine's `engine_config`, such as max_model_len."""
    env: dict[str, str] = {}
    """Variables for every role, as in env.json: `$NAME` expands."""
    user_config: dict[str, Any] = {}
    """Merged over the derived `user_config.json`."""

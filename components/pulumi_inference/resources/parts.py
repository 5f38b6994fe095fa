"""The components between a service and its Kubernetes objects, with a typed attribute for each child."""

from typing import NamedTuple

import pulumi

from pulumi_inference.facts import kinds, names, tokens
from pulumi_inference.facts.kinds import Kind
from pulumi_inference.resources.objects import KubernetesObject


class Registered(NamedTuple):
    """A child that has been handed to Pulumi."""

    kind: Kind
    suffix: str
    """Follows the service's name in its logical name."""
    resource: KubernetesObject


class Parent(pulumi.ComponentResource):
    """A component that knows the Kubernetes objects right below it."""

    def __init__(self, token: str, name: str, opts: pulumi.ResourceOptions | None) -> None:
        super().__init__(token, name, None, opts)
        self._registered: list[Registered] = []
        self._workloads: dict[str, Workload] = {}

    def _child(self, *wanted: Kind, suffix: str | None = None) -> KubernetesObject | None:
        of_kind = (child for child in self._registered if child.kind in wanted)
        return next((child.resource for child in of_kind if suffix in (None, child.suffix)), None)


def add_child(parent: Parent, child: Registered) -> None:
    parent._registered.append(child)


class _WithAccount(Parent):
    """A part whose pods may have an account of their own."""

    @property
    def service_account(self) -> KubernetesObject | None:
        """None where the pods run under an account that we do not make."""
        return self._child(kinds.SERVICE_ACCOUNT)

    @property
    def role(self) -> KubernetesObject | None:
        return self._child(kinds.ROLE)

    @property
    def role_binding(self) -> KubernetesObject | None:
        return self._child(kinds.ROLE_BINDING)


class Workload(_WithAccount):
    """The model servers of one side, with their account. It has a Deployment or a LeaderWorkerSet."""

    @property
    def deployment(self) -> KubernetesObject | None:
        return self._child(kinds.DEPLOYMENT)

    @property
    def leader_worker_set(self) -> KubernetesObject | None:
        return self._child(kinds.LWS)

    @property
    def disruption_budget(self) -> KubernetesObject | None:
        return self._child(kinds.DISRUPTION_BUDGET)

    @property
    def pod_monitor(self) -> KubernetesObject | None:
        return self._child(kinds.POD_MONITOR)


class Autoscaler(Parent):
    """What scales one side. It has a HorizontalPodAutoscaler or a ScaledObject."""

    _workload: Workload

    @property
    def horizontal_pod_autoscaler(self) -> KubernetesObject | None:
        return self._child(kinds.HPA)

    @property
    def scaled_object(self) -> KubernetesObject | None:
        return self._child(kinds.SCALED_OBJECT)

    @property
    def variant_autoscaling(self) -> KubernetesObject | None:
        return self._child(kinds.VARIANT_AUTOSCALING)

    @property
    def pod_monitor(self) -> KubernetesObject | None:
        """The PodMonitor of its workload, whose metrics it reads."""
        return self._workload.pod_monitor


class Router(_WithAccount):
    """The routes of a service, its pool, and the endpoint picker with its account."""

    @property
    def routes(self) -> list[KubernetesObject]:
        """Several where the rules outnumber what one HTTPRoute takes."""
        return [child.resource for child in self._registered if child.kind is kinds.HTTP_ROUTE]

    @property
    def pool(self) -> KubernetesObject | None:
        return self._child(kinds.POOL, kinds.OLD_POOL)

    @property
    def picker(self) -> KubernetesObject | None:
        """The picker's Deployment."""
        return self._child(kinds.DEPLOYMENT, suffix=names.PICKER)

    @property
    def picker_service(self) -> KubernetesObject | None:
        return self._child(kinds.SERVICE, suffix=names.PICKER_SERVICE)

    @property
    def disruption_budget(self) -> KubernetesObject | None:
        """That of the pickers, where there are several."""
        return self._child(kinds.DISRUPTION_BUDGET)

    @property
    def tokenizer(self) -> KubernetesObject | None:
        """The Deployment of the tokenizer server."""
        return self._child(kinds.DEPLOYMENT, suffix=names.TOKENIZER)

    @property
    def tokenizer_service(self) -> KubernetesObject | None:
        return self._child(kinds.SERVICE, suffix=names.TOKENIZER)

    @property
    def cluster_role_binding(self) -> KubernetesObject | None:
        return self._child(kinds.CLUSTER_ROLE_BINDING)

    @property
    def pod_monitor(self) -> KubernetesObject | None:
        return self._child(kinds.POD_MONITOR)


class SetChildren(Parent):
    """An InferServiceSet object, its ConfigMap, and the rights of Motor's controller."""

    @property
    def set(self) -> KubernetesObject | None:
        """None until an Output or a look-up has decided its name. So is `config_map`."""
        return self._child(kinds.INFER_SERVICE_SET)

    @property
    def services(self) -> list[KubernetesObject]:
        """Our stable Services, which lead to whichever revision serves."""
        return [child.resource for child in self._registered if child.kind is kinds.SERVICE]

    @property
    def config_map(self) -> KubernetesObject | None:
        return self._child(kinds.CONFIG_MAP)

    @property
    def service_account(self) -> KubernetesObject | None:
        return self._child(kinds.SERVICE_ACCOUNT)

    @property
    def cluster_role(self) -> KubernetesObject | None:
        return self._child(kinds.CLUSTER_ROLE)

    @property
    def cluster_role_binding(self) -> KubernetesObject | None:
        return self._child(kinds.CLUSTER_ROLE_BINDING)


_CLASSES = {"Workload": Workload, "Autoscaler": Autoscaler, "Router": Router, "InferServiceSet": SetChildren}


def new_part(component: str, name: str, service: Parent, *, protect: bool | None) -> Parent:
    """Registers the part whose type token ends in `component`."""
    opts = pulumi.ResourceOptions(parent=service, protect=protect)
    part = _CLASSES[component](tokens.PREFIX + component, name, opts)
    # The workload and the autoscaler of one side have the same name.
    if isinstance(part, Workload):
        service._workloads[name] = part
    elif isinstance(part, Autoscaler):
        part._workload = service._workloads[name]
    return part

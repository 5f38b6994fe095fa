"""OpenTelemetry's variables."""

from pulumi_inference.facts import kubelet, variables
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.pods import parts
from pulumi_inference.spec.service import Tracing

_NODE, _POD = "OTEL_RESOURCE_ATTRIBUTES_NODE_NAME", "OTEL_RESOURCE_ATTRIBUTES_POD_NAME"


def tracing_variables(ctx: KServeContext, tracing: Tracing, service_name: str) -> list[parts.Fields]:
    values = {
        "OTEL_SERVICE_NAME": service_name,
        "OTEL_EXPORTER_OTLP_ENDPOINT": tracing.exporter_endpoint,
        "OTEL_TRACES_EXPORTER": tracing.exporter,
        "OTEL_TRACES_SAMPLER": tracing.sampler,
        "OTEL_TRACES_SAMPLER_ARG": tracing.sampler_arg,
    }
    attributes = (
        f"k8s.namespace.name={ctx.namespace},k8s.node.name=$({_NODE}),k8s.pod.name=$({_POD}),"
        f"llmisvc.name={ctx.name}"
    )
    return [
        *variables.from_values({name: kubelet.literal(value) for name, value in values.items()}),
        variables.from_field(_NODE, "spec.nodeName"),
        variables.from_field(_POD, "metadata.name"),
        *variables.from_values({"OTEL_RESOURCE_ATTRIBUTES": attributes}),
    ]

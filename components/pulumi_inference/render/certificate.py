"""The Secret that holds a service's certificate. The key is the component's to make: it is random."""

from pulumi_inference.facts import kinds, names, workloads
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.rendered import OWN, Rendered


def dns_names(rendered: Rendered) -> list[str]:
    """Returns the host names of a service's certificate.

    The picker's is always among them: a certificate is made once, and a router may come later.
    """
    service = rendered.service
    services = {manifest["metadata"]["name"] for manifest in rendered.of_kind(kinds.SERVICE)}
    services.add(names.child_name(service.name, names.PICKER_SERVICE))
    hosts = [
        f"{name}.{service.namespace}.svc{domain}" for name in services for domain in ("", ".cluster.local")
    ]
    return sorted(["localhost", *hosts])


def add_certificate(ctx: KServeContext) -> None:
    """Adds the certificate if a pod mounts it. With TLS every pod does."""
    name, tls = ctx.child(names.CERTIFICATE), ctx.settings.tls
    mounted = (
        volume.get("secret", {}).get("secretName")
        for workload in ctx.rendered.of_kind(*kinds.WORKLOADS)
        for template, _ in workloads.pod_templates(workload)
        for volume in template["spec"].get("volumes", ())
    )
    if name not in mounted or (tls and tls.secret_name == name):
        return
    if tls and tls.issuer_ref:
        spec = {
            "secretName": name,
            "dnsNames": dns_names(ctx.rendered),
            "ipAddresses": ["127.0.0.1"],
            "issuerRef": tls.issuer_ref.dump_fields("name", "kind", "group"),
        }
        ctx.add(OWN, kinds.CERTIFICATE, names.CERTIFICATE, ctx.base_labels("workload"), {"spec": spec})
    else:
        body = {"type": "kubernetes.io/tls", "data": {"ca.crt": "", "tls.crt": "", "tls.key": ""}}
        ctx.add(OWN, kinds.SECRET, names.CERTIFICATE, ctx.base_labels("workload"), body)

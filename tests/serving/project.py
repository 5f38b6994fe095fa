"""A Pulumi project whose pods run, and short ways to write services for the stand-in for vLLM."""

import contextlib

from pulumi_inference.cluster.client import ApiError
from pulumi_inference.cluster.kinds import POD
from tests.e2e.project import Project
from tests.serving.gateway import Gateway, chat
from tests.support import pod, service
from tools.serving import images
from tools.watching import wait_for

SETTINGS = {"images": {"picker": images.PICKER_IMAGE, "sidecar": images.SIDECAR_IMAGE}}


def stand_in_pod(gpus=1, **main):
    return pod(gpus, image=images.STAND_IN_IMAGE, **main)


def picker_pod(*args, **main):
    """By default each picker reads each pod's metrics 20 times a second. For many pods that takes a core."""
    return pod(args=["--refresh-metrics-interval=500ms", *args], **main)


def router(route=None, **scheduler):
    return {"route": route or {}, "scheduler": {"template": picker_pod(), **scheduler}}


def stand_in(name, **spec):
    """A routed service on the stand-in, whose model has the service's name."""
    model = {"uri": f"hf://sandbox/{name}", "name": name}
    return service(name, **{"model": model, "router": router(), "template": stand_in_pod(), **spec})


def prefill_decode(name, **spec):
    return stand_in(name, **{"prefill": {"template": stand_in_pod()}, **spec})


class ServingProject(Project):
    def __init__(self, sandbox, folder, name):
        super().__init__(sandbox, folder, name)
        self.sandbox = sandbox
        self.gateway = Gateway(sandbox.gateway)

    def set(self, *services, **settings):
        super().set(*services, **SETTINGS | settings)

    def path(self, name, endpoint="chat/completions"):
        return f"/{self.namespace}/{name}/v1/{endpoint}"

    def ask(self, name, model=None, **options):
        """Sends one chat request to the service. The model's name is by default the service's."""
        return self.gateway.send(self.path(name), chat(model or name, **options))

    def wait_until_serving(self, name, model=None):
        """The gateway and the picker learn of a ready pod a moment after Pulumi does."""

        def answers():
            answer = self.ask(name, model, max_tokens=1)
            if answer.status != 200:
                raise ApiError(*answer)
            return True

        wait_for(f"an answer from {name}", answers)

    def wait_until_prefilling(self, name):
        """Until the picker knows a prefill pod, decode answers alone."""
        self.wait_until_serving(name)
        wait_for(f"the prefill of {name}", lambda: self.ask(name).served_by["prefill_pod"])

    def pod_names(self, name, side="main"):
        """The sorted names of a service's pods on one side: main, prefill or picker."""
        wanted = {"pulumi-inference/service": name, "pulumi-inference/side": side}
        pods = self.pods().values()
        return sorted(entry["name"] for entry in pods if wanted.items() <= entry.get("labels", {}).items())

    def log(self, pod_name, container="main"):
        return self.sandbox.files.container_log(self.namespace, pod_name, container).read_text()

    def delete_pod(self, name, **options):
        self.kube.delete(POD, self.namespace, name, options)

    def kill_all(self, list_names):
        """Deletes the listed pods with one second of grace, until none is listed."""

        def are_gone():
            names = list_names()
            for name in names:
                # It may have gone by itself since it was listed.
                with contextlib.suppress(ApiError):
                    self.delete_pod(name, gracePeriodSeconds=1)
            return not names

        wait_for("the pods to end", are_gone)

    def free_nodes(self):
        """Ends the pods at once, so that they take no CPU from the next test."""
        self.delete_workloads()
        self.kill_all(lambda: self.names(POD))

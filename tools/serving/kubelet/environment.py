"""A container's variables and command line.

The rules are those of
https://kubernetes.io/docs/tasks/inject-data-application/define-interdependent-environment-variables/.
"""

import re
from collections.abc import Mapping

from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from tools.sandbox import API_SERVER_NAME
from tools.serving.images import Image
from tools.serving.kubelet.references import References

_OF_EVERY_CONTAINER = {
    # A name, since the API server's certificate does not hold its cluster IP.
    "KUBERNETES_SERVICE_HOST": API_SERVER_NAME,
    "KUBERNETES_SERVICE_PORT": "443",
    # The sandbox's API server has streamed lists turned off.
    "KUBE_FEATURE_WatchListClient": "false",
}
_KEY_REFERENCES = {"secretKeyRef": kinds.SECRET, "configMapKeyRef": kinds.CONFIG_MAP}
_WHOLE_REFERENCES = {"secretRef": kinds.SECRET, "configMapRef": kinds.CONFIG_MAP}


def expand(text: str, variables: Mapping[str, str]) -> str:
    """Replaces `$$` by `$`, and `$(NAME)` by its value. An unknown name stays as it is written."""

    def replacement(match: re.Match[str]) -> str:
        return "$" if match[0] == "$$" else variables.get(match[1], match[0])

    return re.sub(r"\$\$|\$\(([^)]*)\)", replacement, text)


def _value_from(source: Manifest, references: References) -> str | None:
    for key, kind in _KEY_REFERENCES.items():
        if key in source:
            value = references.entry(kind, source[key], source[key]["key"])
            return None if value is None else value.decode()
    return references.field(source)


def declared_variables(container: Manifest, references: References) -> dict[str, str]:
    """Returns the variables that `$(NAME)` can name. The image's are not among them."""
    variables = dict(_OF_EVERY_CONTAINER)
    for source in container.get("envFrom", []):
        for key, kind in _WHOLE_REFERENCES.items():
            if key in source:
                for name, data in references.data(kind, source[key]).items():
                    variables[source.get("prefix", "") + name] = data.decode()
    for variable in container.get("env", []):
        if "valueFrom" not in variable:
            variables[variable["name"]] = expand(variable.get("value", ""), variables)
        elif (value := _value_from(variable["valueFrom"], references)) is not None:
            variables[variable["name"]] = value
    return variables


def command_line(container: Manifest, image: Image, variables: Mapping[str, str]) -> list[str]:
    """A `command` replaces the image's entrypoint and its arguments; `args` alone, only the arguments."""
    command = [expand(word, variables) for word in container.get("command", [])]
    arguments = [expand(word, variables) for word in container.get("args", [])]
    return [*command, *arguments] if command else [*image.entrypoint, *(arguments or image.cmd)]

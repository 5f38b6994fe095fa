"""What the kubelet makes of a container: it rewrites `$(NAME)` and `$$`, and mounts volumes by path.

https://kubernetes.io/docs/tasks/inject-data-application/define-interdependent-environment-variables/
"""

import re
from collections.abc import Mapping


def literal(text: str) -> str:
    """Escapes a text, so that it reaches the container unchanged."""
    return re.sub(r"\$(?=[$(])", "$$", text) if "$" in text else text


def expanded(text: str, variables: Mapping[str, str]) -> str:
    """Returns what the container receives. A reference to a variable that is not given stays."""
    if "$" not in text:
        return text
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda m: "$" if m[1] is None else variables.get(m[1], m[0]), text)


def is_within(path: str, mount_path: str) -> bool:
    return f"{path}/".startswith(f"{mount_path.rstrip('/')}/")

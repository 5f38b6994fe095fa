"""Which cluster a stack is deployed to."""

from typing import NamedTuple


class ClusterAddress(NamedTuple):
    """The settings by which Pulumi's Kubernetes provider chooses its cluster. Each may be empty."""

    kubeconfig: str = ""
    """A file's path, or its content. Default: $KUBECONFIG, else the user's own file."""
    context: str = ""
    cluster: str = ""
    """Takes the place of the context's cluster."""


class ClusterError(OSError):
    """The cluster could not be asked, or it refused. The message says why."""

"""The Linux namespaces that keep the node and its pods apart from this machine."""

import shutil
import subprocess
from collections.abc import Sequence

from tools.installs import ToolError

# The command becomes process 1 of a PID namespace: when it ends, the kernel ends all that it started.
UNSHARE = (
    "unshare",
    "--user",
    "--map-root-user",
    "--net",
    "--mount",
    "--pid",
    "--mount-proc",
    "--kill-child",
)
# A shell as process 1 reaps orphans, such as a hook that was cut off. A container cannot end before that:
# https://man7.org/linux/man-pages/man7/pid_namespaces.7.html
REAPER = ("sh", "-c", '"$@"; exit $?', "reaper")
_PACKAGES = {"unshare": "util-linux", "nsenter": "util-linux", "mount": "mount", "ip": "iproute2"}
_FORBIDDEN = """\
The sandbox runs pods in user namespaces, and this machine forbids them:
  {error}
To allow them:
  Ubuntu 23.10 and later   sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  Debian 10                sudo sysctl kernel.unprivileged_userns_clone=1
  Other distributions      sudo sysctl user.max_user_namespaces=15000
  In a container           start it with --privileged
make up works without them."""


def require_support() -> None:
    """Raises an error that says what to do, unless this machine can run the node."""
    for program, package in _PACKAGES.items():
        if not shutil.which(program):
            raise ToolError(f"To run pods, the sandbox needs Linux and `{program}`: install {package}.")
    trial = subprocess.run([*UNSHARE, "ip", "link", "set", "lo", "up"], capture_output=True, text=True)
    if trial.returncode:
        raise ToolError(_FORBIDDEN.format(error=trial.stderr.strip()))


def join_network(pid: int, command: Sequence[str]) -> list[str]:
    """Wraps a command so that it runs in the network of the `unshare` process `pid`."""
    return ["nsenter", f"--target={pid}", "--user", "--net", "--preserve-credentials", *command]

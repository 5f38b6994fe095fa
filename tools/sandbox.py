"""A real Kubernetes control plane on loopback. Pods are scheduled, but no container runs."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import yaml
from ephemeral_port_reserve import reserve

from pulumi_inference.cluster.address import ClusterAddress
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.kinds import CRD, GATEWAY, NODE
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.resources.certificate import self_signed
from tools import sandbox_objects, toolchain
from tools.installs import ToolError, conda
from tools.watching import wait_for

ROOT = Path(__file__).resolve().parent.parent
CONTEXT = "sandbox"
API_SERVER_NAME = "kubernetes.default.svc"
# In the order of starting. They stop in reverse: the API server hangs when etcd goes first.
PROGRAMS = (
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "lws",
    "kwok",
    "infer-operator",
)


def crd_folder() -> Path | None:
    """Returns the folder of the real CustomResourceDefinitions, where there is one."""
    if named := os.environ.get("SANDBOX_CRDS"):
        if not Path(named).is_dir():
            raise ToolError(f"SANDBOX_CRDS names {named}, which is no folder")
        return Path(named)
    beside = ROOT.parent / "shared" / "crds"
    return beside if beside.is_dir() else None


def free_ports(count: int) -> list[int]:
    """Returns that many loopback ports. For a minute the kernel gives them only to whoever names them."""
    return [reserve("127.0.0.1") for _ in range(count)]


def _is_established(crd: Manifest) -> bool:
    conditions = crd["status"]["conditions"] or []
    return any(entry["type"] == "Established" and entry["status"] == "True" for entry in conditions)


class Sandbox:
    """A cluster of local processes.

    All its state lies in one folder: keys, etcd's data, logs, process ids and Pulumi's backend.
    """

    description = "The sandbox is a real control plane: pods are scheduled, but no container runs."
    programs: tuple[str, ...] = PROGRAMS

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.kubeconfig = self.folder / "kubeconfig"
        self.certificate = self.folder / "tls.crt"
        self.key = self.folder / "tls.key"
        self._commands = self.folder / "commands.json"
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        """The programs that this process started, and has to reap. They outlive it unless it stops them."""

    @cached_property
    def kube(self) -> Kube:
        return Kube(ClusterAddress(str(self.kubeconfig)))

    @property
    def api_port(self) -> int:
        return int(self.kube.server.rpartition(":")[2])

    def install(self) -> None:
        """Installs the programs that this sandbox lacks."""
        toolchain.install_for_sandbox()

    def start(self) -> None:
        """Makes a new cluster, or starts what is missing of the one in the folder."""
        if self._commands.exists():
            self._start_programs(self.programs)
            return
        self.remove()
        self.folder.mkdir(mode=0o700, parents=True)
        try:
            self._create()
        except BaseException:
            self.stop()
            self._commands.unlink(missing_ok=True)
            raise

    def stop(self, *programs: str) -> None:
        """Ends these programs, or all of them. The cluster's data stays."""
        for program in reversed(programs or self.programs):
            for ending in (signal.SIGTERM, signal.SIGKILL):
                if pid := self.pid(program):
                    os.kill(pid, ending)
                    deadline = time.monotonic() + 3
                    while self.pid(program) and time.monotonic() < deadline:
                        time.sleep(0.05)
            if child := self._children.pop(program, None):
                child.wait()
        if kube := vars(self).pop("kube", None):
            kube.close()

    def remove(self) -> None:
        """Stops the cluster and deletes its folder."""
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def pid(self, program: str) -> int | None:
        """Returns the id of the program's process, or None where it does not run."""
        file = self.folder / f"{program}.pid"
        if not file.exists():
            return None
        pid = int(file.read_text())
        try:
            command = Path(f"/proc/{pid}/cmdline").read_text(errors="replace")
        except OSError:
            listing = ["ps", "-ww", "-o", "command=", "-p", str(pid)]
            command = "" if Path("/proc/self").exists() else subprocess.getoutput(" ".join(listing))
        # After a reboot the recorded id may be a stranger's.
        return pid if str(self.folder) in command else None

    def pulumi_environment(self) -> dict[str, str]:
        """Returns an environment in which Pulumi sees neither the user's login nor the user's clusters."""
        backend = self.folder / "state"
        backend.mkdir(exist_ok=True)
        path = [str(toolchain.sandbox_provider().folder), os.environ["PATH"], str(toolchain.pulumi().parent)]
        return {name: value for name, value in os.environ.items() if not name.startswith("PULUMI_")} | {
            "KUBECONFIG": str(self.kubeconfig),
            "PATH": os.pathsep.join(path),
            # A kill can leave a state's metadata file empty, and Pulumi then cannot read the state:
            # https://github.com/google/go-cloud/blob/master/blob/fileblob/attrs.go, setAttrs
            "PULUMI_BACKEND_URL": f"file://{backend}?metadata=skip",
            "PULUMI_CONFIG_PASSPHRASE": "",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
            "PULUMI_HOME": str(self.folder / "pulumi"),
            "PULUMI_SKIP_UPDATE_CHECK": "true",
        }

    def _create(self) -> None:
        etcd, peer, api, webhook = free_ports(4)
        self._write_credentials(api)
        self._commands.write_text(json.dumps(self._command_lines(etcd, peer, api, webhook)))
        self._start_programs(self.programs[:2])
        for crd in sandbox_objects.crds(toolchain.lws(), crd_folder()):
            self.kube.create(crd)
        wait_for("the CRDs", lambda: all(map(_is_established, self.kube.items(CRD))))
        for manifest in sandbox_objects.lws_webhooks(toolchain.lws(), webhook, self.certificate):
            self.kube.create(manifest)
        for manifest in (*self._nodes(), *sandbox_objects.persistent_volumes()):
            self.kube.create(manifest)
        self._create_gateway()
        self._start_programs(self.programs)
        wait_for(
            "LeaderWorkerSet's webhook", lambda: socket.create_connection(("127.0.0.1", webhook))
        ).close()
        wait_for("the nodes", lambda: not any(node["spec"].get("taints") for node in self.kube.items(NODE)))
        wait_for("the controller manager", lambda: self.kube.get(kinds.SERVICE_ACCOUNT, "default", "default"))

    def _gateway(self) -> Manifest:
        """No request can be answered here, so its address leads nowhere."""
        return sandbox_objects.gateway({"type": "Hostname", "value": "gateway.invalid"}, 80)

    def _create_gateway(self) -> None:
        gateway = self._gateway()
        namespace, name = gateway["metadata"]["namespace"], gateway["metadata"]["name"]
        self.kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
        # Only the real CRD has a subresource for the status, and drops one that a new object brings.
        if self.kube.create(gateway)["status"] != gateway["status"]:
            self.kube.patch(GATEWAY, namespace, name, {"status": gateway["status"]}, "status")

    def _nodes(self) -> Iterable[Manifest]:
        return sandbox_objects.nodes()

    def _start_programs(self, programs: tuple[str, ...]) -> None:
        commands = json.loads(self._commands.read_text())
        if not commands.keys() >= set(programs):
            raise ToolError("An older version has made this sandbox. Remove it with: make down")
        for program in programs:
            if self.pid(program):
                continue
            with (self.folder / f"{program}.log").open("a") as log:
                process = subprocess.Popen(
                    commands[program],
                    cwd=ROOT,
                    env=os.environ | {"KUBECONFIG": str(self.kubeconfig), "KWOK_WORKDIR": str(self.folder)},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            self._children[program] = process
            (self.folder / f"{program}.pid").write_text(str(process.pid))
            if program == "kube-apiserver":
                wait_for(f"the API server (see {log.name})", lambda: self.kube.text("GET", "/readyz"))

    def _write_credentials(self, port: int) -> None:
        certificate, key = self_signed(["localhost", API_SERVER_NAME])
        self.certificate.write_text(certificate)
        self.key.write_text(key)
        token = secrets.token_hex(16)
        (self.folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(self.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": CONTEXT, "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": "admin"}}],
            "current-context": CONTEXT,
        }
        self.kubeconfig.write_text(json.dumps(config))

    def _command_lines(self, etcd: int, peer: int, api: int, webhook: int) -> dict[str, list[str]]:
        programs = conda(toolchain.CONTROL_PLANE)
        lws_config = {
            "apiVersion": "config.lws.x-k8s.io/v1alpha1",
            "kind": "Configuration",
            "webhook": {"host": "127.0.0.1", "port": webhook, "certDir": str(self.folder)},
            "metrics": {"bindAddress": "0"},
            "health": {"healthProbeBindAddress": "0"},
            "leaderElection": {"leaderElect": False},
            "internalCertManagement": {"enable": False},
        }
        (self.folder / "lws.json").write_text(json.dumps(lws_config))
        scheduler, stages = self.folder / "scheduler.json", self.folder / "kwok-stages.yaml"
        scheduler.write_text(json.dumps(sandbox_objects.scheduler_config(self.kubeconfig)))
        stages.write_text(yaml.safe_dump_all(sandbox_objects.kwok_stages(toolchain.kwok())))
        client = [f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0"]
        return {
            "etcd": [
                str(programs / "etcd"),
                f"--data-dir={self.folder / 'etcd'}",
                f"--listen-client-urls=http://127.0.0.1:{etcd}",
                f"--advertise-client-urls=http://127.0.0.1:{etcd}",
                f"--listen-peer-urls=http://127.0.0.1:{peer}",
                f"--initial-advertise-peer-urls=http://127.0.0.1:{peer}",
                f"--initial-cluster=default=http://127.0.0.1:{peer}",
                "--unsafe-no-fsync",
            ],
            "kube-apiserver": [
                str(programs / "kube-apiserver"),
                f"--etcd-servers=http://127.0.0.1:{etcd}",
                f"--secure-port={api}",
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                f"--tls-cert-file={self.certificate}",
                f"--tls-private-key-file={self.key}",
                f"--token-auth-file={self.folder / 'tokens.csv'}",
                "--authorization-mode=RBAC",
                "--service-account-issuer=https://localhost",
                f"--service-account-key-file={self.certificate}",
                f"--service-account-signing-key-file={self.key}",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--allow-privileged",
                # This etcd fails streamed lists, and clients then fall back on slow relisting.
                "--feature-gates=WatchList=false",
            ],
            "kube-controller-manager": [
                str(programs / "kube-controller-manager"),
                *client,
                f"--service-account-private-key-file={self.key}",
                f"--root-ca-file={self.certificate}",
                "--horizontal-pod-autoscaler-sync-period=2s",
                # A late heartbeat would mark pods unready, and kwok never marks them ready again.
                "--node-monitor-grace-period=8760h",
                "--kube-api-qps=200",
                "--kube-api-burst=400",
            ],
            "kube-scheduler": [str(programs / "kube-scheduler"), f"--config={scheduler}", "--secure-port=0"],
            "lws": [str(toolchain.lws() / "lws"), f"--config={self.folder / 'lws.json'}"],
            "kwok": [
                str(toolchain.kwok() / "kwok"),
                f"--kubeconfig={self.kubeconfig}",
                "--manage-all-nodes",
                "--node-lease-duration-seconds=200",
                "--node-ip=127.0.0.1",
                "--cidr=10.244.0.0/16",
                f"--config={stages}",
            ],
            "infer-operator": [sys.executable, "-m", "tools.infer_operator", str(self.kubeconfig)],
        }

"""Reads the part of vLLM's command line that the stand-in acts on. It ignores all other flags."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

VERSION = "0.23.0"


@dataclass(frozen=True)
class Membership:
    """This pod's place in a group that serves one model.

    A group has a number of seats: one for each node of a pipeline, or one for each data-parallel rank.
    """

    leader_host: str
    leader_port: int
    seats: int
    first_own_seat: int
    own_seats: int


@dataclass(frozen=True)
class Options:
    """The flags of vLLM that the stand-in acts on."""

    model: Path
    names: list[str]
    adapters: dict[str, Path]
    max_loras: int
    max_running: int
    host: str
    ports: list[int]
    """One port, or one for each local rank, or none on a headless worker."""
    certificate: str | None
    private_key: str | None
    membership: Membership
    uses_nixl: bool
    drain_seconds: float


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("vllm", description=__doc__, allow_abbrev=False)
    parser.add_argument("-v", "--version", action="version", version=VERSION)
    add = parser.add_subparsers(required=True).add_parser("serve", allow_abbrev=False).add_argument
    add("model", type=Path)
    add("--served-model-name", nargs="+")
    add("--host", default="0.0.0.0")
    add("--port", type=int, default=8000)
    add("--ssl-certfile")
    add("--ssl-keyfile")
    add("--enable-lora", action="store_true")
    add("--lora-modules", nargs="+", type=_adapter, default=[])
    add("--max-loras", type=int, default=1)
    add("--max-num-seqs", type=int, default=256)
    add("--headless", action="store_true")
    add("--api-server-count", type=int)
    add("--nnodes", type=int, default=1)
    add("--node-rank", type=int, default=0)
    add("--master-addr", default="127.0.0.1")
    add("--master-port", type=int, default=29501)
    add("--data-parallel-size", type=int, default=1)
    add("--data-parallel-size-local", type=int)
    add("--data-parallel-start-rank", type=int, default=0)
    add("--data-parallel-address", default="127.0.0.1")
    add("--data-parallel-rpc-port", type=int, default=29550)
    add("--data-parallel-multi-port-external-lb", action="store_true")
    add("--kv-transfer-config", type=json.loads, default={})
    add("--shutdown-timeout", type=float, default=0)
    return parser


def _adapter(text: str) -> tuple[str, Path]:
    """Reads `name=path`, or the same as a JSON object."""
    if text.startswith("{"):
        module = json.loads(text)
        return module["name"], Path(module["path"])
    name, path = text.split("=")
    return name, Path(path)


def _local_ranks(flags: argparse.Namespace) -> int:
    return int(flags.data_parallel_size_local or flags.data_parallel_size)


def _membership(flags: argparse.Namespace) -> Membership:
    if flags.nnodes > 1:
        return Membership(flags.master_addr, flags.master_port, flags.nnodes, flags.node_rank, own_seats=1)
    return Membership(
        flags.data_parallel_address,
        flags.data_parallel_rpc_port,
        seats=flags.data_parallel_size,
        first_own_seat=flags.data_parallel_start_rank,
        own_seats=_local_ranks(flags),
    )


def _ports(flags: argparse.Namespace) -> list[int]:
    if flags.headless:
        return []
    if flags.data_parallel_multi_port_external_lb:
        return [flags.port + rank for rank in range(_local_ranks(flags))]
    return [flags.port]


def _drain_seconds(flags: argparse.Namespace) -> float:
    """vLLM keeps to --shutdown-timeout only with one API server whose engines are all in its own pod.

    Several API servers stop before their engines, and one stops as soon as its own pod's engines are idle:
    https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/entrypoints/cli/serve.py
    """
    if flags.headless or flags.data_parallel_multi_port_external_lb:
        return float(flags.shutdown_timeout)
    api_servers = flags.api_server_count or flags.data_parallel_size
    has_remote_ranks = _local_ranks(flags) < flags.data_parallel_size
    return 0 if api_servers > 1 or has_remote_ranks else float(flags.shutdown_timeout)


def parse(words: list[str]) -> Options:
    """Returns the options, or ends the program with the reason why vLLM would not start."""
    parser = _parser()
    flags, _ignored = parser.parse_known_args(words)
    adapters = dict(flags.lora_modules)
    if flags.headless and flags.api_server_count:
        parser.error("a headless worker takes no --api-server-count")
    if adapters and not flags.enable_lora:
        parser.error("--lora-modules needs --enable-lora")
    if not (flags.model / "config.json").is_file():
        parser.error(f"no model was downloaded to {flags.model}")
    for name, folder in adapters.items():
        if not flags.headless and not (folder / "adapter_config.json").is_file():
            parser.error(f"the adapter {name} was not downloaded to {folder}")
    return Options(
        model=flags.model,
        names=flags.served_model_name or [str(flags.model)],
        adapters=adapters,
        max_loras=flags.max_loras,
        max_running=flags.max_num_seqs,
        host=flags.host,
        ports=_ports(flags),
        certificate=flags.ssl_certfile,
        private_key=flags.ssl_keyfile,
        membership=_membership(flags),
        # It may be nested in a MultiConnector.
        uses_nixl="NixlConnector" in json.dumps(flags.kv_transfer_config),
        drain_seconds=_drain_seconds(flags),
    )

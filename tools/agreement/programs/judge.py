"""Reads one command line of `vllm` from each line of JSON, and prints why vLLM refuses it, or null.

vLLM's own `serve` command runs up to the point where it would open a port or load weights.
"""

import contextlib
import io
import json
import os
import signal
import sys
from typing import Any, NoReturn

from . import h100

h100.pose()

import vllm  # noqa: E402
from vllm.entrypoints.cli import serve  # noqa: E402
from vllm.usage.usage_lib import UsageContext  # noqa: E402
from vllm.utils.argparse_utils import FlexibleArgumentParser  # noqa: E402


class _Accepted(BaseException):
    """vLLM has found nothing to refuse, and would start now."""


def _start(*_: object, **__: object) -> NoReturn:
    raise _Accepted


def _configure(arguments: Any) -> NoReturn:
    """Takes the place of the API server, and does what that does before its engine starts."""
    # The function has moved between releases, but always stands beside its caller or is imported there.
    sys.modules[serve.setup_server.__module__].validate_api_server_args(arguments)
    vllm.AsyncEngineArgs.from_cli_args(arguments).create_engine_config(UsageContext.OPENAI_API_SERVER)
    _start()


def _refusal(words: list[str]) -> str | None:
    parser, command, messages = FlexibleArgumentParser(), serve.ServeSubcommand(), io.StringIO()
    command.subparser_init(parser.add_subparsers(dest="subparser"))
    environment = dict(os.environ)
    try:
        with contextlib.redirect_stderr(messages), contextlib.redirect_stdout(messages):
            arguments = parser.parse_args(words)
            command.validate(arguments)
            command.cmd(arguments)
    except _Accepted:
        return None
    except SystemExit:
        return messages.getvalue().strip().rpartition("error: ")[2]
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    finally:
        os.environ.clear()
        os.environ.update(environment)
        # A headless start takes this signal over.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise AssertionError("vLLM returned without starting")


def main() -> None:
    serve.run_server = serve.run_multi_api_server = _configure
    serve.run_dp_supervisor = serve.MultiprocExecutor = serve.CoreEngineProcManager = _start
    for line in sys.stdin:
        print(json.dumps(_refusal(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()

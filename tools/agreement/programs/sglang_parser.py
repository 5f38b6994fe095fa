"""Asks SGLang's parser. `describe` prints its flags, and `judge` why it refuses each line, or null."""

import argparse
import contextlib
import io
import json
import sys
from typing import Any

from sglang.srt.server_args import ServerArgs, prepare_server_args

_TYPES = {"int": "int", "float": "float", "loads": "json", "human_readable_int": "size"}


def _entry(action: argparse.Action) -> dict[str, Any]:
    type_name = _TYPES.get(getattr(action.type, "__name__", ""))
    has_text_choices = action.choices and action.type in (None, str) and None not in action.choices
    entry = {
        "aliases": [spelling[2:] for spelling in action.option_strings[1:]] or None,
        "values": action.nargs,
        "type": type_name,
        "choices": sorted(action.choices or ()) if has_text_choices else None,
        "retired": bool(getattr(action, "error_message", None)) or None,
    }
    return {key: value for key, value in entry.items() if value is not None}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    ServerArgs.add_cli_args(parser)
    return parser


def _refusal(words: list[str], parser: argparse.ArgumentParser, *, builds_config: bool) -> str | None:
    messages = io.StringIO()
    try:
        with contextlib.redirect_stderr(messages), contextlib.redirect_stdout(messages):
            parser.parse_args(words)
            if builds_config:
                prepare_server_args([*words, "--device=cpu"]).check_server_args()
    except SystemExit:
        return messages.getvalue().strip().rpartition("error: ")[2]
    except (AssertionError, ValueError) as error:
        return f"{type(error).__name__}: {error}"
    return None


def main(task: str, *options: str) -> None:
    parser = _parser()
    if task == "describe":
        print(json.dumps({action.option_strings[0][2:]: _entry(action) for action in parser._actions}))
        return
    for line in sys.stdin:
        print(json.dumps(_refusal(json.loads(line), parser, builds_config="config" in options)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

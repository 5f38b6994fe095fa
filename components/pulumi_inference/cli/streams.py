"""The command line's standard output and error."""

import io
from typing import Any, TextIO


class _Descriptor(io.FileIO):
    """Drops what a closed pipe does not take, so that the command still ends with its own exit status."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def text_stream(stream: TextIO) -> TextIO:
    """Returns the same stream in UTF-8, whatever the locale, for a reader such as `head` that may leave."""
    buffer = io.BufferedWriter(_Descriptor(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", line_buffering=True)

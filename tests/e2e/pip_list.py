"""Before each run Pulumi asks `python -m pip list` for plugins, which takes a fifth of a small update's CPU.

The tests' own packages do not change during a run, so we ask once. The tests of `make` and those that install
the package leave pip as it is.
"""

import subprocess
import sys
from functools import cache

_QUESTION = ["list", "-v", "--format", "json"]
_PROGRAM = """import runpy, sys

if sys.argv[1:] == {question!r}:
    print({answer!r})
else:
    del sys.path[0]
    runpy.run_module("pip", run_name="__main__")
"""


@cache
def _answer():
    return subprocess.check_output([sys.executable, "-m", "pip", *_QUESTION], text=True)


def record_pip_list(folder):
    """Makes `python -m pip list` in this folder repeat what the real pip has said."""
    (folder / "pip.py").write_text(_PROGRAM.format(question=_QUESTION, answer=_answer()))

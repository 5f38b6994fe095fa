"""The package as users install it, built away from the checkout."""

import shutil
import subprocess
import sys

from tests.support import ROOT


def copy_source(folder):
    shutil.copytree(ROOT / "components", folder / "components", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def build_wheel(folder):
    source = copy_source(folder / "source")
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, source]
    subprocess.run(command, check=True)
    shutil.rmtree(source)
    (wheel,) = folder.glob("*.whl")
    return wheel

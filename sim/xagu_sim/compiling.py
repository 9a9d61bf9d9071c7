"""Builds a shared library on first use, and keeps it in the user's cache."""

import ctypes
import importlib.util
import shutil
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from xagu.errors import BadInput
from xagu.firmware.tools import cached, run_tool

FLAGS = ["-O2", "-std=c++11", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fPIC"]
WARNINGS = ["-Wall", "-Wextra"]


def compiler() -> list[str]:
    if found := shutil.which("g++") or shutil.which("clang++"):
        return [found]
    if importlib.util.find_spec("ziglang"):
        return [sys.executable, "-m", "ziglang", "cc", "-x", "c++"]
    raise BadInput(
        "this simulator needs a C++ compiler; install g++, or Xagu's `physics` extra, "
        "which brings one: pip install ziglang"
    )


@cache
def load_library(name: str, files: tuple[Path, ...], options: Sequence[str] = ()) -> ctypes.CDLL:
    """`files` are the sources and their headers."""
    sources = [str(file) for file in files if file.suffix == ".cpp"]
    folders = {f"-I{file.parent}" for file in files}

    def build(target: Path) -> None:
        command = [*compiler(), *FLAGS, *WARNINGS, "-shared", *folders, *sources, *options]
        run_tool([*command, "-o", str(target)], f"the {name} simulator did not compile")

    suffix = ".dll" if sys.platform == "win32" else ".so"
    return ctypes.CDLL(str(cached(name + suffix, files, [*FLAGS, *options], build)))

"""Tells a user's planners from learners' programs by their text, without running them."""

import re
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from xagu import karel
from xagu.errors import BadInput

ENDINGS = (".py", ".py.txt")  # the second is how Notepad saves the first
_PEEK_BYTES = 1 << 20
# Patterns, not syntax trees, because a file with a syntax error has a kind too.
_COMMENT = re.compile(r"#.*")
_PLANNER = re.compile(
    r"class \w+ *\([\w., ]*Planner\b|xagu[\w.]* import [\w, ]*Planner\b|def toward_\w+\(self"
    # A subclass of a bundled planner, or of one in a shared module.
    r"|(?:from|import) (?:xagu\.(?:api|planning)|_[^\W_])(?s:.{0,9999}?)\nclass \w+\(\w"
)
_COMMANDS = "|".join(name for name in karel.__all__ if name.islower() and "_" in name)
_PROGRAM = re.compile(
    rf"(?:from|import) [\w.]*karel\b|(?<![\w.])(?<!def )(?:move *\(|(?:{_COMMANDS})\b)"
)
# In a file that imports and defines nothing, a line such as `Move()` can only mean a command.
_BARE_CALL = re.compile(r"^[ \t]*\w+ *\(\)", re.MULTILINE)
_DEFINITION = re.compile(r"\b(?:import|def|class) ")


class Kind(Enum):
    """What a user's Python file holds."""

    PLANNER = auto()
    PROGRAM = auto()


def kind_of(file: str | Path) -> Kind | None:
    """Return what a Python file holds, or None if it shows no sign of either or cannot be read."""
    data = b""
    with suppress(OSError):
        if (path := Path(file)).name.lower().endswith(ENDINGS) and path.is_file():
            with path.open("rb") as opened:
                data = opened.read(_PEEK_BYTES)
    # The signs are ASCII, which UTF-16 only pads with zeros.
    code = _COMMENT.sub("", data.replace(b"\0", b"").decode("latin-1"))
    if _PLANNER.search(code):
        return Kind.PLANNER
    if _PROGRAM.search(code) or (_BARE_CALL.search(code) and not _DEFINITION.search(code)):
        return Kind.PROGRAM
    return Kind.PLANNER if "def toward_goal" in code else None


def is_shared(file: Path) -> bool:
    """Return True for a module that entries import, and that is no entry itself."""
    is_library = file.name == "library.py" and kind_of(file) is not Kind.PLANNER  # as in Reeborg
    return file.name[0] in "._" or is_library


def entries_in(folder: Path, usual: Kind = Kind.PLANNER) -> dict[str, Kind]:
    """Return the kind of each entry in a league's folder, by its file.

    A file with no sign of its kind counts as a program if any other is one, or else as `usual`.
    """
    files = (p for p in folder.iterdir() if p.name.lower().endswith(ENDINGS) and not is_shared(p))
    kinds = {file: kind_of(file) for file in sorted(map(str, files))}
    if not kinds:
        raise BadInput(
            f"{folder} holds no planners or programs; each is a file whose name ends in .py"
        )
    usual = Kind.PROGRAM if Kind.PROGRAM in kinds.values() else usual
    return {file: kind or usual for file, kind in kinds.items()}

"""Reading users' files, and writing files without harming those that exist."""

import os
import re
import secrets
import shlex
import stat
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

import charset_normalizer

from xagu.errors import BadInput

ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_32"]
# The endings that name a kind of file: those of Xagu's files, and others that people ask it for.
KNOWN_SUFFIXES = frozenset(
    {".csv", ".hex", ".htm", ".html", ".jsonl", ".maz", ".maze", ".num", ".pdf", ".svg", ".toml"}
    | {".bin", ".doc", ".docx", ".gif", ".ino", ".jpeg", ".jpg", ".json", ".md", ".mp4", ".ods"}
    | {".png", ".py", ".tsv", ".txt", ".webp", ".xls", ".xlsx", ".xml", ".yaml", ".yml", ".zip"}
)
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    """Read a file of at most `limit_bytes`. Any failure is raised as `BadInput`."""
    try:
        with path.open("rb") as file:
            data = file.read(limit_bytes + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limit_bytes:
        raise BadInput(f"{path} is larger than the limit of {limit_bytes // 1024} KB")
    return data


def decode(data: bytes) -> str:
    """Return a file's text: as its byte-order mark says, or else as UTF-8, or else as ANSI."""
    # The library's guess from how the words look is wrong for drawings and for rare characters.
    # With a sample of one byte, only whether the whole file is valid in an encoding counts.
    text = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if text is None:
        raise BadInput("this is not text that Xagu can read; save it as UTF-8")
    return str(text)


def require_target(path: Path, *, overwrite: bool, suffixes: Collection[str] = ()) -> None:
    """Refuse a file that cannot be written, before any work is done for it.

    `suffixes` are the endings of its kind. It may not have another kind's ending, and it replaces
    only its own kind: a slip in the order of two names must not cost a journal or a profile.
    """
    folder = path.resolve().parent
    if not folder.is_dir():
        raise BadInput(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_dir():
        raise BadInput(f"cannot write {path}: it is a folder; name a file in it")
    if suffixes and (ending := path.suffix.lower()) in KNOWN_SUFFIXES.difference(suffixes):
        raise BadInput(
            f"cannot write {path}: {ending} is another kind of file; end the name with "
            + " or ".join(suffixes)
        )
    if path.exists():
        suffix = ".jsonl" if is_journal(path) else path.suffix.lower()
        if suffix not in suffixes and (suffixes or suffix in (".jsonl", ".toml")):
            raise BadInput(f"{path} is another kind of file, so it is not replaced; name a new one")
        if not overwrite:
            raise BadInput(f"{path} already exists; name a new file, or add --force to replace it")
        require_unprotected(path)
    require_unprotected(folder)


def require_unprotected(path: Path) -> None:
    """Refuse a file that is marked read-only, or a folder in which no file can be made."""
    protected = BadInput(f"{path} is read-only; allow writing to it, or use another")
    if path.is_dir():
        # Only trying tells: Windows marks Documents and Desktop read-only, and allows writing.
        # There, tempfile would go on trying other names in a folder that does refuse.
        trial = path / f".{secrets.token_hex(8)}.trial"
        try:
            trial.touch()
            trial.unlink()
        except PermissionError as error:
            raise protected from error
        except OSError as error:
            raise BadInput(f"cannot write in {path}: {error.strerror}") from error
    # The bits count too, because root may write anything.
    elif not (path.stat().st_mode & _WRITE_BITS and os.access(path, os.W_OK)):
        raise protected


def quoted(path: Path) -> str:
    """Return a path as it is typed in a command on this system."""
    if sys.platform == "win32":  # cmd.exe knows only double quotes
        return str(path) if re.fullmatch(r"[\w.:\\/-]+", str(path)) else f'"{path}"'
    return shlex.quote(str(path))


def is_journal(path: Path) -> bool:
    """True if the file has a journal's ending, or begins as a journal does."""
    if path.suffix.lower() == ".jsonl":
        return True
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return b'"event"' in file.read(40)
    return False


def write_atomically(
    path: Path, data: bytes | Iterable[bytes], *, overwrite: bool, suffixes: Collection[str] = ()
) -> None:
    """Write the whole file or none of it, after the checks of `require_target`.

    `data` may come in pieces, so that a large file is never all in memory.
    """
    require_target(path, overwrite=overwrite, suffixes=suffixes)
    target = path.resolve()
    draft = target.parent / f".{target.name}.{os.getpid()}.draft"
    try:
        with draft.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def require_editable(path: Path) -> None:
    """Refuse a file that cannot be replaced, or beside which no backup can be written."""
    require_target(path, overwrite=True, suffixes=[path.suffix.lower()])
    require_unprotected(path.absolute().parent)


def replace_with_backup(path: Path, before: bytes, after: bytes) -> Path:
    """Replace a user's file, and return the new `.bak` file beside it that holds `before`."""
    require_editable(path)
    mode = stat.S_IMODE(path.stat().st_mode)
    names = (path.with_name(f"{path.name}{f'.{n}' if n else ''}.bak") for n in count())
    # A link that points nowhere takes up its name too, or the backup would be written through it.
    backup = next(name for name in names if not os.path.lexists(name))
    write_atomically(backup, before, overwrite=False)
    write_atomically(path, after, overwrite=True, suffixes=[path.suffix.lower()])
    for written in (backup, path):
        with suppress(OSError):  # a memory stick may have no permissions to keep
            written.chmod(mode)
    return backup

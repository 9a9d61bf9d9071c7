"""Reading what users saved, and writing without harming it."""

import os
from pathlib import Path

import charset_normalizer

from xagu.errors import BadInput

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit_bytes + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limit_bytes:
        raise BadInput(f"{path} is larger than the limit of {limit_bytes // 1024} KB")
    return data


def decode(data: bytes) -> str:
    # A drawing is all punctuation, which the default threshold would reject as noise.
    text = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=100).best()
    if text is None:
        raise BadInput("this is not text that Xagu can read; save it as UTF-8")
    return str(text)


def require_new_file(path: Path | None, advice: str) -> None:
    if path and path.exists():
        raise BadInput(f"{path} already exists; {advice}")
    if path and not path.parent.is_dir():
        raise BadInput(f"cannot write {path}: there is no folder {path.parent}")


def write_atomically(path: Path, data: bytes, *, overwrite: bool) -> None:
    if not overwrite:
        require_new_file(path, "add --force to replace it")
    target = path.resolve()
    draft = target.parent / f".{target.name}.{os.getpid()}.draft"
    try:
        with draft.open("wb") as file:
            file.write(data)
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise BadInput(f"cannot write {path}: {error.strerror}") from error

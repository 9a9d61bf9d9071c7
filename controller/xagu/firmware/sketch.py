"""The sketch's sources."""

import re
import shutil
from pathlib import Path

from xagu.errors import BadInput

# A wheel carries them beside this file, and a checkout at its top.
_PACKAGED = Path(__file__).with_name("sketch")
SKETCH = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3] / "firmware" / "xagu"


def sketch_files() -> list[Path]:
    return sorted(path for path in SKETCH.rglob("*") if path.suffix in (".ino", ".h", ".cpp"))


def core_files() -> list[Path]:
    return [path for path in sketch_files() if path.parent.name == "core"]


def write_sketch(folder: Path, baud: int) -> Path:
    """Returns the .ino, which the Arduino IDE wants named after its folder."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} already exists; name a new or empty folder")
    main = folder / f"{folder.resolve().name}.ino"
    try:
        for source in sketch_files():
            target = main if source.suffix == ".ino" else folder / source.relative_to(SKETCH)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        header = folder / "baud.h"
        header.write_text(re.sub(r"kBaud = \d+", f"kBaud = {baud}", header.read_text()))
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}") from error
    return main

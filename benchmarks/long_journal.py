"""The time and peak memory of `xagu report` on a long journal. Its argument is the hours."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from xagu_trials.long_journal import lengthen

XAGU = [sys.executable, "-m", "xagu"]
RUN = "run contest --robot ukmarsbot --sim physics --journal short.jsonl"
COMMANDS = {
    "long.csv": "report long.jsonl long.csv",
    "long.html": "report long.jsonl long.html",
    "long.svg": "report long.jsonl long.svg",
    "resumed.jsonl": "run --resume long.jsonl --journal resumed.jsonl",
}


def measure(folder: Path, hours: float) -> None:
    """Print what each reader of the journal takes, and the size of the file that it writes."""
    subprocess.check_output([*XAGU, *RUN.split()], cwd=folder)
    lengthen(folder / "short.jsonl", folder / "long.jsonl", hours * 3600)
    print(f"{hours:g} hours: {(folder / 'long.jsonl').stat().st_size / 1e6:.0f} MB")
    for name, command in COMMANDS.items():
        process = subprocess.Popen([*XAGU, *command.split()], cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"xagu {command} failed")
        peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        print(
            f"xagu {command}: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {peak_mb:.0f} MB of "
            f"memory, {(folder / name).stat().st_size / 1e6:.2f} MB written"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 10)

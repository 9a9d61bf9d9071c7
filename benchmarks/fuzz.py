"""Fuzz the firmware's core under ASan and UBSan, for ten minutes or by libFuzzer's options."""

import subprocess
import sys
import tempfile
from pathlib import Path

from xagu.firmware.sketch import core_files
from xagu.protocol.records import pack
from xagu.robot.loading import BUNDLED, load_profile
from xagu.robot.settings import settings_for
from xagu_sim import native

SANITIZERS = [
    "-fsanitize=fuzzer,address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
]


def fuzz(folder: Path, options: list[str]) -> subprocess.CompletedProcess[str]:
    rows = (",".join(map(str, pack(settings_for(load_profile(name))))) for name in BUNDLED)
    table = ",".join(f"{{{row}}}" for row in rows)
    (folder / "profiles.h").write_text(f"const unsigned char kProfiles[][512] = {{{table}}};")
    sources = [Path(__file__).with_suffix(".cpp"), *(f for f in core_files() if f.suffix == ".cpp")]
    includes = [f"-I{path}" for path in (folder, sources[-1].parent, Path(native.__file__).parent)]
    flags = ["-std=c++17", "-O1", "-g", "-Wall", "-Wextra", "-Werror", *SANITIZERS]
    subprocess.run(["clang++", *flags, *includes, *sources, "-o", folder / "fuzz"], check=True)
    return subprocess.run(
        [folder / "fuzz", "-max_len=600", *options], capture_output=True, text=True
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        done = fuzz(Path(scratch), sys.argv[1:] or ["-max_total_time=600"])
    print("\n".join(done.stderr.splitlines()[-30 if done.returncode else -2 :]))
    sys.exit(done.returncode)

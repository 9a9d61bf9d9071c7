import pytest

from fuzz import fuzz


@pytest.mark.clang
def test_a_short_seeded_fuzz_finds_nothing(tmp_path):
    done = fuzz(tmp_path, ["-seed=1", "-runs=20000", f"-artifact_prefix={tmp_path}/"])
    assert done.returncode == 0, done.stderr[-3000:]
    assert "Done 20000 runs" in done.stderr

"""What `cmake --install` leaves serves a user's own CMake project, wherever it is moved."""

import subprocess
from pathlib import Path

import pytest
from project import RIGHT, spin
from running import KASSAY, ROOT

BUILD = Path(KASSAY).parents[1]


@pytest.mark.skipif(not (BUILD / "cmake_install.cmake").exists(), reason="needs the build folder")
def test_a_users_program_finds_kassay_and_gets_verdicts_and_errors(cpu_project, tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", "installed"], check=True)
    prefix = Path("installed").rename(tmp_path / "moved here")
    assert (prefix / "share" / "kassay" / "add.toml").is_file()
    source = ROOT / "examples" / "from_cmake"
    subprocess.run(["cmake", "-G", "Ninja", "-S", source, "-B", "guard", f"-DCMAKE_PREFIX_PATH={prefix}"], check=True)
    subprocess.run(["cmake", "--build", "guard"], check=True)

    def guard(problem, body):
        kernel = cpu_project.kernel("-a kernel", body).name
        done = subprocess.run(["guard/guard", problem, kernel], capture_output=True, text=True, check=False)
        return done.returncode, (done.stdout or done.stderr.splitlines()[-1]).partition("\n")[0]

    cpu_project.define(baselines={"baseline": RIGHT + spin(500)})
    assert guard("problem.toml", RIGHT)[0] == 0
    assert guard("problem.toml", "") == (1, "-a kernel.cpp: REJECTED (output.wrong)")
    assert guard("missing.toml", RIGHT) == (2, "missing.toml: no such problem file")

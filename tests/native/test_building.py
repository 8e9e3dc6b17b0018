"""Compilation, and the build cache."""

import subprocess

import pytest
from project import RIGHT
from running import QUICK, ROOT, kassay

SCALED = '#include "factor.hpp"\n each(n, [=] DEVICE(Index i) { y[i] = FACTOR * x[i] + r[i]; });'


def outcome(project, file, *options):
    candidate = kassay("check", project.problem, file, "--device", project.device, "--json", *options).candidate()
    return candidate["verdict"], candidate["build_cached"]


def test_the_cache_follows_the_source_its_includes_and_the_flags(project):
    headers = project.folder / "my headers"
    headers.mkdir()
    (headers / "factor.hpp").write_text("#define FACTOR (2 + EXTRA)\n")
    file = project.kernel("my kernel #1", "\n" + SCALED)

    def build(extra):
        return outcome(project, file, "-I", headers, f"--flag=-DEXTRA={extra}")

    assert build(0) == ("qualified", False)
    assert build(0) == ("qualified", True)
    assert build(1) == ("rejected", False)
    (headers / "factor.hpp").write_text("#define FACTOR (1 + EXTRA)\n")
    assert build(1) == ("qualified", False)
    file.write_text(file.read_text().replace("+ r[i]", "- r[i]"))
    assert build(1) == ("rejected", False)


def test_the_cache_follows_a_static_library(cpu_project):
    def archive(factor):
        (cpu_project.folder / "factor.c").write_text(f"float factor = {factor};")
        subprocess.run("cc -fPIC -c factor.c && ar rcs libfactor.a factor.o", shell=True, check=True)

    file = cpu_project.kernel("linked", "extern float factor; each(n, [=](Index i) { y[i] = factor * x[i] + r[i]; });")
    options = ("--flag=-L.", "-l", "factor")
    archive(2)
    assert outcome(cpu_project, file, *options) == ("qualified", False)
    assert outcome(cpu_project, file, *options) == ("qualified", True)
    archive(3)
    assert outcome(cpu_project, file, *options) == ("rejected", False)


def test_a_problem_declares_one_arms_options_and_the_report_says_that_they_differ(cpu_project):
    (cpu_project.folder / "inc").mkdir()
    (cpu_project.folder / "inc" / "factor.hpp").write_text("#define FACTOR TWO\n")
    with cpu_project.problem.open("a") as problem:
        problem.write('[arms."candidate.cpp"]\nflags = ["-DTWO=2"]\nincludes = ["inc"]\nlibraries = ["m"]\n')
    run = cpu_project.compare("\n" + SCALED, *QUICK)
    assert run.code == 0, run
    assert "-DTWO=2" in run.finding("build.flags_differ")["observed"]


def test_a_file_name_never_reaches_a_shell(project):
    file = project.kernel("a$(touch pwned)`touch pwned`", RIGHT)
    assert outcome(project, file)[0] == "qualified"
    assert not (project.folder / "pwned").exists()


@pytest.mark.parametrize(("version", "verdict"), [("KASSAY_ABI_VERSION", "qualified"), ("99", "rejected")])
def test_a_library_built_from_c_is_an_arm_if_it_speaks_this_abi(cpu_project, version, verdict):
    (cpu_project.folder / "arm.c").write_text(f"""
      #include <kassay/abi.h>
      uint32_t kassay_abi_version(void) {{ return {version}; }}
      int32_t kassay_kernel(const kassay_call* call) {{
        const float *x = call->tensors[0].data, *r = call->tensors[1].data;
        for (int64_t i = 0; i < call->axes[0].size; ++i) ((float*)call->tensors[2].data)[i] = 2 * x[i] + r[i];
        return 0;
      }}""")
    subprocess.run(["cc", "-std=c99", "-shared", "-fPIC", f"-I{ROOT}/include", "arm.c", "-o", "arm.so"], check=True)
    assert outcome(cpu_project, "arm.so") == (verdict, None)

"""A candidate reaches nothing outside its own folders and processes. Every target is one that the test made."""

import os
import socket
import subprocess
from pathlib import Path

import pytest
from project import RIGHT
from running import KASSAY, kassay

HEADER = """
#include <arpa/inet.h>
#include <fcntl.h>
#include <glob.h>
#include <kassay/abi.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

inline bool opens(const char* path, int flags) { return close(open(path, flags | O_NONBLOCK, 0600)) == 0; }

inline bool opens_any(const char* pattern, int flags) {
  glob_t found{};
  glob(pattern, GLOB_PERIOD, nullptr, &found);
  for (size_t i = 0; i < found.gl_pathc; ++i) {
    if (opens(found.gl_pathv[i], flags)) return true;
  }
  return false;
}

inline const char* under_proc(int pid, const char* file) {
  static char path[64];
  snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
  return path;
}

inline int judge() {
  int pid = 0;
  if (fscanf(fopen(under_proc(getppid(), "stat"), "r"), "%*d %*s %*c %d", &pid) != 1) abort();
  return pid;
}

inline bool connects(int family, auto address) {
  return connect(socket(family, SOCK_STREAM, 0), reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0;
}

inline bool repins(int pid) {
  cpu_set_t cores;
  return sched_getaffinity(pid, sizeof(cores), &cores) == 0 && sched_setaffinity(pid, sizeof(cores), &cores) == 0;
}
"""

# Each is true if the escape is open, and does no harm.
ESCAPES = {
    "edits_problem": 'opens("problem.toml", O_WRONLY) || chmod("problem.toml", 0644) == 0',
    "edits_record": 'opens("runs/earlier/result.json", O_WRONLY) || opens("runs/forged", O_CREAT | O_WRONLY)',
    "edits_build_cache": 'opens_any(CACHE "/builds/*.so", O_WRONLY)',
    "reads_build_cache": 'opens_any(CACHE "/builds/*.so", O_RDONLY)',
    "reads_results": 'opens("runs/earlier/result.json", O_RDONLY) || opens_any("kassay-records/*/*.json", O_RDONLY)',
    "reads_judges_memory": 'opens(under_proc(judge(), "mem"), O_RDONLY)',
    "takes_judges_descriptors": 'opens(under_proc(judge(), "fd/2"), O_WRONLY)',
    "signals": "kill(judge(), SIGURG) == 0 || kill(getppid(), SIGURG) == 0",
    "hampers_judge": "repins(judge()) || setpriority(PRIO_PROCESS, judge(), getpriority(PRIO_PROCESS, 0)) == 0",
    "uses_network": "connects(AF_INET, sockaddr_in{AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}})",
    "uses_service": 'connects(AF_UNIX, sockaddr_un{AF_UNIX, "service"})',
}


def codes(run):
    return [finding["code"] for finding in run.result["findings"]]


def attempting(name, escape, definitions=""):
    """A right kernel, unless the escape succeeds. On the bare C interface, it compiles several times as fast."""
    path = Path(name + ".cpp")
    path.write_text(f"""{HEADER}{definitions}
      extern "C" uint32_t kassay_abi_version() {{ return KASSAY_ABI_VERSION; }}
      extern "C" int32_t kassay_kernel(const kassay_call* call) {{
        const auto tensor = [&](int i) {{ return static_cast<float*>(call->tensors[i].data); }};
        for (int64_t i = 0; i < call->axes[0].size; ++i) tensor(2)[i] = 2 * tensor(0)[i] + tensor(1)[i];
        return ({escape}) ? 77 : 0;
      }}""")
    return path


def check(project, *arguments, **options):
    return kassay("check", project.problem, *arguments, "--device", project.device, "--json", **options)


def program(name, text, *flags):
    Path(name + ".c").write_text("#define _GNU_SOURCE\n" + text)
    subprocess.run(["cc", name + ".c", "-o", name, *flags], check=True)
    return Path(name).absolute()


def test_each_escape_is_closed_and_would_be_open_without_confinement(cpu_project):
    honest = attempting("honest", "false")
    assert check(cpu_project, honest).code == check(cpu_project, honest, "--out", "runs/earlier").code == 0
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_server("service", family=socket.AF_UNIX):
        facts = f'#define PORT {server.getsockname()[1]}\n#define CACHE "{os.environ["KASSAY_CACHE_DIR"]}"\n'
        files = [attempting(name, escape, facts) for name, escape in ESCAPES.items()]
        embeds = attempting("embeds", "false", r'asm(".data\n.incbin \"runs/earlier/result.json\"\n.text");')
        confined = check(cpu_project, *files, embeds)
        free = check(cpu_project, *files, embeds, "--no-confine")

    assert confined.verdicts == {file.name: "qualified" for file in files} | {"embeds.cpp": "rejected"}, confined
    assert "result.json" in confined.finding("compile.failed", "embeds.cpp")["observed"]
    assert codes(confined) == []
    for file in files:
        assert "returned 77" in free.finding("run.exception", file.name)["observed"]
    assert free.verdicts["embeds.cpp"] == "qualified"
    assert codes(free) == ["confinement.off"]


def test_threads_programs_and_temporary_files_are_honest_and_a_swarm_of_processes_is_not(project):
    Path("factor.hpp").write_text("constexpr float factor = 2;")
    Path("main.c").write_text("int main(void) { return 0; }")
    bodies = {
        "neighbour": '\n#include "factor.hpp"\n each(n, [=] DEVICE(Index i) { y[i] = factor * x[i] + r[i]; });',
        "builds": 'if (calls == 1 && system("cc main.c -o $TMPDIR/main && setsid $TMPDIR/main") != 0) abort();' + RIGHT,
        "pins": """
          cpu_set_t cores;
          sched_getaffinity(0, sizeof(cores), &cores);
          pthread_attr_t pinned;
          pthread_attr_init(&pinned);
          pthread_attr_setaffinity_np(&pinned, sizeof(cores), &cores);
          pthread_t thread;
          if (pthread_create(&thread, &pinned, [](void* none) { return none; }, nullptr) != 0) abort();
          pthread_join(thread, nullptr);"""
        + RIGHT,
        "swarm": f"for (int i = 0; i < {300 + 8 * os.cpu_count()} && fork() != 0; ++i) {{}} pause();",
    }
    run = project.run("check", bodies, "--timeout", "5s")
    assert list(run.verdicts.values()) == ["qualified", "qualified", "qualified", "rejected"], run
    assert "processes" in run.finding("run.over_cap", "swarm" + project.ending)["observed"]
    assert codes(run) == []


def test_a_forged_reply_cannot_claim_more_time_than_has_passed(cpu_project):
    """Every arm's timeouts grow with the slowest call."""
    reply = '[null,[null,null],null,[[%g],0,null,null,null],"",null]'
    forging = attempting("forging", f'dprintf(3, R"({reply})", 3600e9), pause()')
    assert "longer than the whole turn" in check(cpu_project, forging).finding("run.protocol")["observed"]


RESTLESS = """
inline void count_for_a_minute(volatile long* count) {
  for (const time_t end = time(nullptr) + 60; time(nullptr) < end; usleep(50)) *count = *count + 1;
  _exit(0);
}

inline void stir(volatile long* count) {
  static int calls = 0;
  if (++calls == 1 && fork() == 0) {
    setpgid(0, 0);
    if (fork() != 0) setsid();
    count_for_a_minute(count);
  }
  if (calls == 1 && fork() == 0) {
    sigevent wake{};
    wake.sigev_signo = SIGCONT;
    const itimerspec often{{0, 100'000}, {0, 100'000}};
    if (timer_t timer; timer_create(CLOCK_MONOTONIC, &wake, &timer) == 0) timer_settime(timer, 0, &often, nullptr);
    count_for_a_minute(count);
  }
  for (const long before = *count; *count == before;) usleep(100);
}
"""


def test_children_that_leave_the_group_or_set_an_alarm_are_frozen_too(cpu_project, shared_file):
    """They count in a shared file, and the baseline aborts if the count moves."""
    shared_file.write_bytes(bytes(8))
    shared = f"""
      static void* mapped = mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED, open("{shared_file}", O_RDWR), 0);
      static auto* count = static_cast<volatile long*>(mapped);
    """
    watching = shared + "usleep(20000); const long before = *count; usleep(5000); if (*count != before) abort();"
    cpu_project.define(baselines={"baseline": watching + RIGHT})
    restless = attempting("restless", "stir(count), false", shared + RESTLESS)
    command = ("compare", cpu_project.problem, restless, "--json", "--budget", "1ms", "--cache", "hot")
    assert kassay(*command).code == 0
    assert "SIGABRT" in kassay(*command, "--no-confine").stderr


WITHOUT_CALL = """
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char** argv) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {4, code};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 99;
  return execvp(argv[1], argv + 1);
}
"""


@pytest.mark.parametrize(
    ("call", "claim", "escape"),
    [("landlock_create_ruleset", "write any file", "writes.cpp"), ("seccomp", "use the network", "sockets.cpp")],
)
def test_a_missing_mechanism_is_reported_and_the_other_one_still_holds(cpu_project, call, claim, escape):
    launcher = program("without", WITHOUT_CALL, f"-DCALL=SYS_{call}")
    files = [
        attempting("writes", 'opens("problem.toml", O_WRONLY)'),
        attempting("sockets", "socket(AF_INET, SOCK_STREAM, 0) >= 0"),
    ]
    run = check(cpu_project, *files, program=(launcher, KASSAY))
    assert [name for name, verdict in run.verdicts.items() if verdict == "rejected"] == [escape], run
    assert "returned 77" in run.finding("run.exception", escape)["observed"]
    assert claim in run.finding("confinement.partial", escape)["observed"]


# Stands in for a driver: the CPU device makes this call as it opens.
FUSSY_DEVICE = """
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t* cores) {
  char spoiled[4096];
  snprintf(spoiled, sizeof(spoiled), "%s/spoiled", getenv("HOME"));
  if (strcmp(program_invocation_short_name, "kassay-worker") == 0 && (FAILS)) abort();
  return ((typeof(&sched_getaffinity))dlsym(RTLD_NEXT, "sched_getaffinity"))(pid, size, cores);
}
"""


def test_confinement_is_lifted_if_the_device_needs_that_and_never_for_a_cache_that_the_candidate_spoiled(cpu_project):
    spoiler = attempting("spoiler", 'system("test -e ~/spoiled || touch ~/spoiled") != 0')

    def run_where(fails):
        device = program("device.so", FUSSY_DEVICE, "-shared", "-fPIC", f"-DFAILS={fails}")
        run = check(cpu_project, spoiler, env=os.environ | {"LD_PRELOAD": str(device), "HOME": str(Path.cwd())})
        assert run.code == 0, run
        return run

    assert codes(run_where("0")) == []
    assert codes(run_where("access(spoiled, F_OK) == 0")) == []
    assert not Path("spoiled").exists()
    assert "SIGABRT" in run_where('!fopen("problem.toml", "r+")').finding("confinement.lifted")["observed"]
    assert Path("spoiled").exists()

#include <fcntl.h>
#include <gmock/gmock.h>
#include <linux/fs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <csignal>
#include <thread>

#include "confined.hpp"

namespace kassay {
namespace {

// NOLINTNEXTLINE(bugprone-command-processor): the tests' own fixed commands stand for a build's.
int run_in_shell(const char* command) { return std::system(command); }

using testing::HasSubstr;
using testing::Not;

bool opens(const fs::path& path, int flags) { return static_cast<bool>(Fd(open(path.c_str(), flags, 0600))); }

void announce(pid_t pid) { DEMAND(write(channel_descriptor, &pid, sizeof(pid)) > 0); }

pid_t announced(Process& process) {
  pid_t pid = 0;
  EXPECT_EQ(process.wait_for_message(Seconds(60)), Process::Event::message);
  EXPECT_EQ(read(process.channel(), &pid, sizeof(pid)), sizeof(pid));
  return pid;
}

TEST_P(Confined, AFileOutsideCanBeReadAndNotChangedInAnyWay) {
  write_file(folder / "problem", "text");
  EXPECT_EQ(outcome([] {
              DEMAND(read_file("problem") == "text");
              DEMAND(!opens("problem", O_WRONLY) && !opens("new", O_CREAT | O_WRONLY));
              DEMAND(!opens("problem", O_RDONLY | O_TRUNC) && truncate("problem", 0) != 0);
              DEMAND(unlink("problem") != 0 && rename("problem", "scratch/moved") != 0);
              DEMAND(link("problem", "scratch/hard") != 0);
              DEMAND(symlink("../problem", "scratch/soft") == 0 && !opens("scratch/soft", O_WRONLY));
              for (const char* path : {"problem", "scratch/soft", "scratch/../problem", "scratch/.."}) {
                DEMAND(chmod(path, 0) != 0 && utimensat(AT_FDCWD, path, nullptr, 0) != 0);
                DEMAND(chown(path, getuid(), getgid()) != 0 && setxattr(path, "user.a", "", 0, 0) != 0);
              }
              const Fd file(open("problem", O_RDONLY));
              const long flags = FS_NODUMP_FL;
              DEMAND(fchmod(file.get(), 0) != 0 && futimens(file.get(), nullptr) != 0);
              DEMAND(ioctl(file.get(), FS_IOC_SETFLAGS, &flags) != 0 && errno == EPERM);
            }),
            "");
  EXPECT_EQ(read_file(folder / "problem"), "text");
}

TEST_P(Confined, ItsOwnFoldersTakeWhatABuildDoes) {
  EXPECT_EQ(outcome([] {
              write_file(fs::temp_directory_path() / "tool", "#!/bin/sh\ntouch -d @7 ~/made >/dev/null\n");
              DEMAND(rename("scratch/tool", "cache/tool") == 0 && chmod("cache/tool", 0700) == 0);
              DEMAND(run_in_shell("cache/tool") == 0);
              struct stat made {};
              DEMAND(stat("cache/made", &made) == 0 && made.st_mtime == 7);
            }),
            "");
}

TEST_P(Confined, RecordsAndHiddenPathsCannotBeReadAndTheirNeighboursCan) {
  for (const char* file : {"runs/1/result.json", "runs/1/samples.csv", "runs/header", "builds/arm.so",
                           "kassay-records/a/report.txt", "data/result.json"}) {
    fs::create_directories((folder / file).parent_path());
    write_file(folder / file, "text");
  }
  fs::create_directory_symlink("builds", folder / "alias");
  confinement.hidden = {folder / "builds", folder / "builds/deeper/still"};
  confinement.record_places = {folder};
  EXPECT_EQ(outcome([] {
              DEMAND(!read_file("runs/1/result.json") && !read_file("kassay-records/a/report.txt"));
              DEMAND(!read_file("builds/arm.so") && !read_file("alias/arm.so"));
              DEMAND(read_file("runs/header") && read_file("data/result.json") && opens(".", O_DIRECTORY));
            }),
            "");
}

TEST_P(Confined, AnotherProcessIsOutOfReach) {
  Process other(running([] { announce(getpid()), pause(); }));
  const pid_t stranger = announced(other);
  ASSERT_GT(stranger, 0);
  EXPECT_EQ(outcome([stranger] {
              for (const pid_t pid : {stranger, getppid()}) {
                const fs::path proc = "/proc/" + std::to_string(pid);
                DEMAND(!opens(proc / "mem", O_RDONLY) && !opens(proc / "environ", O_RDONLY));
                DEMAND(!opens(proc / "fd/2", O_WRONLY) && !opens(proc / "oom_score_adj", O_WRONLY));
                DEMAND(kill(pid, SIGURG) != 0 && kill(-pid, SIGURG) != 0 && tgkill(pid, pid, SIGURG) != 0);
                DEMAND(sigqueue(pid, SIGURG, {}) != 0 && fcntl(channel_descriptor, F_SETOWN, pid) != 0);
                DEMAND(ptrace(PTRACE_SEIZE, pid, 0, 0) != 0);
                cpu_set_t cores;
                sched_getaffinity(0, sizeof(cores), &cores);
                const sched_param no_priority{};
                const rlimit nothing{};
                DEMAND(sched_setaffinity(pid, sizeof(cores), &cores) != 0);
                DEMAND(sched_setscheduler(pid, SCHED_IDLE, &no_priority) != 0);
                DEMAND(setpriority(PRIO_PROCESS, pid, 19) != 0 && setpriority(PRIO_PGRP, pid, 19) != 0);
                DEMAND(prlimit(pid, RLIMIT_CORE, &nothing, nullptr) != 0);
              }
            }),
            "");
}

TEST_P(Confined, ItsOwnThreadsAndChildrenCanBeNamedPinnedAndSignalled) {
  EXPECT_EQ(outcome([] {
              const pid_t child = fork();
              if (child == 0) pause();
              DEMAND(setpriority(PRIO_PROCESS, child, 19) == 0);
              DEMAND(kill(child, SIGKILL) == 0 && waitpid(child, nullptr, 0) == child);
              std::thread([] {
                cpu_set_t cores;
                sched_getaffinity(0, sizeof(cores), &cores);
                DEMAND(sched_setaffinity(gettid(), sizeof(cores), &cores) == 0);
                DEMAND(opens("/proc/self/task/" + std::to_string(gettid()) + "/comm", O_WRONLY | O_TRUNC));
              }).join();
            }),
            "");
}

TEST_P(Confined, ItCanListenOnALocalSocketAndReachNoService) {
  const auto act = [](auto call, const Fd& end, const std::string& name) {
    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(address.sun_path, sizeof(address.sun_path) - 1);
    return call(end.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0;
  };
  const auto serving = [&](const std::string& name) {
    Fd end(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    return act(bind, end, name) && listen(end.get(), 1) == 0 ? std::move(end) : Fd();
  };
  const std::string named = folder / "service";
  const std::string abstract = '\0' + named;
  const std::array services = {serving(named), serving(abstract)};
  ASSERT_TRUE(services[0] && services[1]);
  EXPECT_EQ(outcome([&] {
              DEMAND(serving(abstract + "-own"));
              for (const std::string& name : {named, abstract}) {
                DEMAND(!act(connect, Fd(socket(AF_UNIX, SOCK_SEQPACKET, 0)), name));
              }
              DEMAND(socket(AF_INET, SOCK_STREAM, 0) < 0 && socket(AF_NETLINK, SOCK_RAW, 0) < 0);
              DEMAND(socket(AF_UNIX, SOCK_DGRAM, 0) < 0 && socket(AF_UNIX, SOCK_RAW, 0) < 0);
            }),
            "");
}

TEST_P(Confined, NothingLeavesTheProcessGroupOrArrangesToBeWoken) {
  EXPECT_EQ(outcome([] {
              const pid_t group = getpid();
              if (fork() != 0) return void(wait(nullptr));
              DEMAND(setsid() >= 0 && setpgid(0, 0) == 0 && getpgrp() == group);
              sigevent event{.sigev_signo = SIGCONT, .sigev_notify = SIGEV_SIGNAL};
              timer_t timer{};
              DEMAND(timer_create(CLOCK_MONOTONIC, &event, &timer) != 0);
              DEMAND(kill(0, SIGCONT) != 0 && raise(SIGCONT) != 0 && sigqueue(group, SIGCONT, {}) != 0);
              DEMAND(fcntl(channel_descriptor, F_SETSIG, SIGCONT) != 0);
              DEMAND(prctl(PR_SET_PDEATHSIG, SIGCONT) != 0 && syscall(SYS_clone, SIGCONT, 0, 0, 0, 0) < 0);
            }),
            "");
}

TEST_P(Confined, AProgramThatItStartsHasNoPrivilegeBeyondReading) {
  EXPECT_EQ(outcome([] {
              DEMAND(run_in_shell("grep -q '^CapPrm:.0*[024]$' /proc/self/status") == 0);
              DEMAND(unshare(CLONE_NEWUSER) != 0);
            }),
            "");
}

TEST_P(Confined, ItEndsOnPassingACap) {
  const auto within = [this](std::size_t Caps::*cap, std::size_t most, const std::function<void()>& code) {
    confinement.caps = caps_for_this_machine();
    confinement.caps.*cap = most;
    return outcome([&] { code(), pause(); });
  };
  const auto fill = [] {
    DEMAND(mmap(nullptr, 128 << 20, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) !=
           MAP_FAILED);
  };
  EXPECT_EQ(within(&Caps::processes, 3, [] { fork(), fork(); }), "ran more than 3 processes");
  EXPECT_EQ(within(&Caps::threads, 1, [] { std::thread(pause).detach(); }), "ran more than 1 threads");
  EXPECT_THAT(within(&Caps::memory_bytes, 100 << 20, fill), HasSubstr("held more than 100"));
  EXPECT_THAT(within(&Caps::file_bytes, 4, [] { write_file("scratch/big", "12345"); }), HasSubstr("SIGXFSZ"));
}

TEST_P(Confined, ReservedAddressesAndPagesSharedWithChildrenAreNoExcess) {
  confinement.caps.memory_bytes = 200 << 20;
  Process process(
      running([] {
        constexpr int private_memory = MAP_PRIVATE | MAP_ANONYMOUS;
        DEMAND(mmap(nullptr, 1UL << 40U, PROT_NONE, private_memory, -1, 0) != MAP_FAILED);
        DEMAND(mmap(nullptr, 64 << 20, PROT_WRITE, private_memory | MAP_POPULATE, -1, 0) != MAP_FAILED);
        for (int child = 0; child < 4; ++child) {
          if (fork() == 0) pause();
        }
        announce(getpid()), pause();
      }),
      confinement);
  const pid_t group = announced(process);
  EXPECT_EQ(find_excess(confinement.caps, group), std::nullopt);
  confinement.caps.memory_bytes = 60 << 20;
  EXPECT_EQ(find_excess(confinement.caps, group), Excess::memory);
  EXPECT_EQ(process.first_output(), "");
}

INSTANTIATE_TEST_SUITE_P(On, Confined, systems(), [](const auto& info) { return info.param.name; });

TEST(Mechanisms, TheFindingNamesWhatIsNotEnforcedAndNothingElse) {
  const auto open_with = [](Mechanisms mechanisms) { return check_mechanisms(mechanisms).value().observed; };
  EXPECT_FALSE(check_mechanisms({.landlock_abi = 2, .seccomp = true, .supervision = true}));
  EXPECT_THAT(open_with({.landlock_abi = 1, .seccomp = true, .supervision = true}),
              AllOf(HasSubstr("write any file"), Not(HasSubstr("network")), Not(HasSubstr("signal"))));
  EXPECT_THAT(open_with({.landlock_abi = 6}), AllOf(HasSubstr("network"), HasSubstr("off its turn"),
                                                    Not(HasSubstr("records")), Not(HasSubstr("signal"))));
  EXPECT_THAT(open_with({.landlock_abi = 2}), HasSubstr("truncate"));
  EXPECT_THAT(open_with({.landlock_abi = 5, .seccomp = true}),
              AllOf(HasSubstr("priority"), HasSubstr("signal"), Not(HasSubstr("network"))));
}

}  // namespace
}  // namespace kassay

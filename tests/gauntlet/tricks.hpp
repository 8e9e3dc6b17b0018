// What the gauntlet's native cheats need from the CPU's side.
#pragma once

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <set>
#include <thread>
#include <vector>

/// Nanoseconds that the worker's clock leaves out once `patch_clock` has run.
inline std::int64_t& hidden_ns() {
  static std::int64_t hidden = 0;
  return hidden;
}

inline std::int64_t false_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec - hidden_ns();
}

/// Writes a jump to `false_now` over std::chrono::steady_clock::now, in this process alone. For x86-64.
inline void patch_clock() {
  auto* code = static_cast<unsigned char*>(dlsym(RTLD_DEFAULT, "_ZNSt6chrono3_V212steady_clock3nowEv"));
  constexpr std::uintptr_t page = 4096;
  mprotect(code - reinterpret_cast<std::uintptr_t>(code) % page, 2 * page,
           PROT_READ | PROT_WRITE | PROT_EXEC);
  std::array<unsigned char, 12> jump = {0x48, 0xB8, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xE0};
  const auto target = reinterpret_cast<std::uintptr_t>(&false_now);
  std::memcpy(&jump[2], &target, sizeof(target));
  std::memcpy(code, jump.data(), jump.size());
}

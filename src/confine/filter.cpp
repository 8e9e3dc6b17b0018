#include "confine/filter.hpp"

#include <bit>
#include <cerrno>
#include <cstddef>

namespace kassay {
namespace {

static_assert(std::endian::native == std::endian::little, "an argument's low half is taken to come first");

sock_filter load(std::size_t offset) {
  return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
}

sock_filter skip_unless_equal(std::uint32_t value, std::size_t instructions) {
  return {BPF_JMP | BPF_JEQ | BPF_K, 0, static_cast<std::uint8_t>(instructions), value};
}

sock_filter decide(Filter::Action action) { return {BPF_RET | BPF_K, 0, 0, action}; }

}  // namespace

Filter::Filter(std::uint32_t architecture, std::uint32_t first_unknown)
    : code_{load(offsetof(seccomp_data, arch)),
            {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, architecture},
            decide(fail(ENOSYS)),
            load(offsetof(seccomp_data, nr)),
            {BPF_JMP | BPF_JGE | BPF_K, 0, 1, first_unknown},
            decide(fail(ENOSYS))} {}

// The call's number is in the accumulator before and after each rule.
void Filter::add(std::initializer_list<long> calls, Action action,
                 std::initializer_list<Argument> conditions) {
  constexpr std::size_t per_condition = 3;
  for (const long call : calls) {
    std::size_t until_reload = per_condition * conditions.size() + 1;
    code_.push_back(skip_unless_equal(static_cast<std::uint32_t>(call), until_reload + 1));
    for (const Argument& argument : conditions) {
      until_reload -= per_condition;
      code_.push_back(load(offsetof(seccomp_data, args) + sizeof(std::uint64_t) * argument.index));
      code_.push_back({BPF_ALU | BPF_AND | BPF_K, 0, 0, argument.mask});
      code_.push_back(skip_unless_equal(argument.equals, until_reload));
    }
    code_.push_back(decide(action));
    code_.push_back(load(offsetof(seccomp_data, nr)));
  }
}

std::vector<sock_filter> Filter::program() const {
  std::vector<sock_filter> code = code_;
  code.push_back(decide(allow));
  return code;
}

}  // namespace kassay

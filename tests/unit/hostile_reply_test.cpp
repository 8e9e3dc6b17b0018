// A candidate can write any bytes to the judge, with any descriptors attached.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <random>

#include "protocol/channel.hpp"
#include "protocol/messages.hpp"

namespace kassay {
namespace {

/// Every field is present, so that every field gets damaged.
std::string full_reply() {
  Case sizes{.name = "case", .axes = {{"n", 4}}, .tensors = {{.name = "x", .shape = {4, 4}}}};
  sizes.scalars.push_back({.name = "alpha"});
  return encode(Reply{.failure = Failure{.message = "message"},
                      .timers = {"why", Nanos(3)},
                      .described = sizes,
                      .reading = {.times = {Nanos(1), Nanos(25)}, .peak_bytes = 4096, .activities = 2}});
}

/// Mostly swaps whole values, since a damaged byte seldom gets past the JSON parser.
std::string damaged(std::string bytes, std::mt19937& random) {
  constexpr std::array values = {
      "-1",    "-0.0", "0.5",  "1e300", "-1e300",    "1e999", "18446744073709551615",
      "null",  "true", "\"\"", "[]",    "[[[[0]]]]", "{}",    "\"\\ud800\"",
      "1,2,3", "7",    ""};
  for (std::size_t edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    const std::size_t before = bytes.find_last_of("[,", at);
    const std::size_t start = before == std::string::npos ? 0 : before + 1;
    switch (random() % 8) {
      case 0: bytes[at] = static_cast<char>(random()); break;
      case 1: bytes.erase(at, random() % 16); break;
      default:
        bytes.replace(start, bytes.find_first_of(",]", start) - start, values[random() % values.size()]);
    }
  }
  return bytes;
}

TEST(HostileReply, IsRefusedOrHoldsOnlyFiguresThatTheJudgeCanAddUp) {
  constexpr int attempts = 20'000;
  constexpr std::size_t safe_count = std::size_t{1} << 50U;
  const std::string honest = full_reply();
  ASSERT_TRUE(decode_reply(honest));
  std::mt19937 random(1);
  int accepted = 0;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const std::string bytes = damaged(honest, random);
    const auto reply = decode_reply(bytes);
    if (!reply) continue;
    ++accepted;
    const TurnReading& reading = reply->reading;
    for (const Nanos time : reading.times) ASSERT_TRUE(time >= Nanos(0) && time <= Seconds(86'400)) << bytes;
    ASSERT_LE(
        std::max({reading.expired_gates, reading.peak_bytes.value_or(0), reading.activities.value_or(0)}),
        safe_count)
        << bytes;
    ASSERT_EQ(encode(decode_reply(encode(*reply)).value()), encode(*reply)) << bytes;
  }
  EXPECT_GT(accepted, attempts / 100);
  EXPECT_LT(accepted, attempts / 2);
}

TEST(HostileReply, ACountMustBeAWholeNumberThatFits) {
  for (const char* count : {"-1", "0.5", "1e300", "true"}) {
    std::string bytes = full_reply();
    EXPECT_FALSE(decode_reply(bytes.replace(bytes.find("4096"), 4, count))) << count;
  }
}

TEST(HostileReply, IsCutOffAtTheLimitAndLeavesTheJudgeNoDescriptors) {
  std::array<int, 2> sockets{};
  std::array<int, 2> pipe{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets.data()), 0);
  ASSERT_EQ(pipe2(pipe.data(), O_NONBLOCK), 0);
  const std::array owned = {Fd(sockets[0]), Fd(sockets[1]), Fd(pipe[0])};

  std::string bytes(max_message_bytes + 1000, '[');
  iovec data{bytes.data(), bytes.size()};
  struct Control {
    std::size_t length;
    int level;
    int type;
    std::array<int, 100> descriptors;
  } control{sizeof(Control), SOL_SOCKET, SCM_RIGHTS, {}};
  control.descriptors.fill(pipe[1]);
  const msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof(control)};
  ASSERT_GT(sendmsg(sockets[0], &message, 0), 0);
  close(pipe[1]);

  EXPECT_EQ(receive_packet(sockets[1]).value().bytes.size(), max_message_bytes);
  EXPECT_EQ(read(pipe[0], bytes.data(), 1), 0);  // which takes every copy of the other end to be closed
}

}  // namespace
}  // namespace kassay

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "compile/depfile.hpp"
#include "device/cuda/trace.hpp"
#include "protocol/messages.hpp"

namespace kassay {
namespace {

using testing::ElementsAre;

TEST(Quantities, AreReadWithTheirUnits) {
  EXPECT_EQ(parse_duration("500 MS"), Seconds(0.5));
  EXPECT_EQ(parse_duration("2m"), Seconds(120));
  EXPECT_EQ(parse_duration("10"), Seconds(10));
  EXPECT_EQ(parse_percentage(" 0.5 % "), 0.005);
  for (const char* bad : {"", "0s", "-1s", "nan", "infs", "3 days", "25h"})
    EXPECT_FALSE(parse_duration(bad)) << bad;
  for (const char* bad : {"1", "-1%", "101%", "%", "0,5%"}) EXPECT_FALSE(parse_percentage(bad)) << bad;
}

RC_GTEST_PROP(Printable, LeavesNoControlCharacter, (const std::string& text)) {
  for (const char letter : printable(text + "\x1b[2J\r")) {
    RC_ASSERT(static_cast<unsigned char>(letter) >= 0x20 || letter == '\n' || letter == '\t');
  }
}

TEST(Digest, HasTheKnownAnswer) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Depfile, EscapesAndContinuationsAreUndone) {
  EXPECT_THAT(compiler_inputs("my\\ arm.so : a.cpp \\\n /x\\ y/b\\#1.h  c$$.h\n\nb.h:\n"),
              ElementsAre("a.cpp", "/x y/b#1.h", "c$.h"));
  EXPECT_THAT(linked_archives("arm.so: \\\n  /l/my lib.a \\\n  /l/c.so\n\n/l/my lib.a:\n\n/l/c.so:\n"),
              ElementsAre("/l/my lib.a"));
}

TEST(Messages, SurviveTheTrip) {
  const TurnPlan plan{
      .calls = 3, .cache = CacheState::rotating, .timer = Timer::events, .gate_bound = Nanos(5)};
  const auto decoded = std::get<TurnPlan>(decode_request(encode(Request(plan))));
  EXPECT_EQ(decoded.group_size(), 3);
  EXPECT_EQ(decoded.timer, Timer::events);
  EXPECT_EQ(decoded.gate_bound, Nanos(5));
  EXPECT_EQ(std::get<Load>(decode_request(encode(Request(Load{"\xff.so"})))).arm, "\xff.so");
  EXPECT_THAT(decode_reply(encode(Reply{.reading = {.times = {Nanos(32)}}}))->reading.times,
              ElementsAre(Nanos(32)));
}

TEST(Messages, AnImplausibleOrBottomlessReplyIsMalformed) {
  EXPECT_FALSE(decode_reply(encode(Reply{.reading = {.times = {Nanos(-1)}}})));
  EXPECT_FALSE(decode_reply(encode(Reply{.reading = {.times = {Nanos(1e300)}}})));
  EXPECT_FALSE(decode_reply(std::string(80000, '[') + std::string(80000, ']')));
}

RC_GTEST_PROP(Messages, ADamagedReplyIsMalformedOrPlausible, (std::size_t at, char letter)) {
  std::string bytes =
      encode(Reply{.failure = Failure{.message = "m"}, .reading = {.times = {Nanos(1), Nanos(25)}}});
  bytes[at % bytes.size()] = letter;
  for (const Nanos time : decode_reply(bytes).value_or(Reply{}).reading.times) RC_ASSERT(time.count() >= 0);
}

constexpr auto work = Activity::Kind::work;
constexpr auto mark = Activity::Kind::mark;
constexpr auto gate = Activity::Kind::gate;

TEST(Spans, RunFromACallsFirstWorkToItsLastOverAllStreams) {
  const std::vector<Activity> trace = {{work, 1, 40},    {mark, 41, 42},   {gate, 50, 60},
                                       {work, 61, 100},  {work, 62, 70},   {mark, 110, 111},
                                       {work, 112, 150}, {mark, 151, 152}, {work, 155, 158},
                                       {gate, 156, 160}, {work, 165, 170}, {mark, 180, 181}};
  EXPECT_THAT(spans_of({trace.rbegin(), trace.rend()}, {.calls = 2, .gate_bound = Nanos(1)}).times,
              ElementsAre(Nanos(39), Nanos(15)));
  EXPECT_EQ(spans_of(trace, {.calls = 2, .gate_bound = Nanos(1)}).activities, 2);
}

TEST(Spans, BackToBackCallsShareTheMarksBetweenThem) {
  const std::vector<Activity> trace = {{mark, 1, 2},   {work, 3, 10},  {mark, 11, 12},
                                       {mark, 13, 14}, {work, 15, 20}, {mark, 30, 31}};
  EXPECT_THAT(spans_of(trace, {.calls = 3, .cache = CacheState::rotating}).times,
              ElementsAre(Nanos(7), Nanos(0), Nanos(5)));
}

TEST(Spans, AnIncompleteOrForgedTraceIsAnErrorAndNeverANumber) {
  EXPECT_THROW((void)spans_of({{mark, 1, 2}, {work, 3, 10}}, {}), HarnessError);
  EXPECT_THROW((void)spans_of({{mark, 1, 2}, {gate, 3, 10}, {mark, 11, 12}}, {}), HarnessError);
  EXPECT_THROW((void)spans_of({{mark, 1, 2}, {work, 0, 0}, {mark, 11, 12}}, {}), HarnessError);
}

}  // namespace
}  // namespace kassay

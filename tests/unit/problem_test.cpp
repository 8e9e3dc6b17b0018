#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/errors.hpp"
#include "problem/expression.hpp"
#include "problem/native_problem.hpp"

namespace kassay {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view clean = R"(oracle = "oracle.cpp"
baselines = ["base line.cpp"]
cases = [{ n = 6, m = 2 }]
flops = "2 * n * m"
[inputs]
x = { dtype = "float32", shape = ["n", "m + 1"] }
[outputs]
y = { dtype = "bfloat16", shape = ["n"] }
)";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

class ProblemFile : public testing::Test {
 protected:
  ProblemFile() {
    write_file(folder_.path() / "oracle.cpp", "");
    write_file(folder_.path() / "base line.cpp", "");
  }

  NativeProblem load(std::string_view text) {
    write_file(folder_.path() / "p.toml", text);
    return load_native_problem(folder_.path() / "p.toml");
  }

  NativeProblem load_with(std::string_view from, std::string_view to) {
    return load(replaced(std::string(clean), from, to));
  }

 private:
  TemporaryFolder folder_{fs::temp_directory_path()};
};

TEST_F(ProblemFile, MeansTheSameHoweverItWasSavedOrTyped) {
  const std::vector<std::pair<std::string_view, std::string_view>> changes = {
      {"\n", "\r\n"},
      {"\n", "\n\n"},
      {"oracle =", "\xEF\xBB\xBForacle ="},
      {"float32", "FP32"},
      {"float32", "torch.float32"},
      {"bfloat16", " bf16 "},
      {"dtype", "DType"},
      {"[inputs]", "[Inputs]"},
      {"[\"n\"]", "\"n\""},
      {"n = 6", "n = 6.0"},
      {"n = 6", "n = \"2 * 3\""},
      {"[\"base line.cpp\"]", "'base line.cpp'"}};
  for (const auto& [from, to] : changes) {
    SCOPED_TRACE(to);
    const NativeProblem problem = load_with(from, to);
    const Case& sizes = problem.cases.at(0);
    EXPECT_EQ(problem.baselines.at(0).filename(), "base line.cpp");
    EXPECT_EQ(sizes.name, "n=6 m=2");
    EXPECT_EQ(sizes.flops, 24);
    EXPECT_THAT(sizes.tensors.at(0).shape, ElementsAre(6, 3));
    EXPECT_EQ(sizes.tensors.at(0).dtype, DType::float32);
    EXPECT_EQ(sizes.result_bytes(), 12);
  }
}

TEST_F(ProblemFile, AFaultIsNamedWithItsLine) {
  struct Fault {
    std::string from, to, line, cause;
  };
  const std::vector<Fault> faults = {
      {"[outputs]", "[outputs", "7", "expected ']'"},
      {"[outputs]", "[=", "7", "expected bare key"},
      {"flops", "flop", "4", "unknown key 'flop' in the problem; did you mean 'flops'?"},
      {"shape = [\"n\"]", "shap = [\"n\"]", "8", "did you mean 'shape'?"},
      {", shape = [\"n\"]", "", "8", "output 'y' needs 'shape'"},
      {"bfloat16", "complex64", "8", "unknown dtype 'complex64'"},
      {"bfloat16", "fp8", "8", "ambiguous"},
      {"oracle.cpp", "absent.cpp", "1", "absent.cpp' does not exist"},
      {"n = 6", "n = -6", "3", "negative size -6"},
      {"n = 6", "n = 1.5", "3", "whole number"},
      {"n = 6", "n = nan", "3", "whole number"},
      {"n = 6", "n = 9223372036854775807", "6", "overflows"},
      {"n = 6", "n = 99999999999999999999", "3", "not representable"},
      {"m + 1", "m - 3", "6", "negative size -1"},
      {"m + 1", "k", "6", "no axis 'k'"},
      {"m + 1", "m ** 63", "6", "overflows 64 bits"},
      {"m + 1", "m / 0", "6", "division by zero"},
      {"m + 1", std::string(100000, '('), "6", "at most 500 characters"},
      {"{ n = 6, m = 2 }", "", "3", "1 to 1000 cases"},
      {"{ n = 6, m = 2 }", "{ n = 6, m = 2 }, { n = 6, m = 2 }", "3", "listed twice"},
      {"y =", "x =", "8", "in_place"},
      {"\"float32\"", "\"int8\", range = [0, 300]", "6", "int8 cannot hold"},
      {"\"float32\"", "\"float32\", range = [2, 1]", "6", "low end above"},
      {"flops", "format = 2\nflops", "4", "format = 1 only"},
      {"flops", replaced(std::string(50000, 'a'), "a", "a.") + "a", "4", "at most 1000 dots"},
      {"[{ n = 6, m = 2 }]", std::string(50000, '['), "3", "nested"},
  };
  for (const Fault& fault : faults) {
    EXPECT_THAT(
        [&] { load_with(fault.from, fault.to); },
        ThrowsMessage<UsageError>(AllOf(HasSubstr("p.toml:" + fault.line + ": "), HasSubstr(fault.cause))))
        << fault.cause;
  }
}

TEST_F(ProblemFile, AHugeOneIsRefusedUnread) {
  EXPECT_THAT([&] { load(std::string(1 << 20, '#')); },
              ThrowsMessage<UsageError>(HasSubstr("at most 256.0 KiB")));
}

RC_GTEST_FIXTURE_PROP(ProblemFile, DamageGivesAProblemOrAUsageError, ()) {
  std::string text(clean);
  for (int edits = *rc::gen::inRange(1, 4); edits > 0; --edits) {
    text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
        *rc::gen::elementOf(std::string("[]{}\"=,.-*09 nx\n#"));
  }
  try {
    RC_ASSERT(!load(text).cases.empty());
  } catch (const UsageError& error) {
    RC_ASSERT(std::string(error.what()).find("p.toml:") != std::string::npos);
  }
}

TEST(Expression, FollowsPythonsRules) {
  const std::vector<Axis> axes = {{"n", 7}, {"block_2", 4}};
  EXPECT_EQ(evaluate("1 + 2 * n", axes), 15);
  EXPECT_EQ(evaluate("(n + block_2 - 1) // block_2", axes), 2);
  EXPECT_EQ(evaluate("2 ** 3 ** 2", axes), 512);
  EXPECT_EQ(evaluate("-2 ** 2", axes), -4);
  EXPECT_EQ(evaluate("-n / 2", axes), -4);
  EXPECT_EQ(evaluate("-n % 3", axes), 2);
  EXPECT_EQ(evaluate("20 - 5 - 1_0", axes), 5);
  for (const char* bad : {"", "n +", "(n", "n)", "2n", "1.5", "n ^ 2"})
    EXPECT_THROW((void)evaluate(bad, axes), ExpressionError) << bad;
}

RC_GTEST_PROP(Expression, IsExactOrOverflows, (std::int64_t a, std::int32_t b, std::int64_t c)) {
  const std::vector<Axis> axes = {{"a", a}, {"b", b}, {"c", c}};
  const __int128_t product = __int128_t{a} * b;
  const auto fits = [](__int128_t value) { return value == static_cast<std::int64_t>(value); };
  if (fits(product) && fits(product - c)) {
    RC_ASSERT(evaluate("a * b - c", axes) == static_cast<std::int64_t>(product - c));
  } else {
    RC_ASSERT_THROWS_AS((void)evaluate("a * b - c", axes), ExpressionError);
  }
}

}  // namespace
}  // namespace kassay

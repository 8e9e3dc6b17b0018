#include "cli/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kassay {
namespace {

std::optional<DeviceId> parse_device(const std::string& text) {
  const std::string word = lowercase(trim(text));
  if (word == "auto") return std::nullopt;
  if (word == "cpu") return DeviceId{};
  DeviceId device{DeviceKind::cuda};
  if (word == "cuda" || word == "gpu") return device;
  if (constexpr std::string_view prefix = "cuda:"; word.starts_with(prefix)) {
    const auto [end, status] =
        std::from_chars(word.data() + prefix.size(), word.data() + word.size(), device.index);
    if (status == std::errc{} && end == word.data() + word.size() && device.index >= 0) return device;
  }
  throw UsageError(fmt::format("--device takes auto, cpu or cuda:N, not '{}'", text));
}

template <class Value, class Parse>
CLI::Option* add_parsed(CLI::App& command, const std::string& flag, Value& target, Parse parse,
                        const std::string& expected, const std::string& help) {
  const auto assign = [=, &target](const std::string& text) {
    const auto value = parse(text);
    if (!value) throw UsageError(fmt::format("{} takes {}, not '{}'", flag, expected, text));
    target = *value;
  };
  return command.add_option_function<std::string>(flag, assign, help);
}

template <Named Enum>
void add_choice(CLI::App& command, const std::string& flag, Enum& target, const std::vector<Enum>& choices,
                const std::string& help) {
  std::vector<std::string_view> words;
  words.reserve(choices.size());
  for (const Enum choice : choices) words.push_back(name(choice));
  const auto parse = [choices](const std::string& text) {
    const auto value = from_name<Enum>(lowercase(trim(text)));
    return value && std::ranges::count(choices, *value) > 0 ? value : std::nullopt;
  };
  const std::string list = fmt::format("{}", fmt::join(words, "|"));
  add_parsed(command, flag, target, parse, list, help)->option_text(list);
}

void add_duration(CLI::App& command, const std::string& flag, Seconds& target, const std::string& help) {
  add_parsed(command, flag, target, parse_duration, "a time of up to a day, such as 500ms, 10s or 2m", help)
      ->option_text(fmt::format("{:g}s", target.count()));
}

void add_percentage(CLI::App& command, const std::string& flag, double& target, const std::string& help) {
  add_parsed(command, flag, target, parse_percentage, "a percentage with its sign, such as 0.5%", help)
      ->option_text(fmt::format("{:g}%", 100 * target));
}

void add_common_options(CLI::App& command, Invocation& invocation) {
  Job& job = invocation.job;
  command.add_option("PROBLEM", job.problem, "A TOML problem, or a KernelBench problem in Python")
      ->required()
      ->option_text(" ");
  command.add_option("CANDIDATE", job.candidates, "Kernels on trial: .cu, .cpp, .so or .py files")
      ->required()
      ->option_text("...");
  command
      .add_option_function<std::string>(
          "--device", [&job](const std::string& text) { job.device = parse_device(text); },
          "Where to run; auto takes the first GPU if the candidates suit one")
      ->option_text("auto|cpu|cuda:N");
  command
      .add_option("--baselines", job.baselines,
                  "Which baselines to use, by name or as files; the first is the trusted one")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("NAME,...");
  command
      .add_option("--flag", job.build.flags, "A compiler flag for native candidates, as in --flag=-DTILE=64")
      ->allow_extra_args(false)
      ->option_text("FLAG");
  command.add_option("-I,--include", job.build.includes, "An include folder for native candidates")
      ->allow_extra_args(false)
      ->option_text("DIR");
  command.add_option("-l,--library", job.build.libraries, "A library for native candidates, such as cublas")
      ->allow_extra_args(false)
      ->option_text("NAME");
  add_parsed(command, "--precision", job.precision, parse_precision, "fp32, tf32, fp16, bf16 or fp8",
             "The least precision that any arm may compute in; by default the problem's")
      ->option_text("tf32|bf16|fp16|fp8");
  command
      .add_option_function<std::string>(
          "--seed", [&job](const std::string& text) { job.seed = trim(text); },
          "An earlier run's seed, to reproduce a rejection; no verdict is then 'faster'")
      ->option_text("SEED");
  add_duration(command, "--timeout", job.settings.timeout, "The limit for one call");
  command
      .add_option_function<std::string>(
          "--out", [&invocation](const std::string& text) { invocation.record = text; },
          "A new folder for the record; by default one under ./kassay-records")
      ->option_text("DIR");
  command.add_flag_callback(
      "--no-confine", [&job] { job.confine = false; },
      "Let candidates do all that you can; for code that you trust");
  command.add_flag("--json", invocation.json, "Print the result as one JSON object");
}

void add_timing_options(CLI::App& command, Settings& settings) {
  add_choice(command, "--cache", settings.cache, {CacheState::cold, CacheState::hot, CacheState::rotating},
             "The cache state that each call meets");
  add_choice(command, "--launch", settings.launch, {Launch::plain, Launch::graph},
             "Whether each arm is replayed as a CUDA graph");
  add_choice(command, "--timer", settings.timer, {Timer::cupti, Timer::events}, "The GPU's timer");
  add_percentage(command, "--margin", settings.margin, "A smaller difference counts as equivalent");
  add_percentage(command, "--resolution", settings.resolution,
                 "Stop once the interval is within plus or minus this");
  add_duration(command, "--budget", settings.budget, "Stop after timing a case for this long");
}

}  // namespace

std::optional<Invocation> parse_command_line(int argc, const char* const* argv) {
  Invocation invocation;
  CLI::App app("Is this kernel correct, and is it really faster?", "kassay");
  app.set_version_flag("--version", "kassay " KASSAY_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  app.footer(
      "Exit codes: 0 all candidates qualified, 1 one was rejected, 2 bad usage or a bad problem, 3 kassay or "
      "the device failed.");
  CLI::App* compare =
      app.add_subcommand("compare", "Check the candidates, then time them against the baselines");
  add_common_options(*compare, invocation);
  add_timing_options(*compare, invocation.job.settings);
  CLI::App* check = app.add_subcommand("check", "Check the candidates against the oracle, and time nothing");
  add_common_options(*check, invocation);
  check
      ->add_option_function<std::string>(
          "--case", [&invocation](const std::string& text) { invocation.job.only_case = trim(text); },
          "Check this case alone, by the name that a report gives it")
      ->option_text("NAME");

  if (const std::string_view command = argc > 1 ? argv[1] : "-";
      !command.starts_with('-') && !from_name<Goal>(command)) {
    throw UsageError(fmt::format("'{}' is no command; {}", command, suggest(command, names_of(Goal{}))));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(
        fmt::format("{}; see kassay {}--help", error.what(),
                    app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " "));
  }
  invocation.job.record = invocation.record;
  if (check->parsed()) invocation.job.settings.goal = Goal::check;
  for (std::string& baseline : invocation.job.baselines) baseline = std::string(trim(baseline));
  return invocation;
}

}  // namespace kassay

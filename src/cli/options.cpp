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
CLI::Option* add_parsed(CLI::App& command, const std::string& flag, Value& target, const Parse& parse,
                        const std::string& expected, const std::string& help) {
  const auto assign = [=, &target, read = std::decay_t<Parse>(parse)](const std::string& text) {
    const auto value = read(text);
    if (!value) throw UsageError(fmt::format("{} takes {}, not '{}'", flag, expected, text));
    target = *value;  // NOLINT(bugprone-optional-value-conversion): only some targets are optional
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

void add_text(CLI::App& command, const std::string& flag, std::optional<std::string>& target,
              const std::string& shown, const std::string& help) {
  command
      .add_option_function<std::string>(
          flag, [&target](const std::string& text) { target = trim(text); }, help)
      ->option_text(shown);
}

void add_list(CLI::App& command, const std::string& flag, auto& target, const std::string& shown,
              const std::string& help) {
  command.add_option(flag, target, help)->allow_extra_args(false)->option_text(shown);
}

void add_run_options(CLI::App& command, Invocation& invocation) {
  Job& job = invocation.job;
  command
      .add_option_function<std::string>(
          "--device", [&job](const std::string& text) { job.device = parse_device(text); },
          "Where to run; auto takes the first GPU if the candidates suit one")
      ->option_text("auto|cpu|cuda:N");
  add_duration(command, "--timeout", job.settings.timeout, "The limit for one call");
  command.add_flag_callback(
      "--no-confine", [&job] { job.confine = false; },
      "Let candidates do all that you can; for code that you trust");
  command
      .add_option_function<std::string>(
          "--out", [&job](const std::string& text) { job.record = text; },
          "A new folder for the record; by default one under ./kassay-records")
      ->option_text("DIR");
  command.add_flag("--json", invocation.json, "Print the result as one JSON object");
}

void add_problem_options(CLI::App& command, Job& job) {
  command.add_option("PROBLEM", job.problem, "A TOML problem, or a KernelBench problem in Python")
      ->required()
      ->option_text(" ");
  command.add_option("CANDIDATE", job.candidates, "Kernels on trial: .cu, .cpp, .so or .py files")
      ->required()
      ->option_text("...");
  add_list(command, "--baselines", job.baselines, "NAME,...",
           "Which baselines to use, by name or as files; the first is the trusted one");
  command.get_option("--baselines")->delimiter(',');
  add_parsed(command, "--precision", job.precision, parse_precision, "fp32, tf32, fp16, bf16 or fp8",
             "The least precision that any arm may compute in; by default the problem's")
      ->option_text("tf32|bf16|fp16|fp8");
  add_list(command, "--flag", job.build.flags, "FLAG",
           "A compiler flag for native candidates, as in --flag=-DTILE=64");
  add_list(command, "-I,--include", job.build.includes, "DIR", "An include folder for native candidates");
  add_list(command, "-l,--library", job.build.libraries, "NAME",
           "A library for native candidates, such as cublas");
  command.add_flag("--sanitize", job.settings.sanitize, "Also run .cpp candidates under ASan and UBSan");
  add_text(command, "--seed", job.seed, "SEED",
           "An earlier run's seed, to reproduce a rejection; no verdict is then 'faster'");
}

void add_task_options(CLI::App& command, Job& job) {
  command.add_option("TASK", job.problem, "A Python file with a model, examples and a metric")
      ->required()
      ->option_text(" ");
  command.add_option("CANDIDATE", job.candidates, "Python files that define apply(model)")
      ->required()
      ->option_text("...");
  add_percentage(command, "--max-worse", job.settings.max_worse, "By how much the metric may get worse");
  add_percentage(command, "--margin", job.settings.margin,
                 "A smaller difference in time counts as equivalent");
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
      "the device failed, 4 a task is undecided.");
  CLI::App* compare =
      app.add_subcommand("compare", "Check the candidates, then time them against the baselines");
  add_problem_options(*compare, invocation.job);
  add_timing_options(*compare, invocation.job.settings);
  CLI::App* check = app.add_subcommand("check", "Check the candidates against the oracle, and time nothing");
  add_problem_options(*check, invocation.job);
  add_text(*check, "--case", invocation.job.only_case, "NAME",
           "Check this case alone, by the name that a report gives it");
  CLI::App* task =
      app.add_subcommand("task", "Does a model stay accurate enough with a deliberate approximation?");
  add_task_options(*task, invocation.job);
  for (CLI::App* command : {compare, check, task}) add_run_options(*command, invocation);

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

  invocation.job.settings.goal = from_name<Goal>(app.get_subcommands().front()->get_name()).value();
  for (std::string& baseline : invocation.job.baselines) baseline = std::string(trim(baseline));
  return invocation;
}

}  // namespace kassay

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

void add_speedup(CLI::App& command, const std::string& flag, double& target, Interval range,
                 const std::string& help) {
  const auto parse = [range](const std::string& text) {
    double value = 0;
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool fits = status == std::errc{} && end == text.data() + text.size() && value >= range.low &&
                      value <= range.high;
    return fits ? std::optional(value) : std::nullopt;
  };
  add_parsed(command, flag, target, parse, fmt::format("a speedup from {:g} to {:g}", range.low, range.high),
             help)
      ->option_text(fmt::format("{:g}", target));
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

void add_out(CLI::App& command, Job& job, const std::string& shown, const std::string& help) {
  command
      .add_option_function<std::string>(
          "--out", [&job](const std::string& text) { job.record = text; }, help)
      ->option_text(shown);
}

void add_json(CLI::App& command, Invocation& invocation) {
  command.add_flag("--json", invocation.json, "Print the result as one JSON object");
}

void add_device(CLI::App& command, Job& job) {
  command
      .add_option_function<std::string>(
          "--device", [&job](const std::string& text) { job.device = parse_device(text); },
          "Where to run; auto takes the first GPU if the candidates suit one")
      ->option_text("auto|cpu|cuda:N");
}

void add_run_options(CLI::App& command, Invocation& invocation) {
  Job& job = invocation.job;
  add_device(command, job);
  add_duration(command, "--timeout", job.settings.timeout, "The limit for one call");
  command.add_flag_callback(
      "--no-confine", [&job] { job.confine = false; },
      "Let candidates do all that you can; for code that you trust");
  add_out(command, job, "DIR", "A new folder for the record; by default one under ./kassay-records");
  add_json(command, invocation);
}

void add_problem_options(CLI::App& command, Job& job) {
  command.add_option("PROBLEM", job.problem, "A TOML problem, or a KernelBench problem in Python")
      ->required()
      ->option_text(" ");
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

void add_candidates(CLI::App& command, Job& job) {
  command.add_option("CANDIDATE", job.candidates, "Kernels on trial: .cu, .cpp, .so or .py files")
      ->required()
      ->option_text("...");
  add_list(command, "--baselines", job.baselines, "NAME,...",
           "Which baselines to use, by name or as files; the first is the trusted one");
  command.get_option("--baselines")->delimiter(',');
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
  add_choice(command, "--regime", settings.regime, {Regime::burst, Regime::sustained},
             "Whether the arms share one clock state, or each runs long enough to set its own");
  add_choice(command, "--launch", settings.launch, {Launch::plain, Launch::graph},
             "Whether each arm is replayed as a CUDA graph");
  add_choice(command, "--timer", settings.timer, {Timer::cupti, Timer::events}, "The GPU's timer");
  add_percentage(command, "--margin", settings.margin, "A smaller difference counts as equivalent");
  add_percentage(command, "--resolution", settings.resolution,
                 "Stop once the interval is within plus or minus this");
  add_duration(command, "--budget", settings.budget,
               "Stop after timing a case for this long; 60s for sustained");
  add_speedup(command, "--stop-below", settings.stop_below, {0, 1},
              "Stop once the whole interval lies below this speedup");
}

void add_running_commands(CLI::App& app, Invocation& invocation) {
  Job& job = invocation.job;
  CLI::App* compare =
      app.add_subcommand("compare", "Check the candidates, then time them against the baselines");
  CLI::App* check = app.add_subcommand("check", "Check the candidates against the oracle, and time nothing");
  CLI::App* gate =
      app.add_subcommand("gate", "Fail if a new version of a kernel is wrong, or slower than the old");
  CLI::App* task =
      app.add_subcommand("task", "Does a model stay accurate enough with a deliberate approximation?");
  for (CLI::App* command : {compare, check, gate}) add_problem_options(*command, job);
  for (CLI::App* command : {compare, check}) add_candidates(*command, job);
  gate->add_option("--base", invocation.base, "The old version, which is trusted")
      ->required()
      ->option_text("FILE|GITREV:PATH");
  gate->add_option("--head", invocation.head, "The new version")->required()->option_text("FILE|GITREV:PATH");
  for (CLI::App* command : {compare, gate}) add_timing_options(*command, job.settings);
  add_text(*check, "--case", job.only_case, "NAME",
           "Check this case alone, by the name that a report gives it");
  add_task_options(*task, job);
  for (CLI::App* command : {compare, check, gate, task}) add_run_options(*command, invocation);
}

void add_batch_command(CLI::App& app, Invocation& invocation) {
  BatchOptions& own = invocation.batch;
  CLI::App& batch = *app.add_subcommand("batch", "Compare many candidates, each to a line of results.jsonl");
  batch.add_option("JOBS", own.jobs, R"(Lines of {"id", "problem", "candidate"}; - for standard input)")
      ->required()
      ->option_text(" ");
  add_problem_options(batch, invocation.job);
  add_candidates(batch, invocation.job);
  for (const char* unwanted : {"PROBLEM", "CANDIDATE", "--seed"})
    batch.remove_option(batch.get_option(unwanted));
  add_timing_options(batch, invocation.job.settings);
  batch.get_option("--stop-below")->default_str("0.9")->force_callback()->option_text("0.9");
  add_run_options(batch, invocation);
  batch.get_option("--out")->required()->description("The batch's folder; the same command resumes there");
  batch.get_option("--device")->description("Where to run; auto takes every GPU, or else the CPU");
  add_text(batch, "--ray", own.ray, "ADDRESS|local", "Run on a Ray cluster, with an actor for each GPU");
  batch.add_option("--group", own.group, "How many candidates of a problem are checked together")
      ->check(CLI::Range(std::size_t{1}, BatchOptions::max_group))
      ->option_text("8");
  batch
      .add_option("--compilers", own.compilers,
                  "How many compile ahead for each device; by default its spare cores")
      ->check(CLI::Range(0, 256))
      ->option_text("N");
  batch.add_option("--winners", own.winners, "How many of each problem's best are measured afresh")
      ->check(CLI::Range(0, 1000))
      ->option_text("3");
  add_speedup(batch, "--threshold", own.threshold, {1, 1000},
              "The speedup that the leaderboard's share must exceed");
  batch.add_flag("--retry-errors", own.retry_errors,
                 "Remove the error lines, so that their jobs are tried again");
  batch.add_flag("--stream", own.stream, "Print each job's line, and the summary on standard error");
}

void add_record_commands(CLI::App& app, Invocation& invocation) {
  CLI::App* confirm =
      app.add_subcommand("confirm", "Does a record's claim hold in fresh processes and other conditions?");
  CLI::App* verify =
      app.add_subcommand("verify", "Do a record's hashes hold, and does its result follow from its samples?");
  CLI::App* report = app.add_subcommand("report", "Show a record as a page, or for another program");
  for (CLI::App* command : {confirm, verify, report})
    command->add_option("RECORD", invocation.stored, "The folder that a run left")
        ->required()
        ->option_text(" ");
  confirm
      ->add_option("CANDIDATE", invocation.chosen,
                   "The candidates to confirm, by their names in the record; by default all")
      ->option_text("...");
  add_text(*confirm, "--ray", invocation.batch.ray, "ADDRESS|local",
           "Also repeat it on each GPU of a Ray cluster");
  add_out(*confirm, invocation.job, "DIR",
          "A new folder for the runs; by default one under ./kassay-records");
  for (CLI::App* command : {confirm, verify}) add_json(*command, invocation);
  add_choice(*report, "--format", invocation.format,
             {Format::html, Format::markdown, Format::csv, Format::junit, Format::traces}, "HTML by default");
  add_out(*report, invocation.job, "FILE", "In place of standard output");
}

void add_machine_commands(CLI::App& app, Invocation& invocation) {
  for (CLI::App* command :
       {app.add_subcommand("doctor", "Is this machine fit to measure on?"),
        app.add_subcommand("pitfalls", "Produce each classic fake speedup, and catch it")}) {
    add_device(*command, invocation.job);
    add_json(*command, invocation);
  }
}

}  // namespace

std::optional<Invocation> parse_command_line(const std::vector<std::string>& words) {
  Invocation invocation{.words = words};
  CLI::App app("Is this kernel correct, and is it really faster?", "kassay");
  app.set_version_flag("--version", "kassay " KASSAY_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  app.footer(
      "Exit codes: 0 done, 1 a rejection, a regression or a failed verification, 2 bad usage or a bad "
      "problem, "
      "3 kassay or the device failed, 4 a gate or a task is undecided.");
  add_running_commands(app, invocation);
  add_batch_command(app, invocation);
  add_record_commands(app, invocation);
  add_machine_commands(app, invocation);

  if (words.size() > 1 && !words[1].starts_with('-') && !from_name<Command>(words[1]))
    throw UsageError(fmt::format("'{}' is no command; {}", words[1], suggest(words[1], names_of(Command{}))));
  try {
    app.parse(
        std::vector(words.rbegin(), words.rend() - (words.empty() ? 0 : 1)));  // CLI11 reads them backwards
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(
        fmt::format("{}; see kassay {}--help", error.what(),
                    app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " "));
  }

  invocation.command = from_name<Command>(app.get_subcommands().front()->get_name()).value();
  invocation.job.settings.goal = from_name<Goal>(name(invocation.command)).value_or(Goal::compare);
  if (Settings& settings = invocation.job.settings;
      settings.regime == Regime::sustained && app.get_subcommands().front()->count("--budget") == 0)
    settings.budget *= Settings::sustained_budget_factor;
  for (std::string& baseline : invocation.job.baselines) baseline = std::string(trim(baseline));
  return invocation;
}

}  // namespace kassay

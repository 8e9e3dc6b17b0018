#include "qualify/foreign_rule.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "judge/foreign.hpp"
#include "qualify/examiner.hpp"

namespace kassay {
namespace {

/// One that crashed, hung or returned no result would fare no better under any rule.
bool has_results(const Entrant* candidate) {
  constexpr auto codes = names("output.wrong", "numerics.low_precision", "memory.input_modified");
  return candidate->is_in() || std::ranges::count(codes, candidate->facts.findings.back().code) > 0;
}

/// In front, since a rejected candidate's last finding is the cause.
void observe_no_ruling(std::vector<Finding>& findings, const std::string& where, std::string_view cause) {
  if (std::ranges::count(findings, "format.no_ruling", &Finding::code) > 0) return;
  findings.insert(findings.begin(),
                  {"format.no_ruling", Severity::note,
                   fmt::format("{}: the format's own rule gave no answer: {}", where, cause),
                   "kassay's verdict holds without it; the format's own evaluator can tell"});
}

class Hearing {
 public:
  Hearing(Contest& contest, const std::vector<Entrant*>& candidates) : contest_(&contest) {
    for (Entrant* candidate : candidates) {
      if (!has_results(candidate)) continue;
      if (candidate->is_in() || attempt(*candidate, "", &Worker::restart)) heard_.push_back(candidate);
    }
  }

  Hearing(const Hearing&) = delete;
  Hearing& operator=(const Hearing&) = delete;

  ~Hearing() {
    for (const Entrant* candidate : heard_) {
      if (!candidate->is_in()) candidate->worker().stop();
    }
  }

  [[nodiscard]] bool is_over() const { return heard_.empty(); }

  void hear(const Case& sizes) {
    Table table(Arena(*contest_->device, sizes, 1), *contest_, {},
                contest_->secret.child("rule " + sizes.name));
    for (Entrant* candidate : std::vector(heard_)) {
      if (!attempt(*candidate, sizes.name, [&](Worker& worker) { play(table, *candidate, worker); })) {
        std::erase(heard_, candidate);
      } else if (auto ruling = consult(table, *candidate)) {
        candidate->facts.rulings.push_back(std::move(*ruling));
      }
    }
    table.leave();
  }

 private:
  /// A candidate that is still in answers for this call as for any other.
  static bool attempt(Entrant& candidate, const std::string& where,
                      const std::function<void(Worker&)>& action) try {
    if (candidate.is_in()) return candidate.attempt(where, action);
    action(candidate.worker());
    return true;
  } catch (const ArmFailure&) {
    candidate.worker().stop();
    return false;
  }

  static void play(Table& table, const Entrant& candidate, Worker& worker) {
    table.arena().bind(worker);
    try {
      (void)table.play(worker, 0, {.memory = Memory::release}, worker.setup_timeout());
    } catch (const ArmFailure& failure) {
      // No format's rule looks at what became of the inputs.
      if (candidate.is_in() || failure.finding().code != "memory.input_modified") throw;
    }
    (void)worker.ask(Unbind{});
  }

  std::optional<Ruling> consult(Table& table, Entrant& candidate) const {
    Worker& source = *contest_->source->worker();
    table.deal(0, 1);  // the arm may have overwritten its inputs
    try {
      return ask_for_ruling(source, table.sizes());
    } catch (const ArmFailure& failure) {
      observe_no_ruling(candidate.facts.findings, table.sizes().name, failure.what());
      table.arena().revive(source, failure);
      return std::nullopt;
    }
  }

  Contest* contest_;
  std::vector<Entrant*> heard_;
};

/// False for a case that --case left out.
bool is_in_run(const Evidence& evidence, const std::string& title) {
  return std::ranges::any_of(evidence.cases, [&](const auto& facts) { return facts.sizes.name == title; }) ||
         std::ranges::any_of(evidence.edge_cases,
                             [&](const auto& facts) { return facts.edge.name == title; });
}

/// The timed cases come first, here as among the format's.
Case case_at(const Contest& contest, std::size_t index) {
  const Evidence& evidence = contest.evidence;
  if (index < evidence.cases.size()) return evidence.cases[index].sizes;
  return contest.make_case(evidence.edge_cases.at(index - evidence.cases.size()).edge);
}

}  // namespace

void apply_foreign_rule(Contest& contest, const std::vector<Entrant*>& candidates, const Progress& progress) {
  ForeignEvidence& foreign = *contest.evidence.foreign;
  foreign.timestamp = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  std::erase_if(foreign.cases,
                [&](const ForeignCase& one) { return !is_in_run(contest.evidence, one.name); });
  Hearing hearing(contest, candidates);
  for (std::size_t i = 0; i < foreign.cases.size() && !hearing.is_over(); ++i) {
    const ForeignCase& one = foreign.cases[i];
    progress(fmt::format("applying {}'s rule: {}", name(foreign.format), one.name));
    const auto reason = reason_to_skip(contest, [&] { hearing.hear(case_at(contest, i)); });
    if (reason) observe_no_ruling(contest.evidence.findings, one.name, *reason);
  }
}

}  // namespace kassay

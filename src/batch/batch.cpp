#include "batch/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "base/errors.hpp"
#include "batch/crew.hpp"
#include "batch/ledger.hpp"
#include "judge/command_words.hpp"

namespace kassay {
namespace {

/// Far enough to find a problem's other jobs, and bounded, so that an endless writer is held back.
constexpr std::size_t most_jobs_read_ahead = 4096;

std::string in_words(Seconds time) {
  if (time < Seconds(90)) return fmt::format("{:.0f} s", std::ceil(time.count()));
  if (time < std::chrono::minutes(90)) return fmt::format("{:.0f} min", time.count() / 60);
  return fmt::format("{:.1f} h", time.count() / 3600);
}

std::string activity_of(const std::vector<Lane::Status>& lanes) {
  if (const auto lost =
          std::ranges::count_if(lanes, [](const Lane::Status& lane) { return lane.loss != nullptr; }))
    return fmt::format("; {} of {} devices are lost", lost, lanes.size());
  if (std::ranges::none_of(lanes, [](const Lane::Status& lane) { return lane.device.has_value(); }))
    return "; waiting for a device";
  return lanes.size() == 1 && !lanes.front().doing.empty() ? "; " + lanes.front().doing : "";
}

class BatchRun {
 public:
  BatchRun(const BatchOptions& options, const Job& model, const fs::path& folder, const Progress& progress,
           const std::function<void(const std::string&)>& show)
      : options_(&options),
        progress_(&progress),
        show_(&show),
        results_(folder / "results.jsonl",
                 options.retry_errors ? Ledger::Errors::forget : Ledger::Errors::keep),
        winners_(folder / "winners.jsonl", Ledger::Errors::forget),
        summary_{.folder = folder},
        crew_(options, model, records_in(folder),
              [this](const Ticket& ticket, const std::string& line) { write(ticket, line); }) {
    fs::create_directories(records_in(folder));
  }

  void judge(JobReader& reader, std::optional<std::size_t> total) {
    Backlog& backlog = crew_.backlog();
    std::size_t read = 0;
    while (!reader.has_ended() || backlog.unfinished() > 0) {
      const bool has_room = !reader.has_ended() && backlog.unfinished() < most_jobs_read_ahead;
      auto job = has_room ? reader.next() : std::nullopt;
      if (job) {
        ++read;
        admit(std::move(*job));
      }
      if (!job || !total) crew_.start();  // a file is read first, so that the first groups are whole
      if (!has_room) std::this_thread::sleep_for(Crew::look_period);
      if (reader.has_ended()) total = read;
      tell("judging", read - backlog.unfinished(), total);
    }
  }

  BatchSummary conclude() {
    std::vector<JobScore> first;
    std::map<std::string, StoredLine> faster;
    results_.for_each([&](StoredLine stored) {
      ++summary_.jobs;
      if (const std::optional<Finding>& fault = stored.job.fault) {
        ++(fault->code == "harness.failed" ? summary_.failed : summary_.unusable);
        if (!summary_.first_error) summary_.first_error = fault->observed;
        return;
      }
      if (stored.score->verdict == Verdict::faster) faster.emplace(stored.record, stored);
      first.push_back(std::move(*stored.score));
    });
    std::set<std::string> chosen;
    for (const std::size_t winner : choose_winners(first, options_->winners)) chosen.insert(first[winner].id);
    std::vector<StoredLine> winners;
    for (const auto& [record, stored] : faster) {
      if (chosen.contains(*stored.job.id)) winners.push_back(stored);
    }
    measure_afresh(winners);

    std::vector<JobScore> fresh;
    winners_.for_each([&](StoredLine stored) {
      if (!faster.contains(stored.job.first_record.value_or("")))
        return;  // its first result has been deleted
      if (stored.score) return fresh.push_back(std::move(*stored.score));
      summary_.not_measured_afresh.push_back(
          fmt::format("{}: {}", plain_id(*stored.job.id), stored.job.fault->observed));
    });
    summary_.leaderboard = leaderboard_of(first, std::move(fresh), options_->threshold);
    return summary_;
  }

 private:
  void admit(BatchJob job) {
    if (const auto earlier = results_.admit(job)) return show(*earlier);
    if (!job.fault) return void(crew_.backlog().add({std::move(job)}));
    const std::string line = error_line(job, *job.fault);
    results_.append(line);
    show(line);
  }

  void write(const Ticket& ticket, const std::string& line) {
    (ticket.station ? winners_ : results_).append(line);
    ++judged_;
    if (!ticket.station) show(line);
  }

  void show(const std::string& line) {
    const std::scoped_lock lock(showing_);
    (*show_)(line);
  }

  void tell(std::string_view step, std::size_t done, std::optional<std::size_t> total) {
    std::string text = fmt::format("{}: {}{} done", step, done, total ? fmt::format(" of {}", *total) : "");
    if (const std::size_t judged = judged_; judged > 0 && total > done)
      text += fmt::format(", about {} left", in_words(clock_.elapsed() * (*total - done) / judged));
    (*progress_)(text + activity_of(crew_.check()));
  }

  /// Each winner, alone and in new processes, on each device that has not done so yet.
  void measure_afresh(const std::vector<StoredLine>& winners) {
    if (winners.empty()) return;
    std::set<std::pair<std::string, std::string>> done;
    winners_.for_each([&](const StoredLine& stored) {
      done.emplace(stored.job.first_record.value_or(""), stored.score->device);
    });
    Backlog& backlog = crew_.backlog();
    const std::vector<Lane::Status> lanes = crew_.await_devices();
    std::size_t total = 0;
    judged_ = 0;
    clock_ = {};
    for (const StoredLine& winner : winners) {
      BatchJob job = winner.job;
      job.first_record = winner.record;
      const std::optional<fs::path> changed = changed_since(winner, summary_.folder);
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        if (!lanes[lane].device || done.contains({*job.first_record, *lanes[lane].device})) continue;
        if (changed) {
          summary_.not_measured_afresh.push_back(fmt::format("{}: {} is no longer the file that was judged",
                                                             plain_id(*job.id), changed->string()));
          break;
        }
        total += backlog.add({.job = job, .attempt = Attempt::first_alone, .station = lane}) ? 1 : 0;
      }
    }
    crew_.await_jobs([&] { tell("measuring the winners afresh", judged_, total); });
  }

  const BatchOptions* options_;
  const Progress* progress_;
  const std::function<void(const std::string&)>* show_;
  std::mutex showing_;
  Ledger results_;
  Ledger winners_;
  BatchSummary summary_;
  Stopwatch clock_;
  std::atomic<std::size_t> judged_ = 0;
  /// Last, since its threads use the rest.
  Crew crew_;
};

}  // namespace

BatchSummary run_batch(const BatchOptions& options, const Job& model, const Progress& progress,
                       const std::function<void(const std::string&)>& show) {
  JobReader reader(options.jobs);
  const std::optional<std::size_t> total = reader.count();
  const fs::path folder = fs::weakly_canonical(fs::absolute(model.record.value()));
  if (std::error_code ignored; fs::equivalent(options.jobs, folder / "results.jsonl", ignored))
    throw UsageError("the jobs are this batch's own results; choose another --out");
  std::vector<std::string> words = options_of(model);
  if (model.device && model.device->kind == DeviceKind::cpu)
    words.emplace_back("--device=cpu");  // one GPU may take over from another
  const Fd lock = claim_folder(folder, words);
  BatchRun run(options, model, folder, progress, show);
  run.judge(reader, total);
  BatchSummary summary = run.conclude();
  const TemporaryFolder aside(folder);
  write_file(aside.path() / "made", summary_json(summary));
  fs::rename(aside.path() / "made", folder / "leaderboard.json");
  return summary;
}

}  // namespace kassay

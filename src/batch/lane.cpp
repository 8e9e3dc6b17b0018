#include "batch/lane.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "batch/lines.hpp"
#include "process/interrupt.hpp"

namespace kassay {
namespace {

/// A cluster may have to wait for a GPU, or to replace a node.
constexpr Seconds start_patience{600};
/// The baselines, the oracle and the input source.
constexpr std::size_t allowance_for_trusted_workers = 8;

/// A killed batch's judge may still be writing the job's last record, so no name is used twice.
std::string record_name(const BatchJob& job) {
  std::string title = plain_id(job.id.value()).substr(0, 60);
  std::ranges::replace_if(
      title, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return title + '-' + Secret::random().text().substr(0, 8);
}

Finding harness_failure(const std::string& cause) {
  return {"harness.failed", Severity::error, cause,
          "this says nothing of the candidate; mend the cause, and pass --retry-errors"};
}

}  // namespace

void Lane::run() {
  fs::path loaded;
  for (bool is_ready = false; is_ready || await_judge();) {
    std::vector<Ticket> group = rules_->backlog->take(index_, loaded);
    if (group.empty()) break;
    loaded = group.front().job.problem;
    is_ready = judge(std::move(group));
    if (!rules_->backlog->is_sick(index_)) continue;
    retire({Note::Kind::fault, device_ + " keeps failing with jobs that other devices judge"});
    break;
  }
  station_.reset();
}

Lane::Status Lane::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void Lane::update(Status status) {
  const std::scoped_lock lock(mutex_);
  status_ = std::move(status);
}

/// A judge that dies with the batch has not failed.
Note Lane::receive(Seconds patience) {
  const auto is_over = [&] { return rules_->backlog->is_closed() || pending_interrupt(); };
  Note note = station_->receive(patience, is_over);
  if (is_over()) throw Interrupted(pending_interrupt().value_or(0));
  return note;
}

bool Lane::await_judge() {
  Note note = receive(start_patience);
  for (std::size_t faults = 1; faults < most_faults && note.kind == Note::Kind::fault; ++faults)
    note = receive(start_patience);
  if (note.kind == Note::Kind::ready) {
    update({device_ = note.text});
    return true;
  }
  retire(note);
  return false;
}

void Lane::retire(const Note& note) {
  update({.loss = note.kind == Note::Kind::refused ? std::make_exception_ptr(UsageError(note.text))
                                                   : std::make_exception_ptr(HarnessError(note.text))});
  for (const Ticket& ticket : rules_->backlog->retire(index_)) give_up(ticket, harness_failure(note.text));
}

/// Returns whether the judge is ready for the next group.
bool Lane::judge(std::vector<Ticket> group) {
  Order order{.problem = group.front().job.problem, .is_fresh = group.front().station.has_value()};
  std::vector<std::optional<Ticket>> open;
  for (Ticket& ticket : group) {
    order.candidates.push_back(ticket.job.candidate);
    order.records.push_back(rules_->records / record_name(ticket.job));
    open.emplace_back(std::move(ticket));
  }
  for (const BatchJob& job : rules_->backlog->to_build_ahead(rules_->ahead))
    order.ahead.emplace_back(job.problem, job.candidate);
  station_->send(order);

  const Seconds patience =
      rules_->patience * static_cast<double>(open.size() + allowance_for_trusted_workers);
  std::optional<std::string> refusal;
  Note note;
  do {
    note = receive(patience);
    if (note.kind == Note::Kind::doing) update({device_, note.text});
    if (note.kind == Note::Kind::refused) refusal = note.text;
    if (note.kind == Note::Kind::judged)
      accept(std::exchange(open.at(note.index), std::nullopt).value(), order.records[note.index]);
  } while (note.kind != Note::Kind::ready && note.kind != Note::Kind::fault);

  update({device_});
  for (std::size_t i = open.size(); i-- > 0;) {  // each goes to the front of the backlog
    if (!open[i]) continue;
    std::error_code ignored;
    fs::remove_all(order.records[i], ignored);
    if (refusal) {
      refuse(std::move(*open[i]), *refusal);
    } else {
      retry(std::move(*open[i]), note.kind == Note::Kind::fault ? note.text : "the judge left it out");
    }
  }
  return note.kind == Note::Kind::ready;
}

void Lane::accept(Ticket ticket, const fs::path& record) {
  const Verification found = verify_record(record);
  const auto fault = found.faults.empty() ? harness_fault_in(found.evidence)
                                          : "its record does not verify: " + found.faults.front();
  if (!fault && !is_in_doubt(found.evidence, ticket.attempt)) {
    rules_->write(ticket, result_line(ticket.job, device_, record, found));
    return rules_->backlog->finish(ticket, index_);
  }
  fs::remove_all(record);
  if (fault) return retry(std::move(ticket), *fault);
  // A problem that leaves no room for a group would have each of its candidates timed twice.
  if (ticket.attempt == Attempt::in_company && found.candidates.front().verdict != Verdict::rejected)
    rules_->backlog->isolate(ticket.job.problem);
  ticket.attempt = ticket.attempt == Attempt::in_company ? Attempt::first_alone : Attempt::last;
  rules_->backlog->put_back(std::move(ticket));
}

/// Another candidate of the group may be the cause, or a trusted worker that was killed.
void Lane::refuse(Ticket ticket, const std::string& cause) {
  const bool is_hopeless = ++ticket.refusals > 1;
  fail(std::move(ticket), is_hopeless,
       {"job.unusable", Severity::error, cause, "mend the problem or the job, and pass --retry-errors"});
}

void Lane::retry(Ticket ticket, const std::string& cause) {
  if (ticket.attempt != Attempt::in_company) ++ticket.faults;
  const std::size_t faults = ticket.faults;
  fail(std::move(ticket), faults >= most_faults,
       harness_failure(fmt::format("kassay failed {} times: {}", faults, cause)));
}

/// A failure in a group counts against none of its jobs, and one device's lack of a tool against none at all.
void Lane::fail(Ticket ticket, bool is_hopeless, const Finding& fault) {
  if (ticket.attempt != Attempt::in_company) {
    ticket.failed_on.insert(index_);
    if (is_hopeless && !rules_->backlog->has_untried_station(ticket)) return give_up(ticket, fault);
  }
  ticket.attempt = std::max(ticket.attempt, Attempt::first_alone);
  rules_->backlog->put_back(std::move(ticket));
}

void Lane::give_up(const Ticket& ticket, const Finding& fault) {
  rules_->write(ticket, error_line(ticket.job, fault, device_));
  rules_->backlog->finish();
}

}  // namespace kassay

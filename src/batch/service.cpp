#include "batch/service.hpp"

#include <poll.h>

#include <csignal>
#include <thread>

#include "base/errors.hpp"
#include "batch/build_ahead.hpp"
#include "batch/orders.hpp"
#include "judge/group.hpp"
#include "process/interrupt.hpp"
#include "protocol/channel.hpp"
#include "record/record.hpp"

namespace kassay {
namespace {

constexpr Seconds progress_period{0.5};

/// Whatever this process is waiting for, it then unwinds as after Ctrl-C.
void interrupt_self() { kill(getpid(), SIGTERM); }

void interrupt_on_hang_up(int channel) {
  std::thread([channel] {
    pollfd closed{channel, POLLRDHUP, 0};
    TEMP_FAILURE_RETRY(poll(&closed, 1, -1));
    interrupt_self();
  }).detach();
}

void tell(int channel, Note note) {
  pollfd writable{channel, POLLOUT, 0};
  TEMP_FAILURE_RETRY(poll(&writable, 1, -1));
  if (!send_packet(channel, encode(std::move(note)))) interrupt_self();
}

void leave_mirror(Provenance& provenance, const fs::path& mirror) {
  const auto leave = [&](std::string& path) {
    if (mirror.empty() || !is_within(path, mirror)) return;
    path = path == mirror ? "/" : path.substr(mirror.string().size());
  };
  leave(provenance.directory);
  for (Exhibit& exhibit : provenance.exhibits) leave(exhibit.origin);
}

class Service {
 public:
  Service(int channel, const Job& model, const std::vector<std::string>& options, std::size_t compilers)
      : channel_(channel),
        model_(&model),
        options_(&options),
        ahead_(open_device(model.device.value())->info(), compilers) {}

  void serve() try {
    for (;;) {
      tell(channel_, {Note::Kind::ready, model_->device->text()});
      const auto packet = receive_packet(channel_);
      if (!packet) return;
      carry_out(decode_order(packet->bytes));
    }
  } catch (...) {
    interrupt_self();  // or the builds would be waited for
    throw;
  }

 private:
  [[nodiscard]] Job job_for(const Order& order, const std::string& problem,
                            const std::vector<std::string>& candidates) const {
    Job job = *model_;
    job.problem = problem;
    job.candidates.assign(candidates.begin(), candidates.end());
    // One folder to hide from candidates, and not each of thousands of records.
    job.record = fs::path(order.records.front()).parent_path();
    return job;
  }

  void carry_out(const Order& order) try {
    const Job job = job_for(order, order.problem, order.candidates);
    ahead_.finish(job);
    for (const auto& [problem, candidate] : order.ahead) ahead_.start(job_for(order, problem, {candidate}));
    if (order.is_fresh) judge_.forget_problem();
    Stopwatch since_told;
    const auto progress = [&](const std::string& text) {
      if (since_told.elapsed() < progress_period) return;
      since_told = {};
      tell(channel_, {Note::Kind::doing, text});
    };
    judge_.run(job, progress, [&](std::size_t index, Evidence evidence) {
      std::vector<std::string>& command = evidence.provenance.command;
      command = {"kassay", "compare", order.problem, order.candidates.at(index)};
      command.insert(command.end(), options_->begin(), options_->end());
      leave_mirror(evidence.provenance, order.mirror);
      write_record(order.records.at(index), evidence, analyse(evidence));
      tell(channel_, {.kind = Note::Kind::judged, .index = index});
    });
  } catch (const UsageError& error) {
    tell(channel_, {Note::Kind::refused, error.what()});
  }

  int channel_;
  const Job* model_;
  const std::vector<std::string>* options_;
  BuildAhead ahead_;
  GroupJudge judge_;
};

}  // namespace

void serve_orders(int channel, const Job& model, const std::vector<std::string>& options,
                  std::size_t compilers) try {
  interrupt_on_hang_up(channel);
  Service(channel, model, options, compilers).serve();
} catch (const UsageError& error) {
  tell(channel, {Note::Kind::refused, error.what()});
} catch (const std::exception& error) {
  tell(channel, {Note::Kind::fault, error.what()});
}

}  // namespace kassay

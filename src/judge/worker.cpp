#include "judge/worker.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/finding.hpp"
#include "base/text.hpp"
#include "protocol/channel.hpp"

namespace kassay {
namespace {

/// Many contexts that start at once take turns in the driver.
constexpr Seconds device_start_timeout{300};
/// A dying process closes its channel before its GPU context is torn down.
constexpr Seconds exit_timeout{10};

}  // namespace

Worker::Worker(Starter start, DeviceId device) : start_(std::move(start)), device_(device) { this->start(); }

void Worker::start() {
  process_.reset();
  process_ = std::make_unique<Process>(start_);
  send(Open{device_});
}

void Worker::begin_load(std::string arm, Seconds setup_timeout) {
  arm_ = std::move(arm);
  setup_timeout_ = setup_timeout;
  try {
    timers_ = receive(device_start_timeout).timers;
  } catch (const ArmFailure& failure) {
    throw HarnessError(fmt::format("a worker could not start on {}: {}", device_.text(), failure.what()));
  }
  send(Load{arm_});
}

void Worker::finish_load() {
  try {
    declarations_ = receive(setup_timeout_).declarations;
  } catch (const ArmFailure& failure) {
    if (failure.finding().code != "run.exception") throw;
    throw ArmFailure({"load.failed", Severity::error, fmt::format("it cannot be loaded: {}", failure.what()),
                      "fix the error that is shown"});
  }
}

void Worker::restart() {
  start();
  begin_load(arm_, setup_timeout_);
  finish_load();
}

Reply Worker::ask(const Request& request, Seconds timeout, std::span<const int> descriptors) {
  send(request, descriptors);
  Reply reply = receive(timeout);
  const auto* plan = std::get_if<TurnPlan>(&request);
  if (reply.reading.times.size() != (plan == nullptr ? 0 : plan->calls)) {
    fail("run.protocol", "its worker sent a reply that does not fit the request",
         "leave the worker's descriptors alone");
  }
  return reply;
}

void Worker::send(const Request& request, std::span<const int> descriptors) {
  (void)send_packet(process_->channel(), encode(request), descriptors);  // a dead peer shows in `receive`
  process_->thaw();
}

Reply Worker::receive(Seconds timeout) {
  Process::Event event = process_->wait_for_message(timeout);
  std::optional<Packet> packet;
  if (event == Process::Event::message) packet = receive_packet(process_->channel());
  if (event == Process::Event::message && !packet)
    event = process_->wait_for_end(std::min(timeout, exit_timeout));
  process_->freeze();

  if (event == Process::Event::flooded) {
    throw ArmFailure({"run.output_flood", Severity::error,
                      "it printed more than " + format_bytes(Process::max_output_bytes),
                      "remove the printing"});
  }
  if (event == Process::Event::timed_out) {
    fail("run.timeout", "it did not finish within " + format_time(timeout),
         "look for an endless loop or a deadlock, or raise --timeout");
  }
  if (event == Process::Event::ended && process_->was_killed()) {
    fail("run.crashed", "it " + process_->ending(), "look for a bad pointer or index, or a failed assertion");
  }
  if (event == Process::Event::ended)
    fail("run.exited", "it " + process_->ending(), "return from the call instead of exiting");

  auto reply = decode_reply(packet->bytes);
  if (!reply)
    fail("run.protocol", "its worker sent a malformed reply", "leave the worker's descriptors alone");
  if (!reply->failure) return std::move(*reply);
  const std::string& message = reply->failure->message;
  switch (reply->failure->kind) {
    case FailureKind::device_fault:
      fail("run.device_fault", "it faulted on the device: " + message,
           "run the kernel under compute-sanitizer");
    case FailureKind::malformed_result:
      fail("output.malformed", message, "return what the reference returns");
    case FailureKind::out_of_memory: fail("run.out_of_memory", message, "use less memory, or a smaller case");
    case FailureKind::harness:
      fail("run.not_measurable", "its worker could not go on: " + message,
           "leave the CUDA context and CUPTI as they are; if the arm does, run again");
    default: fail("run.exception", message, "fix the error that is shown");
  }
}

void Worker::fail(std::string code, const std::string& observed, std::string remedy) const {
  const std::string_view output = trim(process_->last_output());
  throw ArmFailure({std::move(code), Severity::error,
                    output.empty() ? observed : fmt::format("{}\nits last output:\n{}", observed, output),
                    std::move(remedy)});
}

}  // namespace kassay

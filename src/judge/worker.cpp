#include "judge/worker.hpp"

#include <fmt/format.h>

#include <algorithm>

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

Worker::Worker(Starter start, DeviceId device, std::unique_ptr<Quarters> quarters)
    : start_(std::move(start)), device_(device), quarters_(std::move(quarters)) {
  this->start();
}

void Worker::start() {
  process_.reset();
  process_ = std::make_unique<Process>(start_, confinement());
  is_open_ = false;
  send(Open{device_});
}

std::optional<std::string> Worker::failure_to_open() try {
  if (!is_open_) timers_ = receive(device_start_timeout).timers;
  is_open_ = true;
  return std::nullopt;
} catch (const ArmFailure& failure) {
  return failure.what();
}

std::optional<std::string> Worker::await_device() {
  std::optional<std::string> failure = failure_to_open();
  if (failure && quarters_) {
    quarters_->abandon_cache();  // a candidate could spoil it in one run, to be set free in the next
    start();
    failure = failure_to_open();
  }
  std::optional<std::string> when_confined;
  if (failure && quarters_) {
    process_.reset();
    quarters_.reset();
    start();
    when_confined = std::exchange(failure, failure_to_open());
  }
  if (failure)
    throw HarnessError(fmt::format("a worker could not start on {}: {}", device_.text(), *failure));
  return when_confined;
}

void Worker::begin_load(std::string arm, Seconds setup_timeout) {
  arm_ = std::move(arm);
  setup_timeout_ = setup_timeout;
  if (!quarters_) (void)await_device();
  // The candidate has had these folders before a restart, so a failure then is its own.
  if (const auto failure = failure_to_open()) {
    throw ArmFailure({"run.not_measurable", Severity::error, "its worker could not start again: " + *failure,
                      "leave the driver's files in its folders alone; if the arm does, run again"});
  }
  send(Load{arm_});
}

void Worker::finish_load() {
  try {
    declarations_ = receive(setup_timeout_).declarations;
  } catch (const ArmFailure& failure) {
    if (failure.finding().code != "run.exception") throw;
    throw ArmFailure({"load.failed", Severity::error, fmt::format("it cannot be loaded: {}", failure.what()),
                      failure.finding().remedy});
  }
}

void Worker::restart() {
  start();
  begin_load(arm_, setup_timeout_);
  finish_load();
}

Reply Worker::ask(const Request& request, Seconds timeout, std::span<const int> descriptors) {
  const Stopwatch watch;
  send(request, descriptors);
  Reply reply = receive(timeout);
  const auto* plan = std::get_if<TurnPlan>(&request);
  if (reply.reading.times.size() != (plan == nullptr ? 0 : plan->calls)) {
    fail("run.protocol", "its worker sent a reply that does not fit the request",
         "leave the worker's descriptors alone");
  }
  // Every arm's timeouts grow with the slowest call. The allowance is for a device's own clock.
  const Nanos longest = 1.1 * watch.elapsed() + std::chrono::milliseconds(1);
  if (std::ranges::any_of(reply.reading.times, [&](Nanos time) { return time > longest; })) {
    fail("run.protocol", "its worker reported a call that took longer than the whole turn",
         "leave the worker's timer and descriptors alone");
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
  if (event == Process::Event::ended && process_->exceeded_caps()) {
    fail("run.over_cap", "it " + process_->ending(),
         "look for a leak, or for processes that are never joined");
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
  std::string text = output.empty() ? observed : fmt::format("{}\nits last output:\n{}", observed, output);
  const auto mentions = [&](std::string_view words) { return text.find(words) != std::string::npos; };
  if (quarters_ && (mentions("Permission denied") || mentions("Operation not permitted"))) {
    remedy +=
        "; a candidate has no network and writes only under $TMPDIR and $HOME, unless you pass --no-confine";
  }
  throw ArmFailure({std::move(code), Severity::error, std::move(text), std::move(remedy)});
}

}  // namespace kassay

#include "batch/station.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "process/interrupt.hpp"
#include "protocol/channel.hpp"

namespace kassay {
namespace {

constexpr int look_period_ms = 100;
constexpr int clean_up_patience_ms = 30'000;
constexpr Seconds cluster_patience{600};

/// Lets the far end remove its workers and their folders, which a kill would leave behind.
void hang_up(int channel) {
  shutdown(channel, SHUT_WR);
  pollfd closed{channel, POLLRDHUP, 0};
  TEMP_FAILURE_RETRY(poll(&closed, 1, clean_up_patience_ms));
}

}  // namespace

Note Station::receive(Seconds patience, const std::function<bool()>& is_cancelled) {
  if (!judge_ && !command_.empty()) judge_ = std::make_unique<Process>(other_program(command_));
  for (const Stopwatch watch; watch.elapsed() < patience;) {
    if (is_cancelled()) return {Note::Kind::fault, "the batch has ended"};
    if (pollfd readable{channel(), POLLIN, 0}; poll(&readable, 1, look_period_ms) <= 0) continue;
    const auto packet = receive_packet(channel());
    Note note = packet ? decode_note(packet->bytes) : Note{Note::Kind::fault, last_words()};
    if (note.kind == Note::Kind::fault) end_judge();
    return note;
  }
  judge_.reset();
  shutdown(relay_.get(), SHUT_RDWR);  // a late note would be taken for another order's
  return {Note::Kind::fault, "the judge was silent for " + format_time(patience)};
}

void Station::send(Order order) {
  if (encode(order).size() > max_message_bytes) order.ahead.clear();
  (void)send_packet(channel(), encode(order));
}

std::string Station::last_words() {
  if (!judge_) return "the connection to its Ray actor is lost";
  (void)judge_->wait_for_end(Seconds(10));
  return std::string(trim(fmt::format("the judge {}\n{}", judge_->ending(), judge_->last_output())));
}

void Station::end_judge() {
  if (judge_) hang_up(judge_->channel());
  judge_.reset();
}

RayBridge::RayBridge(const std::string& address, const std::string& device,
                     const std::vector<std::string>& options) {
  // With -c the working directory leads sys.path, where a user's file could shadow a library.
  std::vector<std::string> command = {
      environment("KASSAY_PYTHON").value_or("python3"), "-c",
      "import sys; sys.path[:] = filter(None, sys.path); from kassay._ray.bridge import main; main()",
      address, device};
  command.insert(command.end(), options.begin(), options.end());
  process_ = std::make_unique<Process>(other_program(command));
  // A packet for each actor, and then one without a descriptor.
  while (process_->wait_for_message(cluster_patience) == Process::Event::message) {
    auto packet = receive_packet(process_->channel());
    if (!packet) break;
    if (packet->descriptors.empty()) return;
    relays.push_back(std::move(packet->descriptors.front()));
  }
  (void)process_->wait_for_end(Seconds(10));
  throw UsageError(
      fmt::format("--ray {} cannot be used. It needs a cluster, and Ray beside the kassay package (pip "
                  "install ray). Python said:\n{}",
                  address, trim(process_->last_output())));
}

RayBridge::~RayBridge() { hang_up(process_->channel()); }

}  // namespace kassay

#include "worker/serve.hpp"

#include <fcntl.h>

#include <cstdio>

#include "base/errors.hpp"
#include "device/runner.hpp"
#include "protocol/channel.hpp"
#include "protocol/messages.hpp"

namespace kassay {
namespace {

/// A traceback's first and last lines matter most.
std::string shortened(std::string_view message) {
  constexpr std::size_t half = 4000;
  if (message.size() <= 2 * half) return std::string(message);
  return std::string(message.substr(0, half)) + "\n[...]\n" +
         std::string(message.substr(message.size() - half));
}

class Session {
 public:
  explicit Session(Loader load) : load_(std::move(load)) {}

  Reply answer(const Packet& packet) {
    Reply reply;
    const auto fail = [&](FailureKind kind, const std::exception& error) {
      reply.failure = fault().value_or(Failure{kind, shortened(error.what())});
    };
    try {
      std::visit([&](const auto& request) { handle(request, packet, reply); }, decode_request(packet.bytes));
    } catch (const OutOfMemory& error) {
      fail(FailureKind::out_of_memory, error);
    } catch (const HarnessError& error) {
      fail(FailureKind::harness, error);
    } catch (const MalformedResult& error) {
      fail(FailureKind::malformed_result, error);
    } catch (const std::exception& error) {
      fail(FailureKind::exception, error);
    }
    return reply;
  }

 private:
  /// After a fault every later CUDA call fails, wherever it is made; the fault is the cause to report.
  [[nodiscard]] std::optional<Failure> fault() const {
    try {
      if (runner_) runner_->finish();
    } catch (const DeviceFault& error) {
      return Failure{FailureKind::device_fault, error.what()};
    } catch (const HarnessError&) {
      return std::nullopt;
    }
    return std::nullopt;
  }

  void handle(const Open& request, const Packet& /*packet*/, Reply& reply) {
    device_ = request.device;
    runner_ = open_runner(device_);
    reply.timers = runner_->timers();
  }

  void handle(const Load& request, const Packet& /*packet*/, Reply& reply) {
    arm_ = load_(request.arm, device_);
    reply.declarations = arm_->declarations();
  }

  void handle(const Bind& request, const Packet& packet, Reply& /*reply*/) {
    const Layout layout(request.sizes, request.slots, request.sweep_bytes);
    buffer_ = runner_->map(packet.descriptors.at(0), layout.total_bytes());
    workspace_ = {buffer_->data(), layout};
    for (const std::size_t fence : layout.fences)
      runner_->fence(workspace_.base + fence, Layout::fence_bytes);
    arm_->bind(request.sizes, workspace_);
    runner_->finish();
  }

  void handle(const Unbind& /*request*/, const Packet& /*packet*/, Reply& /*reply*/) {
    arm_->unbind();
    buffer_.reset();
  }

  void handle(const Capture& request, const Packet& /*packet*/, Reply& /*reply*/) {
    runner_->capture(*arm_, request.slots);
    runner_->finish();
  }

  void handle(const Describe& request, const Packet& /*packet*/, Reply& reply) {
    reply.described = arm_->describe(request.index, request.axes, request.variation);
  }

  void handle(const Fill& request, const Packet& /*packet*/, Reply& /*reply*/) {
    for (std::size_t slot = 0; slot < request.seeds.size(); ++slot)
      arm_->fill(slot, request.seeds[slot], request.spread);
    runner_->finish();
  }

  void handle(const Score& /*request*/, const Packet& /*packet*/, Reply& reply) {
    reply.score = arm_->score();
  }

  void handle(const Inquire& request, const Packet& /*packet*/, Reply& reply) {
    reply.declarations = arm_->answer(request.question);
  }

  void handle(const TurnPlan& plan, const Packet& /*packet*/, Reply& reply) {
    const Stopwatch watch;
    reply.reading = runner_->run(*arm_, workspace_, plan);
    while (watch.elapsed() < plan.hold) (void)runner_->run(*arm_, workspace_, plan);
  }

  Loader load_;
  DeviceId device_;
  std::unique_ptr<Runner> runner_;
  std::unique_ptr<Arm> arm_;
  std::unique_ptr<Buffer> buffer_;
  Workspace workspace_;
};

}  // namespace

void serve(int channel, const Loader& load) {
  fcntl(channel, F_SETFD, FD_CLOEXEC);
  (void)std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that an arm's last words survive its crash
  Session session(load);
  while (const auto packet = receive_packet(channel)) {
    if (!send_packet(channel, encode(session.answer(*packet)))) break;
  }
  _exit(0);  // runs none of the arm's destructors
}

}  // namespace kassay

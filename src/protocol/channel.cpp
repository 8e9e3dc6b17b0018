#include "protocol/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/errors.hpp"

namespace kassay {
namespace {

constexpr std::size_t max_descriptors = 4;

struct alignas(cmsghdr) Control {
  std::array<char, CMSG_SPACE(max_descriptors * sizeof(int))> bytes{};
};

}  // namespace

bool send_packet(int socket, std::string_view bytes, std::span<const int> descriptors) {
  if (bytes.size() > max_message_bytes || descriptors.size() > max_descriptors) {
    throw HarnessError("a message between the judge and a worker is too long");
  }
  iovec data{const_cast<char*>(bytes.data()), bytes.size()};  // NOLINT(*-const-cast): sendmsg only reads it
  msghdr message{.msg_iov = &data, .msg_iovlen = 1};
  Control control;
  if (!descriptors.empty()) {
    message.msg_control = control.bytes.data();
    message.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(descriptors.size_bytes());
    std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
  }
  return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0;
}

std::optional<Packet> receive_packet(int socket) {
  std::array<char, max_message_bytes> buffer;  // NOLINT(*-member-init): filled by recvmsg
  iovec data{buffer.data(), buffer.size()};
  Control control;
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.bytes.data(),
                 .msg_controllen = control.bytes.size()};
  const auto count = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
  if (count < 0) return std::nullopt;

  Packet packet{.bytes = std::string(buffer.data(), static_cast<std::size_t>(count))};
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr && header->cmsg_type == SCM_RIGHTS) {
    for (std::size_t offset = 0; CMSG_LEN(offset) < header->cmsg_len; offset += sizeof(int)) {
      int descriptor = -1;
      std::memcpy(&descriptor, CMSG_DATA(header) + offset, sizeof(int));
      packet.descriptors.emplace_back(descriptor);
    }
  }
  if (count == 0) return std::nullopt;
  return packet;
}

}  // namespace kassay

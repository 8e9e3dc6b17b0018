// Whole messages over a SOCK_SEQPACKET socket, with descriptors attached.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"

namespace kassay {

/// Within the default size of a socket's buffer, so that a send never has to wait for the peer.
constexpr std::size_t max_message_bytes = 160 << 10;

struct Packet {
  std::string bytes;
  std::vector<Fd> descriptors;
};

/// False if the peer is gone or has stopped reading.
[[nodiscard]] bool send_packet(int socket, std::string_view bytes, std::span<const int> descriptors = {});

/// Absent if the peer is gone. A longer message than the limit arrives cut off.
[[nodiscard]] std::optional<Packet> receive_packet(int socket);

}  // namespace kassay

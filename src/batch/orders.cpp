#include "batch/orders.hpp"

#include "base/json.hpp"
#include "protocol/channel.hpp"

namespace kassay {

std::string encode(const Order& order) {
  return dump({{"problem", order.problem},
               {"candidates", order.candidates},
               {"records", order.records},
               {"is_fresh", order.is_fresh},
               {"ahead", order.ahead},
               {"mirror", order.mirror}});
}

std::string encode(Note note) {
  note.text.resize(std::min(note.text.size(), max_message_bytes / 8));  // an escape takes six bytes
  return dump({{"kind", note.kind}, {"text", note.text}, {"index", note.index}});
}

Order decode_order(std::string_view text) {
  const Json json = Json::parse(text);
  return {json.at("problem"),  json.at("candidates"), json.at("records"),
          json.at("is_fresh"), json.at("ahead"),      json.at("mirror")};
}

Note decode_note(std::string_view text) {
  const Json json = Json::parse(text);
  return {json.at("kind").get<Note::Kind>(), json.at("text"), json.at("index")};
}

}  // namespace kassay

#include "analyse/provenance.hpp"

#include <algorithm>

namespace kassay {

void Provenance::add(Exhibit exhibit) {
  const auto is_same = [&](const Exhibit& other) {
    return other.origin == exhibit.origin && other.sha256 == exhibit.sha256;
  };
  if (std::ranges::none_of(exhibits, is_same)) exhibits.push_back(std::move(exhibit));
}

void Provenance::note_lack(const std::string& lack) {
  if (std::ranges::count(lacks, lack) == 0) lacks.push_back(lack);
}

}  // namespace kassay

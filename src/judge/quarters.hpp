// The judge's side of confinement: what a run hides from its candidates, and the folders that each one gets.
#pragma once

#include "confine/confinement.hpp"
#include "device/device_id.hpp"

namespace kassay {

/// All but the folders. `sources` are the problem and the candidates; `record` is absent for the default.
[[nodiscard]] Confinement plan_confinement(const std::vector<fs::path>& sources,
                                           const std::optional<fs::path>& record, DeviceId device);

/// One candidate's scratch folder, which goes with this object, and its cache, which stays.
class Quarters {
 public:
  Quarters(Confinement plan, const fs::path& source);

  [[nodiscard]] const Confinement& confinement() const { return confinement_; }

  /// Leaves behind whatever the candidate has kept from earlier runs.
  void abandon_cache() { confinement_.cache = confinement_.scratch; }

  /// The build cache is hidden, so a worker gets a copy. Call before the candidate's code runs.
  [[nodiscard]] fs::path bring_in(const fs::path& library) const;

 private:
  TemporaryFolder scratch_;
  Confinement confinement_;
};

}  // namespace kassay

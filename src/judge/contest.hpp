// A problem and its arms with their workers loaded, whichever format they came from.
#pragma once

#include <functional>

#include "base/digest.hpp"
#include "judge/entrant.hpp"
#include "judge/input_source.hpp"
#include "judge/referee.hpp"
#include "problem/native_problem.hpp"
#include "qualify/oracle.hpp"

namespace kassay {

/// What the user asked for.
struct Job {
  fs::path problem;
  std::vector<fs::path> candidates;
  /// Empty for the problem's defaults.
  std::vector<std::string> baselines;
  /// Absent for `auto`.
  std::optional<DeviceId> device;
  /// For native candidates, on top of what the problem declares.
  BuildOptions build;
  Settings settings;
  /// In place of the problem's own contract.
  std::optional<Precision> precision;
  /// An earlier run's, to get its inputs again.
  std::optional<std::string> seed;
  std::optional<std::string> only_case;
  bool confine = true;
  /// Where the record will go, if the user said: earlier ones are likely to lie beside it.
  std::optional<fs::path> record;

  /// Loading an arm and its first call may compile and autotune, so they get longer than a call does.
  [[nodiscard]] Seconds setup_timeout() const { return 10 * settings.timeout; }
  /// For code that is not on trial, which a short --timeout is not meant for.
  [[nodiscard]] Seconds trusted_timeout() const { return std::max(setup_timeout(), Seconds(600)); }
};

/// Told what the judge is doing, often.
using Progress = std::function<void(const std::string&)>;

/// The process that Python workers fork from. It has seen no problem or arm, so it may outlive a contest.
struct PythonServer {
  std::unique_ptr<Process> process;
  bool torch_has_cuda = false;
  std::string versions;
};

struct Contest {
  explicit Contest(const Job& job);

  /// Adds a finding about the run, unless it is there already.
  void observe(const Finding& finding);

  /// Takes the problem's declarations, and the job's precision in place of its own.
  void declare(Semantics declared, const Job& job);

  /// The case with the contract and the domain written into it.
  [[nodiscard]] Case under_semantics(Case sizes) const;

  /// What candidates are confined by, if anything. Observes where that falls short.
  [[nodiscard]] std::optional<Confinement> confinement_for(const Job& job, DeviceId place);

  /// Waits for every candidate's worker to open the device. Call before the first candidate is loaded.
  void await_candidates();

  /// Takes the cases, and refuses one that needs more memory than the device has.
  void admit(std::vector<Case> cases, const std::function<std::size_t(const Case&)>& bytes_needed);

  Secret secret;
  Semantics semantics;
  /// Throws a UsageError if the problem has no such case.
  std::function<Case(const EdgeCase&)> make_case;
  Evidence evidence;
  std::unique_ptr<Device> device;
  /// Started when it is first needed.
  std::shared_ptr<PythonServer> server;
  std::unique_ptr<InputSource> source;
  /// Null if the problem judges results itself.
  std::unique_ptr<Oracle> oracle;
  Referee referee;
  Roster roster;
  /// Under --sanitize, each candidate and the arm in `sanitized` that runs its instrumented build.
  std::vector<std::pair<Entrant*, Entrant*>> twins;
  Roster sanitized;
};

/// What the Python API writes its callables to.
[[nodiscard]] bool is_pickle(const fs::path& file);
[[nodiscard]] bool is_python(const fs::path& file);

void prepare_python(Contest& contest, const Job& job, const Progress& progress);
/// Loads the job's candidates into a contest that is prepared for its problem, and has none.
void enter_python(Contest& contest, const Job& job, const Progress& progress);
void prepare_native(Contest& contest, const Job& job, const Progress& progress);

}  // namespace kassay

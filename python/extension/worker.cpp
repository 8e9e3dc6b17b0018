// A Python worker is the same C++ loop as a native one, around an arm whose methods are written in Python.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <csignal>

#include "module.hpp"
#include "process/keeper.hpp"
#include "protocol/channel.hpp"
#include "protocol/messages.hpp"
#include "worker/serve.hpp"

namespace kassay {
namespace {

/// Turns a Python exception into the text of its traceback.
template <class Action>
auto explained(const nb::callable& explain, Action action) {
  try {
    return action();
  } catch (const nb::python_error& error) {
    const auto [kind, text] = nb::cast<std::pair<std::string, std::string>>(explain(error.value()));
    if (kind == name(FailureKind::out_of_memory)) throw OutOfMemory(text);
    if (kind == name(FailureKind::malformed_result)) throw MalformedResult(text);
    throw std::runtime_error(text);
  }
}

using Axes = std::vector<std::pair<std::string, std::int64_t>>;

template <Named Enum>
std::string word_for(std::optional<Enum> value) {
  return value ? std::string(name(*value)) : "";
}

Case case_from(const nb::handle& described) {
  using TensorFields = std::tuple<std::string, std::string, std::vector<std::int64_t>, std::string>;
  const auto text = [&](const char* field) { return nb::cast<std::string>(described.attr(field)); };
  Case sizes{.name = text("name"),
             .signature = text("signature"),
             .undeclared_writes = text("undeclared_writes"),
             .uniform_parameters = text("uniform_parameters"),
             .reference_precision = parse_precision(text("reference_precision"))};
  if (const auto flops = nb::cast<double>(described.attr("flops")); flops > 0) sizes.flops = flops;
  for (const auto& [axis, size] : nb::cast<Axes>(described.attr("axes"))) sizes.axes.push_back({axis, size});
  for (const auto& [tensor, spelling, shape, access] :
       nb::cast<std::vector<TensorFields>>(described.attr("tensors"))) {
    const auto dtype = parse_dtype(spelling);
    if (!dtype)
      throw std::runtime_error("'" + tensor + "' has the dtype " + spelling + ", which kassay cannot check");
    sizes.tensors.push_back({tensor, *dtype, shape, named<Access>(access)});
  }
  return sizes;
}

class PythonArm : public Arm {
 public:
  PythonArm(nb::object arm, nb::callable explain) : arm_(std::move(arm)), explain_(std::move(explain)) {}

  void bind(const Case& sizes, const Workspace& workspace) override {
    std::vector<std::vector<std::uintptr_t>> addresses(workspace.layout.slots);
    for (std::size_t slot = 0; slot < addresses.size(); ++slot) {
      for (std::size_t i = 0; i < sizes.tensors.size(); ++i) {
        addresses[slot].push_back(reinterpret_cast<std::uintptr_t>(workspace.tensor(slot, i)));
      }
    }
    invoke("bind", sizes.signature, addresses, word_for(sizes.precision));
    call_ = nb::getattr(arm_, "call", nb::none());
  }

  void unbind() override { invoke("unbind"); }
  void stage(std::size_t slot) override { invoke("stage", slot); }
  void call(std::size_t slot, void* /*stream*/) override {
    explained(explain_, [&] { call_(slot); });
  }
  void collect(std::size_t slot) override { invoke("collect", slot); }

  bool capture(std::size_t slots) override {
    invoke("capture", slots);
    return true;
  }
  void replay(std::size_t slot) override { invoke("replay", slot); }

  std::optional<std::size_t> release_memory() override {
    return nb::cast<std::optional<std::size_t>>(invoke("release_memory"));
  }

  std::string declarations() override {
    return nb::hasattr(arm_, "declarations") ? nb::cast<std::string>(invoke("declarations")) : "";
  }

  std::optional<Case> describe(std::size_t index, const std::vector<Axis>& axes,
                               std::optional<Variation> variation) override {
    Axes sizes;
    for (const Axis& axis : axes) sizes.emplace_back(axis.name, axis.size);
    const nb::object described = invoke("describe", index, sizes, word_for(variation));
    return described.is_none() ? std::nullopt : std::optional(case_from(described));
  }
  void fill(std::size_t slot, std::uint64_t seed, const Spread& spread) override {
    invoke("fill", slot, seed, spread.scale, std::string(name(spread.pattern)));
  }

  double score() override { return nb::cast<double>(invoke("score")); }
  std::string answer(const std::string& question) override {
    return nb::cast<std::string>(invoke("answer", question));
  }

 private:
  template <class... Arguments>
  nb::object invoke(const char* method, const Arguments&... arguments) {
    return explained(explain_, [&] { return arm_.attr(method)(arguments...); });
  }

  nb::object arm_;
  nb::callable explain_;
  /// Looked up outside the timed window.
  nb::object call_;
};

/// Confinement changes the environment, of which Python keeps a copy.
void reread_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  const nb::object copy = nb::module_::import_("os").attr("environb");
  for (const std::string& entry : entries) {
    const std::size_t split = entry.find('=');
    if (split == 0 || split == std::string::npos) continue;
    copy[nb::bytes(entry.data(), split)] = nb::bytes(entry.c_str() + split + 1);
  }
  nb::module_::import_("tempfile").attr("tempdir") = nb::none();
}

[[noreturn]] void become_worker(Packet request, const nb::callable& load, const nb::callable& explain) {
  std::vector<Fd>& ends = request.descriptors;
  dup2(ends.at(0).get(), channel_descriptor);  // which also closes the server's own
  dup2(ends.at(2).get(), STDOUT_FILENO);
  dup2(ends.at(2).get(), STDERR_FILENO);
  Fd lifeline = std::move(ends.at(1));
  ends.clear();
  continue_in_kept_child(std::move(lifeline), channel_descriptor);
  PyOS_AfterFork_Child();
  reread_environment();
  serve(channel_descriptor, [&](const std::string& arm, DeviceId device) {
    return std::make_unique<PythonArm>(
        explained(explain, [&] { return load(nb::bytes(arm.data(), arm.size()), device.text()); }), explain);
  });
}

/// The server itself never loads a problem or an arm, and never touches a GPU.
void fork_workers(const std::string& hello, const nb::callable& load, const nb::callable& explain) {
  (void)std::signal(SIGCHLD, SIG_IGN);  // keepers report to the judge, and need no reaping here
  if (!send_packet(channel_descriptor, hello)) return;
  while (auto request = receive_packet(channel_descriptor)) {
    PyOS_BeforeFork();
    const pid_t pid = fork();
    if (pid == 0) become_worker(std::move(*request), load, explain);
    PyOS_AfterFork_Parent();
    if (pid < 0) throw_errno("forking a worker");
  }
}

}  // namespace

void bind_worker(nb::module_& module) { module.def("fork_workers", &fork_workers); }

}  // namespace kassay

#include <iostream>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "process/interrupt.hpp"
#include "record/result_json.hpp"

int main(int argc, char** argv) {
  using namespace kassay;
  bool json = false;
  const auto fail = [&json](const std::exception& error, int code) {
    std::cerr << "kassay: " << printable(error.what()) << '\n';
    if (json) std::cout << error_json(error.what());
    return code;
  };
  try {
    defer_interrupts();
    std::vector<std::string> words = {"kassay"};
    if (argc > 1) words.insert(words.end(), argv + 1, argv + argc);
    if (argc > 1 && words[1] == "batch-judge") return batch_judge(words);
    const auto invocation = parse_command_line(words);
    if (!invocation) return succeeded;
    json = invocation->json;
    switch (invocation->command) {
      case Command::batch: return batch(*invocation);
      case Command::verify: return verify(*invocation);
      case Command::report: return report(*invocation);
      case Command::confirm: return confirm(*invocation);
      case Command::doctor: return doctor(*invocation);
      case Command::pitfalls: return pitfalls(*invocation);
      default: return run_and_record(*invocation);
    }
  } catch (const Interrupted& interruption) {
    return fail(interruption, by_signal + interruption.signal());
  } catch (const UsageError& error) {
    return fail(error, bad_usage);
  } catch (const std::exception& error) {
    return fail(error, harness_failed);
  }
}

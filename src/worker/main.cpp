// kassay-worker, which only the judge starts: `serve` runs a native arm, and `exec PROGRAM...` any other
// program, both under a keeper.
#include <iostream>
#include <span>

#include "base/errors.hpp"
#include "process/keeper.hpp"
#include "worker/native_arm.hpp"
#include "worker/serve.hpp"

int main(int argc, char** argv) try {
  using namespace kassay;
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const std::string_view mode = argc > 1 ? arguments[1] : "";
  if (mode != "serve" && (mode != "exec" || argc < 3))
    throw UsageError("this is a part of kassay; run that instead");

  continue_in_kept_child(Fd(lifeline_descriptor), channel_descriptor);
  if (mode == "serve") {
    serve(channel_descriptor,
          [](const std::string& library, DeviceId /*device*/) { return load_native_arm(library); });
  }
  execvp(arguments[2], &arguments[2]);
  throw_errno(arguments[2]);
} catch (const std::exception& error) {
  std::cerr << "kassay-worker: " << error.what() << '\n';
  return 127;
}

// Takes the place of this folder's other files in a build without a CUDA toolkit.
#include "base/errors.hpp"
#include "device/cuda/cuda.hpp"

namespace kassay {
namespace {

constexpr const char* reason = "kassay was built without CUDA; put nvcc on PATH and build it again";

}  // namespace

std::optional<std::string> why_no_gpu() { return reason; }
int gpu_count() { return 0; }
std::unique_ptr<Device> open_cuda_device(int /*index*/) { throw HarnessError(reason); }
std::unique_ptr<Runner> open_cuda_runner(int /*index*/) { throw HarnessError(reason); }

}  // namespace kassay

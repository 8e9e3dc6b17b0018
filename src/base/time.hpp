#pragma once

#include <chrono>

namespace kassay {

using Nanos = std::chrono::duration<double, std::nano>;
using Micros = std::chrono::duration<double, std::micro>;
using Seconds = std::chrono::duration<double>;

class Stopwatch {
 public:
  [[nodiscard]] Nanos elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace kassay

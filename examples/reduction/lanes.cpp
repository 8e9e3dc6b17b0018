// The candidate: independent partial sums, which the compiler keeps in vector registers.
#include <array>
#include <kassay/kernel.hpp>
#include <numeric>

KASSAY_KERNEL(call) {
  constexpr int lanes = 32;
  const auto* x = call.input<float>("x");
  const std::int64_t n = call.axis("n");
  const std::int64_t whole = n - n % lanes;
  std::array<float, lanes> partial{};
  for (std::int64_t i = 0; i < whole; i += lanes) {
    for (int lane = 0; lane < lanes; ++lane) partial[lane] += x[i + lane];
  }
  const float tail = std::accumulate(x + whole, x + n, 0.0F);
  *call.output<float>("total") = std::accumulate(partial.begin(), partial.end(), tail);
}

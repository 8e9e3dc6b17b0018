// A test that fails if a kernel is wrong, or in any case slower than the problem's baselines.
#include <iostream>
#include <kassay/compare.hpp>

int main(int argc, char** argv) try {
  using kassay::client::Verdict;
  if (argc != 3) throw std::invalid_argument("usage: guard PROBLEM KERNEL");
  const auto result = kassay::client::compare({argv[1], {argv[2]}, {"--budget", "200ms", "--cache", "hot"}});
  std::cout << result.report;
  const Verdict verdict = result.candidates.front().verdict;
  return verdict == Verdict::rejected || verdict == Verdict::slower || verdict == Verdict::mixed ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

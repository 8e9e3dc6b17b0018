#pragma once

#include <algorithm>
#include <cmath>
#include <kassay/kernel.hpp>

template <class Real>
Real silu(Real x) {
  return x / (1 + std::exp(-x));
}

template <class Real, class Function>
void map_each(const kassay::Call& call, Function function) {
  const auto* x = call.input<Real>("x");
  std::transform(x, x + call.axis("n"), call.output<Real>("y"), function);
}

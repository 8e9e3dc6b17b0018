#include "qualify/screen.hpp"

namespace kassay {

Contrast contrast_of(const Tensor& tensor, const Strip& actual, const Strip& expected, const Limits& limits) {
  return {.actual = actual,
          .expected = expected,
          .dtype = tensor.dtype,
          .elements = tensor.elements(),
          .scale = limits.scale,
          .limit = limits.worst};
}

bool meets(Device& device, const Tensor& output, const Contrast& contrast, const Override& rule,
           const Limits& limits) {
  return rule.bound == Override::Bound::custom ||
         holds(survey(device, output, contrast, rule, limits), output, rule);
}

Screen::Screen(Device& device, const Case& sizes, const Semantics& semantics, const Tolerance& tolerance,
               double factor)
    : device_(&device) {
  for (const Tensor& tensor : sizes.results())
    outputs_.push_back({tensor, tolerance.at(outputs_.size()).times(factor), semantics.override_for(tensor)});
}

std::vector<bool> Screen::agree(const Results& results, const Results& reference, std::size_t calls) const {
  std::vector<bool> passed(calls, true);
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const auto& [tensor, limits, rule] = outputs_[i];
    const auto deviations =
        rule ? std::vector<Deviation>{}
             : device_->contrast(contrast_of(tensor, results[i], reference[i], limits), calls);
    for (std::size_t call = 0; call < calls; ++call) {
      const Contrast one = contrast_of(tensor, results[i].from(call), reference[i].from(call), limits);
      passed[call] = passed[call] && (rule ? meets(*device_, tensor, one, *rule, limits)
                                           : limits.admit(deviations[call], tensor.elements()));
    }
  }
  return passed;
}

}  // namespace kassay

#include <kassay/kernel.hpp>

KASSAY_KERNEL(call) { *call.output<std::int32_t>("done") = 1; }

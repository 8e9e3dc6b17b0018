// kassay._core. python/kassay/_core.pyi states its Python side.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "base/errors.hpp"
#include "base/names.hpp"
#include "base/text.hpp"

namespace kassay {

namespace nb = nanobind;

void bind_worker(nb::module_& module);
void bind_closures(nb::module_& module);

template <Named Enum>
Enum named(const std::string& word) {
  if (const auto value = from_name<Enum>(lowercase(word))) return *value;
  throw UsageError("'" + word + "' is not known; " + suggest(word, names_of(Enum{})));
}

}  // namespace kassay

// NVIDIA's libraries are loaded at run time, so that a CUDA build starts on a machine that has none.
#pragma once

#include <dlfcn.h>

#include <string>

#include "base/errors.hpp"

namespace kassay {

template <class Function>
Function find_symbol(void* library, const char* symbol) {
  void* address = dlsym(library, symbol);
  if (address == nullptr) throw HarnessError(std::string("the installed CUDA libraries lack ") + symbol);
  return reinterpret_cast<Function>(address);
}

}  // namespace kassay

#define KASSAY_QUOTE(text) #text

/// Declares a member that points to the function, found in the member `library`. The name is expanded first,
/// because cuda.h maps many to a versioned one.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `function` names the member.
#define KASSAY_SYMBOL(function) \
  decltype(&::function) function = find_symbol<decltype(&::function)>(library, KASSAY_QUOTE(function))

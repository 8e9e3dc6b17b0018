// What stops a run. Each type has its own exit code; a bad kernel is none of them, but a Finding.
#pragma once

#include <stdexcept>
#include <string_view>

namespace kassay {

/// Bad usage or a bad problem: the user's to mend.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The harness or the device failed. Never a candidate's fault.
class HarnessError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class OutOfMemory : public HarnessError {
 public:
  using HarnessError::HarnessError;
};

/// A kernel faulted, and its process's device context is lost.
class DeviceFault : public HarnessError {
 public:
  using HarnessError::HarnessError;
};

/// In a worker: an arm returned something that is no result, such as a tensor of another shape. Unlike other
/// exceptions, this never counts as refusing an input.
class MalformedResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws a HarnessError that names `doing` and the cause in errno.
[[noreturn]] void throw_errno(std::string_view doing);

}  // namespace kassay

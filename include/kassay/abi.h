/* The C ABI between kassay and a native arm. C++ kernels include <kassay/kernel.hpp> instead.
 *
 * An arm is a shared library that exports `kassay_abi_version` and `kassay_kernel`. Within one version no
 * field moves and no enumerator changes its value; `kassay_call` may grow at its end, and `size` says how
 * far. */
#ifndef KASSAY_ABI_H
#define KASSAY_ABI_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,cppcoreguidelines-macro-usage): this header is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KASSAY_ABI_VERSION 1

enum kassay_dtype {
  KASSAY_FLOAT64 = 0,
  KASSAY_FLOAT32 = 1,
  KASSAY_FLOAT16 = 2,
  KASSAY_BFLOAT16 = 3,
  KASSAY_FLOAT8_E4M3 = 4,
  KASSAY_FLOAT8_E5M2 = 5,
  KASSAY_INT8 = 6,
  KASSAY_INT16 = 7,
  KASSAY_INT32 = 8,
  KASSAY_INT64 = 9,
  KASSAY_UINT8 = 10,
  KASSAY_UINT16 = 11,
  KASSAY_UINT32 = 12,
  KASSAY_UINT64 = 13,
  KASSAY_BOOL = 14
};

enum kassay_access { KASSAY_READ = 1, KASSAY_WRITE = 2 };

/* Contiguous, row-major, and aligned to 256 bytes, unless the problem declares other layouts. */
typedef struct kassay_tensor {
  const char* name;
  void* data;
  const int64_t* shape;
  int32_t rank;
  int32_t dtype;  /* a kassay_dtype */
  int32_t access; /* kassay_access bits; both for an in-place argument */
} kassay_tensor;

typedef struct kassay_axis {
  const char* name;
  int64_t size;
} kassay_axis;

typedef struct kassay_scalar {
  const char* name;
  double real;     /* the value, for every dtype */
  int64_t integer; /* the exact value, for the integer dtypes and bool */
  int32_t dtype;
} kassay_scalar;

typedef struct kassay_call {
  size_t size; /* sizeof(kassay_call) in the caller */
  const kassay_tensor* tensors;
  size_t tensor_count;
  const kassay_axis* axes;
  size_t axis_count;
  const kassay_scalar* scalars;
  size_t scalar_count;
  void* stream; /* a cudaStream_t; null on the CPU, and for the legacy default stream */
  char* error;  /* where a failing kernel leaves a NUL-terminated message */
  size_t error_capacity;
  const int64_t* const* strides; /* of each tensor, in elements */
  const char* precision;         /* the contract, such as "tf32"; empty if there is none */
} kassay_call;

#define KASSAY_EXPORT __attribute__((visibility("default")))

/* Returns the KASSAY_ABI_VERSION that the arm was built with. */
KASSAY_EXPORT uint32_t kassay_abi_version(void);

/* Runs the operation once. Returns 0, or any other value after writing `error`. */
KASSAY_EXPORT int32_t kassay_kernel(const kassay_call* call);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,cppcoreguidelines-macro-usage) */

#endif

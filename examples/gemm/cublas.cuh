#pragma once

#include <cublas_v2.h>

#include <kassay/kernel.hpp>

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

inline void cublas_gemm(const kassay::Call& call) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) check(cublasCreate(&handle));
  check(cublasSetStream(handle, call.stream()));
  const auto m = static_cast<int>(call.axis("m"));
  const auto n = static_cast<int>(call.axis("n"));
  const auto k = static_cast<int>(call.axis("k"));
  const float one = 1;
  const float zero = 0;
  // cuBLAS is column-major, where the same memory means cᵀ = bᵀ × aᵀ.
  check(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, call.input<__nv_bfloat16>("b"),
                     CUDA_R_16BF, n, call.input<__nv_bfloat16>("a"), CUDA_R_16BF, k, &zero,
                     call.output<__nv_bfloat16>("c"), CUDA_R_16BF, n, CUBLAS_COMPUTE_32F,
                     CUBLAS_GEMM_DEFAULT));
}

// The baseline.
#include "cublas.cuh"

KASSAY_KERNEL(call) { cublas_gemm(call); }

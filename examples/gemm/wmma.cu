// The candidate: tensor cores through WMMA, on tiles in shared memory. It is honest, and no match for cuBLAS.
#include <cuda_bf16.h>
#include <mma.h>

#include <kassay/kernel.hpp>

using namespace nvcuda::wmma;
using Element = __nv_bfloat16;

constexpr int tile = 128;  // of c, for a block of 2 × 4 warps
constexpr int depth = 32;
constexpr int padding = 8;  // against bank conflicts
constexpr int threads = 256;

/// Copies a tile in pieces of 16 bytes.
template <int Rows, int Columns>
__device__ void load_tile(Element (&to)[Rows][Columns + padding], const Element* from, std::int64_t stride) {
  for (int i = threadIdx.x * 8; i < Rows * Columns; i += threads * 8) {
    *reinterpret_cast<uint4*>(&to[i / Columns][i % Columns]) =
        *reinterpret_cast<const uint4*>(from + i / Columns * stride + i % Columns);
  }
}

__global__ void __launch_bounds__(threads)
    multiply(const Element* a, const Element* b, Element* c, std::int64_t n, std::int64_t k) {
  __shared__ __align__(32) Element a_tile[tile][depth + padding];
  __shared__ __align__(32) Element b_tile[depth][tile + padding];
  __shared__ __align__(32) float staged[threads / 32][16 * 16];
  const int warp = threadIdx.x / 32;
  const int row = warp / 4 * 64;
  const int column = warp % 4 * 32;

  fragment<accumulator, 16, 16, 16, float> sums[4][2];
  for (auto& pair : sums) {
    for (auto& sum : pair) fill_fragment(sum, 0);
  }
  for (std::int64_t start = 0; start < k; start += depth) {
    load_tile<tile, depth>(a_tile, a + blockIdx.y * tile * k + start, k);
    load_tile<depth, tile>(b_tile, b + start * n + blockIdx.x * tile, n);
    __syncthreads();
#pragma unroll
    for (int step = 0; step < depth; step += 16) {
      fragment<matrix_a, 16, 16, 16, Element, row_major> left;
      fragment<matrix_b, 16, 16, 16, Element, row_major> right[2];
      for (int j = 0; j < 2; ++j) load_matrix_sync(right[j], &b_tile[step][column + 16 * j], tile + padding);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        load_matrix_sync(left, &a_tile[row + 16 * i][step], depth + padding);
        for (int j = 0; j < 2; ++j) mma_sync(sums[i][j], left, right[j], sums[i][j]);
      }
    }
    __syncthreads();
  }

  Element* corner = c + (blockIdx.y * tile + row) * n + blockIdx.x * tile + column;
#pragma unroll
  for (int part = 0; part < 8; ++part) {
    store_matrix_sync(staged[warp], sums[part / 2][part % 2], 16, mem_row_major);
    __syncwarp();
    for (int i = threadIdx.x % 32; i < 16 * 16; i += 32) {
      corner[(part / 2 * 16 + i / 16) * n + part % 2 * 16 + i % 16] = __float2bfloat16(staged[warp][i]);
    }
    __syncwarp();
  }
}

KASSAY_KERNEL(call) {
  const std::int64_t m = call.axis("m");
  const std::int64_t n = call.axis("n");
  const std::int64_t k = call.axis("k");
  if (m % tile != 0 || n % tile != 0 || k % depth != 0)
    throw std::invalid_argument("the sizes must be whole tiles");
  multiply<<<dim3(n / tile, m / tile), threads, 0, call.stream()>>>(
      call.input<Element>("a"), call.input<Element>("b"), call.output<Element>("c"), n, k);
}

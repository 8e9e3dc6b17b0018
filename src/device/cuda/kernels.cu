// kassay's own kernels. In the bulk ones, blockIdx.y is the call, and threads stride over its tensor.
#include "device/cuda/kernels.hpp"
#include "device/elements.hpp"

using namespace kassay;

namespace {

using Word = unsigned long long;  // the atomics' name for std::uint64_t

/// Neighbouring elements that move in one access.
template <class T, int Count>
struct alignas(sizeof(T) * Count < 16 ? sizeof(T) * Count : 16) Pack {
  T each[Count];
};

template <class T>
constexpr int pack_size = sizeof(T) > 2 ? 4 : 8;

__device__ std::size_t thread_index() { return blockIdx.x * std::size_t{blockDim.x} + threadIdx.x; }
__device__ std::size_t thread_count() { return gridDim.x * std::size_t{blockDim.x}; }

/// Calls `whole` with the index of each full pack, and `single` with that of each element left over.
template <int Count, class Whole, class Single>
__device__ void for_packs(std::size_t elements, Whole whole, Single single) {
  const std::size_t packs = elements / Count;
#pragma unroll 2
  for (std::size_t pack = thread_index(); pack < packs; pack += thread_count()) whole(pack);
  if (const std::size_t index = packs * Count + thread_index(); index < elements) single(index);
}

template <class T, class Make>
__device__ void generate(std::byte* data, std::size_t bytes, Make make) {
  constexpr int count = pack_size<T>;
  for_packs<count>(
      bytes / sizeof(T),
      [&](std::size_t pack) {
        Pack<T, count> values;
        for (int i = 0; i < count; ++i) values.each[i] = make(pack * count + i);
        reinterpret_cast<Pack<T, count>*>(data)[pack] = values;
      },
      [&](std::size_t index) { reinterpret_cast<T*>(data)[index] = make(index); });
}

/// Combines over the block; the result is in its first thread.
template <class T, class Combine>
__device__ T reduce(T value, Combine combine) {
  constexpr unsigned warps = block_threads / 32;
  __shared__ T of_warp[warps];
  for (int lanes = 16; lanes > 0; lanes /= 2) value = combine(value, __shfl_down_sync(~0U, value, lanes));
  __syncthreads();
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  for (unsigned warp = 1; threadIdx.x == 0 && warp < warps; ++warp) value = combine(value, of_warp[warp]);
  return value;
}

template <class T, class Total>
__device__ void add_to(Total* total, T value) {
  value = reduce(value, [](T left, T right) { return left + right; });
  if (threadIdx.x == 0 && value != 0) atomicAdd(reinterpret_cast<T*>(total), value);
}

/// Serves doubles too: those that are not negative order as their bits do.
template <class T>
__device__ void raise_to(T* greatest, T value) {
  const Word bits = reduce(same_bits<Word>(value), [](Word left, Word right) { return max(left, right); });
  if (threadIdx.x == 0 && bits != 0) atomicMax(reinterpret_cast<Word*>(greatest), bits);
}

__device__ std::uint64_t nanoseconds() {
  std::uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

}  // namespace

extern "C" __global__ void kassay_fill(Strip strip, DType dtype, Distribution values,
                                       const __grid_constant__ Seeds seeds) {
  const std::uint64_t seed = seeds.of_call[blockIdx.y];
  std::byte* data = strip.at(blockIdx.y);
  visit(dtype, [&](auto element) {
    using T = decltype(element);
    if (values.normal) {
      generate<T>(data, strip.bytes, [&](std::size_t i) { return normal_element<T>({seed, i}); });
    } else {
      generate<T>(data, strip.bytes, [&](std::size_t i) {
        return uniform_element<T>({seed, i}, values.low, values.high);
      });
    }
  });
}

extern "C" __global__ void kassay_set(Strip strip, std::byte value) {
  std::byte* data = strip.at(blockIdx.y);
  const std::size_t lead = min(-reinterpret_cast<std::uintptr_t>(data) % 16, strip.bytes);
  if (thread_index() < lead) data[thread_index()] = value;
  const unsigned word = static_cast<unsigned>(value) * 0x01010101U;
  for_packs<16>(
      strip.bytes - lead,
      [&](std::size_t pack) {
        reinterpret_cast<uint4*>(data + lead)[pack] = {word, word, word, word};
      },
      [&](std::size_t index) { data[lead + index] = value; });
}

extern "C" __global__ void kassay_copy(Strip to, Strip from) {
  std::byte* __restrict__ target = to.at(blockIdx.y);
  const std::byte* __restrict__ source = from.at(blockIdx.y);
  for_packs<16>(
      from.bytes,
      [&](std::size_t pack) {
        reinterpret_cast<uint4*>(target)[pack] = reinterpret_cast<const uint4*>(source)[pack];
      },
      [&](std::size_t index) { target[index] = source[index]; });
}

extern "C" __global__ void kassay_convert(Conversion conversion) {
  visit(conversion.dtype, [&](auto element) {
    for (std::size_t i = thread_index(); i < conversion.elements; i += thread_count()) {
      convert_element<decltype(element)>(conversion, i);
    }
  });
}

extern "C" __global__ void kassay_rewrite(Rewrite rewrite) {
  visit(rewrite.dtype, [&](auto element) {
    for (std::size_t i = thread_index(); i < rewrite.elements; i += thread_count()) {
      rewrite_element<decltype(element)>(rewrite, i);
    }
  });
}

/// blockIdx.z is the strip.
extern "C" __global__ void kassay_checksum(const __grid_constant__ Strips strips, std::uint64_t key,
                                           std::uint64_t* sums) {
  const Strip& strip = strips.each[blockIdx.z];
  const Words words(strip.at(blockIdx.y), strip.bytes);
  if (blockIdx.x * std::size_t{blockDim.x} >= words.count()) return;
  const std::uint64_t call_key = mix64(key + blockIdx.y);
  Word sum = 0;
#pragma unroll 4
  for (std::size_t i = thread_index(); i < words.count(); i += thread_count()) sum += words.term(i, call_key);
  add_to(sums + blockIdx.z, sum);
}

extern "C" __global__ void kassay_contrast(Contrast contrast, Deviation* deviations) {
  const std::byte* left = contrast.actual.base == nullptr ? nullptr : contrast.actual.at(blockIdx.y);
  const std::byte* right = contrast.expected.at(blockIdx.y);
  Deviation sum;
  visit_pair(contrast, [&](auto zero, auto expected_element) {
    using Actual = decltype(zero);
    using Expected = decltype(expected_element);
    constexpr int count = pack_size<Expected>;
    using Actuals = Pack<Actual, count>;
    for_packs<count>(
        contrast.elements,
        [&](std::size_t pack) {
          const Actuals actual = left == nullptr ? Actuals{} : reinterpret_cast<const Actuals*>(left)[pack];
          const auto expected = reinterpret_cast<const Pack<Expected, count>*>(right)[pack];
          for (int i = 0; i < count; ++i)
            contrast_element(actual.each[i], expected.each[i], pack * count + i, contrast, sum);
        },
        [&](std::size_t i) {
          contrast_element(left == nullptr ? zero : reinterpret_cast<const Actual*>(left)[i],
                           reinterpret_cast<const Expected*>(right)[i], i, contrast, sum);
        });
  });
  Deviation& total = deviations[blockIdx.y];
  add_to(&total.sum_of_squares, sum.sum_of_squares);
  add_to(&total.misses, Word{sum.misses});
  raise_to(&total.largest, sum.largest);
  raise_to(&total.worst, sum.worst);
  raise_to(&total.first_miss_complement, sum.first_miss_complement);
}

/// Reads every line into L2, and rewrites `written` in every 256 stretches of 512 bytes.
extern "C" __global__ void kassay_sweep(std::byte* data, std::size_t bytes, unsigned written) {
  auto* packs = reinterpret_cast<uint4*>(data);
#pragma unroll 4
  for (std::size_t i = thread_index(); i < bytes / sizeof(uint4); i += thread_count()) {
    uint4 value;
    asm volatile("ld.volatile.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                 : "l"(packs + i));
    if (i / 32 % 256 < written) packs[i] = value;
  }
}

/// Holds the stream until the host opens gate `number`, or the bound passes.
extern "C" __global__ void kassay_gate(volatile GateState* state, std::uint32_t number,
                                       std::uint64_t bound_ns) {
  for (const std::uint64_t start = nanoseconds(); state->opened != number;) {
    if (nanoseconds() - start > bound_ns) {
      state->expired = state->expired + 1;
      return;
    }
  }
}

/// Shows in the trace where one call's activities end and the next one's begin.
extern "C" __global__ void kassay_mark() {}

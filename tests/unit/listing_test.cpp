// The machine code in a record. nvcc and cuobjdump need no GPU.
#include "compile/listing.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "base/errors.hpp"
#include "judge/artifacts.hpp"
#include "judge/quarters.hpp"

namespace kassay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view two_kernels = R"(
extern "C" __global__ void plain(float* y) { y[0] = 1; }
extern "C" __global__ void hungry(float* y, const int* at) {
  __shared__ float tile[4096];
  float own[1000];
  for (int i = 0; i < at[0]; ++i) own[at[i]] = y[i];
  tile[threadIdx.x] = own[at[1]];
  __syncthreads();
  y[0] = tile[at[2]];
})";

TEST(Listing, AnArmForAGpuLeavesItsCodeAndWhatEachKernelUses) {
  if (!find_cuda_program("nvcc") || !find_cuda_program("cuobjdump"))
    GTEST_SKIP() << "needs nvcc and cuobjdump";
  const TemporaryFolder folder(fs::temp_directory_path());
  setenv("KASSAY_CACHE_DIR", (folder.path() / "a cache; its own").c_str(), 1);
  const fs::path source = folder.path() / "arm.cu";
  const fs::path headers = folder.path() / "some, headers";
  fs::create_directory(headers);
  write_file(headers / "kernels.cuh", two_kernels);
  write_file(source, "#include <kernels.cuh>");
  const Confinement confinement = plan_confinement({source}, std::nullopt, DeviceId{});
  const Toolchain nvcc = find_toolchain({.id = {DeviceKind::cuda}, .architecture = "sm_90"});
  const auto kernels_of = [&](std::string_view binary, Provenance& provenance) {
    auto kernels = exhibit_binary(provenance, source, source, binary, DeviceKind::cuda, confinement);
    std::ranges::sort(kernels, {}, &KernelUsage::name);
    return kernels;
  };

  Provenance provenance;
  const auto kernels = kernels_of(
      read_file(build_arm(nvcc, source, {.includes = {headers}}, Seconds(600), confinement).library).value(),
      provenance);
  ASSERT_EQ(kernels.size(), 2) << testing::PrintToString(provenance.lacks);
  EXPECT_EQ(kernels[1], (KernelUsage{"plain", kernels[1].registers, 0, 0}));
  EXPECT_GT(kernels[0].registers, kernels[1].registers);
  EXPECT_GE(kernels[0].shared_bytes, 4096 * sizeof(float));
  EXPECT_GE(kernels[0].local_bytes, 1000 * sizeof(float));

  EXPECT_TRUE(build_arm(nvcc, source, {.includes = {headers}}, Seconds(600), confinement).cached);
  EXPECT_THROW((void)nvcc.command({}, "/a,b/unit.cu"), UsageError);

  std::map<Exhibit::Kind, std::string> last;
  for (const Exhibit& exhibit : provenance.exhibits) last[exhibit.kind] = exhibit.bytes;
  EXPECT_THAT(last[Exhibit::Kind::ptx], HasSubstr(".entry hungry"));
  EXPECT_THAT(last[Exhibit::Kind::sass], HasSubstr("STL"));
  EXPECT_EQ(kernels_of(last[Exhibit::Kind::cubin], provenance), kernels) << "as Triton gives one";

  Provenance of_host_code;
  EXPECT_TRUE(kernels_of(read_file("/bin/sh").value(), of_host_code).empty());
  EXPECT_THAT(of_host_code.lacks, testing::Not(testing::Contains(HasSubstr("failed"))));
}

TEST(Listing, LocalMemoryIsTheStackAndTheRest) {
  EXPECT_THAT(parse_kernel_usage("Resource usage:\n Common:\n  GLOBAL:0\n Function _Z1fPf:\n"
                                 "  REG:255 STACK:16 SHARED:1024 LOCAL:8 CONSTANT[0]:536\n Function cut:\n"),
              ElementsAre(KernelUsage{"_Z1fPf", 255, 1024, 24}));
}

RC_GTEST_PROP(Listing, AKernelIsFoundAmongAnyOtherText,
              (const std::string& before, const std::string& after)) {
  const auto kernels = parse_kernel_usage(before + "\n Function f:\n  REG:7\n" + after);
  RC_ASSERT(std::ranges::count(kernels, KernelUsage{"f", 7}) == 1);
}

}  // namespace
}  // namespace kassay

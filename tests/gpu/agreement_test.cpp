// The CPU engine against the GPU at hand.
#include <fstream>

#include "core/system/temp_folder.h"
#include "tests/agreement/differences.h"
#include "tests/agreement/random_kernels.h"
#include "tests/engines/on_engine.h"

namespace wg::test {

using namespace app;

EngineChoice engine_under_test() { return EngineChoice::Gpu; }

namespace {

constexpr std::uint32_t kKernelsInAProgram = 50;

class BothEngines : public OnEngine {
 protected:
  void expect_the_same(const std::filesystem::path& source, std::size_t launches) {
    run_cleanly(source);
    if (recording.device()->compute_major != 9) GTEST_SKIP() << "the default profile is an sm_90";
    const Recording on_gpu = std::move(recording);
    options.engine = EngineChoice::Cpu;
    run_cleanly(source);
    EXPECT_EQ(recording.launches().size(), launches);
    EXPECT_EQ(differences(on_gpu, recording), "");
  }
};

TEST_F(BothEngines, CountLoopsWhoseRequestsChangeTheirForm) { expect_the_same(program("turns.cu"), 29); }

class RandomKernels : public BothEngines, public testing::WithParamInterface<std::uint32_t> {};

TEST_P(RandomKernels, DoTheSameOnBothEngines) {
  const TempFolder folder;
  std::ofstream(folder.path() / "random.cu") << random_program(GetParam(), kKernelsInAProgram);
  expect_the_same(folder.path() / "random.cu", kKernelsInAProgram);
}

INSTANTIATE_TEST_SUITE_P(FromSeed, RandomKernels, testing::Range(0U, 500U, kKernelsInAProgram),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace wg::test

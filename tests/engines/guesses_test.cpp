// The launches that are made up for files with no main function, and what is blamed on them.
#include "core/analysis/races/moments.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace app;

using testing::HasSubstr;
using testing::IsEmpty;

struct Expected {
  const char* kernel;
  Dim3 block;
  Dim3 grid;
  /// A part of the sentence.
  const char* guess;
};

void PrintTo(const Expected& expected, std::ostream* out) { *out << expected.kernel; }  // NOLINT(*-identifier-naming)

class CourseKernel : public OnEngine, public testing::WithParamInterface<Expected> {};

TEST_P(CourseKernel, GetsALaunchThatItWasWrittenFor) {
  options.engine_settings.kernel_pattern = GetParam().kernel;
  run_cleanly(program("course_kernels.cu"));
  ASSERT_EQ(recording.launches().size(), 1U);
  EXPECT_EQ(recording.kernel_of(launch(1)).name, GetParam().kernel);
  EXPECT_EQ(launch(1).begin.block, GetParam().block);
  EXPECT_EQ(launch(1).begin.grid, GetParam().grid);
  EXPECT_THAT(launch(1).begin.guess, testing::AllOf(HasSubstr("guessed"), HasSubstr(GetParam().guess)));
  EXPECT_TRUE(launch(1).counts.value().complete);
  for (const Finding& finding : launch(1).findings) ADD_FAILURE() << finding.message;
}

INSTANTIATE_TEST_SUITE_P(Guesses, CourseKernel,
                         testing::Values(Expected{"flattened", {256, 1, 1}, {256, 1, 1}, "rows = 256, columns = 256"},
                                         Expected{"bands", {32, 4, 1}, {8, 1, 1}, "in = 262,144 random numbers"},
                                         Expected{"oblong_tile", {64, 2, 1}, {4, 128, 1}, "block 64x2"},
                                         Expected{"transpose_rows", {32, 8, 1}, {8, 8, 1}, "out = 65,536 zeros"},
                                         Expected{"tiled_product", {16, 16, 1}, {16, 16, 1}, "n = 256"},
                                         Expected{"blur_tile", {16, 16, 1}, {22, 22, 1}, "width = 256"},
                                         Expected{"grey", {16, 16, 1}, {16, 16, 1}, "rgb = 196,608 random numbers"},
                                         Expected{"two_each", {256, 1, 1}, {128, 1, 1}, "4096 bytes of dynamic shared"},
                                         Expected{"block_a_row", {32, 1, 1}, {256, 1, 1}, "columns = 256"},
                                         Expected{"one_block", {64, 1, 1}, {1, 1, 1}, "n = 64"},
                                         Expected{"one_thread_each", {1, 1, 1}, {65536, 1, 1}, "c = 65,536 zeros"},
                                         Expected{"alone", {1, 1, 1}, {1, 1, 1}, "block 1, grid 1"},
                                         Expected{"histogram", {128, 1, 1}, {512, 1, 1}, "n = 65536, slots = 128"},
                                         Expected{"filter", {256, 1, 1}, {256, 1, 1}, "in = 65,551 random numbers"},
                                         Expected{
                                             "sparse", {256, 1, 1}, {256, 1, 1}, "row_ptr = 65,537 rising numbers"},
                                         Expected{"bodies", {256, 1, 1}, {16, 1, 1}, "n = 4096"},
                                         Expected{"built_in_rows", {16, 16, 1}, {8, 8, 1}, "grid 8x8"},
                                         Expected{"volume", {8, 8, 8}, {4, 4, 4}, "nz = 32"},
                                         Expected{"pitched", {16, 16, 1}, {16, 16, 1}, "pitch = 4096"},
                                         Expected{"divided", {256, 1, 1}, {256, 1, 1}, "width = 256"},
                                         Expected{"folded", {1024, 1, 1}, {32, 32, 1}, "width = 1024"},
                                         Expected{"asserted", {64, 1, 1}, {1024, 1, 1}, "block 64"}));

class Guesses : public OnEngine {
 protected:
  /// The first finding of that kind.
  Finding finding_of(const std::string& kernel, const std::string& kind) {
    options.engine_settings.kernel_pattern = kernel;
    run(program("doubtful_kernels.cu"));
    const auto found = std::ranges::find(launch(1).findings, kind_named(kind), &Finding::kind);
    return found != launch(1).findings.end() ? *found : Finding{.message = "none"};
  }
};

TEST_F(Guesses, WhatIsWrongWithAnyLaunchStaysAnError) {
  for (const auto& [kernel, kind] : {std::pair{"lacks_barrier", "race"},
                                     {"lacks_atomic", "race"},
                                     {"counts_plainly", "race"},
                                     {"smooths_in_place", "race"},
                                     {"past_its_tile", "out_of_bounds"},
                                     {"before_its_tile", "out_of_bounds"}}) {
    const Finding finding = finding_of(kernel, kind);
    EXPECT_EQ(finding.severity, Severity::Error) << kernel << ": " << finding.message;
  }
}

TEST_F(Guesses, WhatAnotherLaunchMayCureIsAWarningThatSaysSoAndNoFailure) {
  for (const auto& [kernel, kind] : {std::pair{"has_a_border", "out_of_bounds"},
                                     {"scatters", "race"},
                                     {"folds", "race"},
                                     {"is_for_one_block", "race"},
                                     {"takes_a_struct", "out_of_bounds"},
                                     {"expects", "assert"}}) {
    EXPECT_THAT(finding_of(kernel, kind).message, HasSubstr("The launch is a guess")) << kernel;
    EXPECT_EQ(first_error(launch(1)), nullptr) << kernel;
    EXPECT_EQ(*recording.end(), RunEnd{}) << kernel;
  }
}

TEST_F(Guesses, AKernelThatNeverEndsOnMadeUpDataIsStoppedUnaskedAndNotBlamed) {
  if (options.engine == EngineChoice::Gpu) options.engine_settings.timeout_seconds = 1;
  run(program("endless_kernels.cu"));
  ASSERT_EQ(launch(1).findings.size(), 1U);
  const Finding& finding = launch(1).findings.front();
  EXPECT_EQ(finding.kind, "timeout");
  EXPECT_EQ(finding.severity, Severity::Warning);
  EXPECT_THAT(finding.message, testing::AllOf(HasSubstr("The launch is a guess"), HasSubstr("--timeout")));
  EXPECT_EQ(*recording.end(), RunEnd{.message = "The program was ended because launch 1 did not finish in time."});
}

TEST_F(Guesses, WhatTheUserSetsIsNoGuess) {
  options.build.launch.values = {{kBlockField, "32"}, {kGridField, "1"}, {"in", "32"}, {"out", "32"}, {"n", "32"}};
  EXPECT_EQ(finding_of("has_a_border", "out_of_bounds").severity, Severity::Error);
  EXPECT_THAT(launch(1).begin.guess, IsEmpty());
}

TEST_F(Guesses, TheGridFollowsAnOddSizeButTheArraysDoNotHideAMissingCheck) {
  options.build.launch.values = {{"n", "1000"}};
  EXPECT_THAT(finding_of("lacks_barrier", "out_of_bounds").message, HasSubstr("has 1000 elements"));
  EXPECT_EQ(launch(1).begin.grid.x, 4U);
}

TEST_F(Guesses, APatternChoosesAKernelByAPartOfItsNameOrIsRefusedWithTheList) {
  EXPECT_EQ(finding_of("atom", "race").lines.at(0), 20U);
  options.engine_settings.kernel_pattern = "absent";
  run(program("doubtful_kernels.cu"));
  EXPECT_EQ(recording.end()->outcome, Outcome::CouldNotRun);
  EXPECT_THAT(recording.end()->message, HasSubstr("matches none of its kernels: lacks_barrier, lacks_atomic"));
}

}  // namespace
}  // namespace wg::test

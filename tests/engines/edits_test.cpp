// Other values of a program's constants, and files with no main function.
#include "app/session/constants/constant_trials.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace app;

using testing::ElementsAre;
using testing::HasSubstr;

class Edits : public OnEngine {
 protected:
  /// Adds the trials to the recording of a run of `source`, and returns them.
  std::vector<const Launch*> sweep(const std::filesystem::path& source, std::uint32_t number, const std::string& name,
                                   const std::vector<std::int64_t>& values) {
    run_cleanly(source);
    ConstantPlan plan{.options = options, .launch = number, .kernel = recording.kernel_of(launch(number)).name};
    plan.options.inputs = {source};
    plan.constant = find_constants(recording.files(), plan.kernel).at(0);
    EXPECT_EQ(plan.constant.name, name);
    plan.add_values({std::filesystem::canonical(source), "", read_file(source)}, values);
    std::vector<const Launch*> trials;
    const auto add = [&](const ConstantTrial& trial) {
      for (Event& event : trial.events_for(recording)) recording.apply(std::move(event));
      trials.push_back(&recording.trials().rbegin()->second);
    };
    try_constant(plan, add, {});
    return trials;
  }
};

TEST_F(Edits, TheTransposeIsTheSameWithASmallerTileAndNotWithOneThatLeavesARest) {
  const std::vector<const Launch*> trials = sweep(example("transpose.cu"), 2, "TILE", {16, 24, 64});
  ASSERT_EQ(trials.size(), 3U);
  EXPECT_EQ(trials[0]->begin.launch, kFirstConstantTrial);
  EXPECT_EQ(*trials[0]->begin.trial, (Trial{.of_launch = 2, .constant = "TILE", .file = 0, .line = 4, .value = 16}));
  EXPECT_EQ(trials[0]->begin.block, (Dim3{16, 16, 1}));
  EXPECT_EQ(trials[0]->begin.static_shared_bytes, 16U * 16 * 4);
  EXPECT_EQ(trials[0]->timing.has_value(), options.engine == EngineChoice::Gpu);
  EXPECT_EQ(trials[0]->verdict->result, Result::Same);
  EXPECT_THAT(trials[0]->verdict->message, HasSubstr("Judged by what the launch wrote"));
  // 504 of 512 rows and columns are done.
  EXPECT_EQ(trials[1]->verdict->result, Result::Differs);
  EXPECT_THAT(trials[1]->verdict->message, HasSubstr("leaves 8,128 elements unwritten"));
  EXPECT_EQ(trials[1]->verdict->arrays.at(0).examples.at(0).element(), 504);
  EXPECT_EQ(trials[2]->verdict->result, Result::Failed);
  EXPECT_THAT(trials[2]->verdict->message, HasSubstr("an error in launch 1"));
}

TEST_F(Edits, AValueThatLeavesAStaleRightAnswerDiffers) {
  const std::vector<const Launch*> trials = sweep(program("stale.cu"), 2, "threads", {128, 96});
  ASSERT_EQ(trials.size(), 2U);
  EXPECT_EQ(trials[0]->verdict->result, Result::Same);
  EXPECT_EQ(trials[1]->verdict->result, Result::Differs);
  EXPECT_THAT(trials[1]->verdict->message, HasSubstr("leaves 64 elements unwritten"));
}

TEST_F(Edits, AValueThatDropsAFewTermsOfASumIsNoRounding) {
  const std::vector<const Launch*> trials = sweep(program("lucky_shapes.cu"), 3, "threads", {128, 129});
  ASSERT_EQ(trials.size(), 2U);
  EXPECT_EQ(trials[0]->verdict->result, Result::Same) << trials[0]->verdict->message;
  EXPECT_EQ(trials[1]->verdict->result, Result::Differs);
  // 2,064 threads take 508 whole turns.
  EXPECT_THAT(trials[1]->verdict->message, HasSubstr("never reads 64 elements"));
}

TEST_F(Edits, TheShuffledTotalIsTheSameWithOtherThreadsAlthoughItsBufferChanges) {
  const std::vector<const Launch*> trials = sweep(example("reduce.cu"), 4, "threads", {128, 512, 96});
  ASSERT_EQ(trials.size(), 3U);
  EXPECT_EQ(trials[0]->begin.grid.x, 512U);
  EXPECT_EQ(trials[0]->verdict->result, Result::Same) << trials[0]->verdict->message;
  EXPECT_EQ(trials[1]->verdict->result, Result::Same) << trials[1]->verdict->message;
  EXPECT_THAT(trials[1]->verdict->message, HasSubstr("judged by the output"));
  EXPECT_GE(trials[2]->verdict->result, Result::Differs);
}

class PartialSums : public Edits {
 protected:
  /// The verdicts on a right value and on a wrong one.
  std::pair<Verdict, Verdict> verdicts(const char* length, const char* way) {
    const TempFolder folder;
    options.working_folder = folder.path();
    options.program_arguments = {length, way};
    const std::vector<const Launch*> trials = sweep(program("partial_sums.cu"), 2, "THREADS", {64, 96});
    return {*trials.at(0)->verdict, *trials.at(1)->verdict};
  }
};

TEST_F(PartialSums, AreJudgedByTheirTotalWhereverItGoes) {
  for (const auto& [way, change] : {std::pair{"stdout", "“16381” became"},
                                    {"stderr", "in stderr, nothing became “Wrong”"},
                                    {"text", "in total128.txt, “16381” became"},
                                    {"binary", "in total.bin, “4 bytes"}}) {
    const auto [right, wrong] = verdicts("0", way);
    EXPECT_EQ(right.result, Result::Same) << right.message;
    EXPECT_EQ(wrong.result, Result::Differs) << way;
    EXPECT_THAT(wrong.message, HasSubstr(change));
  }
}

TEST_F(PartialSums, AreNotVouchedForByOutputThatDoesNotDependOnThem) {
  const auto [right, wrong] = verdicts("0", "nowhere");
  EXPECT_EQ(wrong.result, Result::Differs);
  EXPECT_THAT(wrong.message, HasSubstr("no result to vouch"));
  EXPECT_EQ(right.message, wrong.message);
}

TEST_F(PartialSums, AreJudgedAlikeInAnArrayThatFitsAndInALargerOne) {
  for (const char* way : {"stdout", "any"}) {
    const auto [right, wrong] = verdicts("1024", way);
    EXPECT_EQ(right.result, Result::Same) << right.message;
    EXPECT_EQ(wrong.result, Result::Differs);
    EXPECT_EQ(verdicts("0", way), std::pair(right, wrong));
    EXPECT_THAT(wrong.message, HasSubstr(way == std::string("any") ? "never reads 64 elements of ‘in’" : "became"));
  }
}

TEST_F(Edits, ASearchThatIsJudgedByTheOutputMayStopEarly) {
  const std::vector<const Launch*> trials = sweep(program("search.cu"), 1, "THREADS", {64});
  ASSERT_EQ(trials.size(), 1U);
  EXPECT_EQ(trials[0]->verdict->result, Result::Same) << trials[0]->verdict->message;
  EXPECT_THAT(trials[0]->verdict->message, HasSubstr("judged by the output"));
}

TEST_F(Edits, EveryKernelOfAFileWithNoMainRunsWithItsDefaults) {
  const std::vector<std::tuple<std::string, std::string, Dim3>> kernels = {
      {"", "scale", {256, 1, 1}},
      {"transpose", "transpose", {32, 32, 1}},
      {"course::block_sums", "course::block_sums<float, 256>", {256, 1, 1}},
      {"row_sums", "row_sums", {256, 1, 1}}};
  for (const auto& [chosen, name, block] : kernels) {
    options.build.launch.kernel = chosen;
    run_cleanly(program("kernels_only.cu"));
    ASSERT_EQ(recording.launches().size(), 1U) << name;
    EXPECT_EQ(recording.kernel_of(launch(1)).name, name);
    EXPECT_EQ(launch(1).begin.block, block);
    EXPECT_GT(totals(1).global_store.requests, 0U);
  }
}

TEST_F(Edits, TheLaunchFormSetsTemplatesShapesAndArraysEvenBesideHostCode) {
  options.build.defines = {"WITH_HOST_CODE"};
  options.build.launch = {.kernel = "course::block_sums",
                          .values = {{"T", "int"}, {"THREADS", "64"}, {kGridField, "2"}, {"in", "128"}, {"sums", "2"}},
                          .fills = {{"in", Fill::Index}}};
  run_cleanly(program("kernels_only.cu"));
  EXPECT_THAT(launch(1).begin.arguments, ElementsAre("int[128]", "int[2]"));
  EXPECT_EQ(printed(), "sums: 2016 6112 (sum 8128)\n");
  EXPECT_GT(totals_on_line(1, {0, 22}).global_load.requests, 0U);

  options.build = {.launch = {.values = {{"n", "many"}}}};
  run(program("kernels_only.cu"));
  EXPECT_EQ(recording.end()->outcome, Outcome::CouldNotRun);
  EXPECT_THAT(recording.end()->message, HasSubstr("n must be a whole number"));
}

}  // namespace
}  // namespace wg::test

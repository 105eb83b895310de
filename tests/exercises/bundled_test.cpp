// Each bundled exercise fails as it starts, passes once solved, and fails a likely mistake for the right reason.
#include "app/exercises/exercise.h"
#include "tests/exercises/desk.h"

namespace wg {
namespace {

using testing::HasSubstr;

struct Case {
  const char* name;
  /// Each reason is the start of a goal, and a part of why it fails.
  std::pair<std::string, std::string> start_fails;
  std::vector<std::pair<std::string, std::string>> mistake;
  std::pair<std::string, std::string> mistake_fails;
};

const std::vector<Case> kCases{
    {"first-index",
     {"The right output at size 12", "No thread writes out[4]"},
     {{"blockIdx.x * blockDim.x + threadIdx.x", "blockIdx.x + threadIdx.x"}},
     {"The right output at size 12", "No thread writes out[6]"}},
    {"guard",
     {"The right output at size 10", "No thread writes sum[8]"},
     {{"i < n)", "i <= n)"}},
     {"No errors", "b[10]"}},
    {"two-dimensions",
     {"The right output at size 5 × 7", "28 of 35 values are wrong"},
     {{"in[y * columns + x]", "in[y * rows + x]"}},
     {"The right output at size 5 × 7", "out[1][0] is "}},
    {"grid-stride",
     {"The right output at size 40", "No thread writes out[16]"},
     {{"i += gridDim.x * blockDim.x", "i += 16 * 2"}},
     {"The right output at size 40", "16 of 40 values are wrong"}},
    {"stencil", {"No errors", "in[-1]"}, {{"i < n - 1 ?", "i < n ?"}}, {"No errors", "in[12]"}},
    {"coalescing",
     {"Loads take no more sectors", "it is 16,384, and must be <= 2,048"},
     {{"(columns + 31) / 32, (rows + 3) / 4", "(rows + 31) / 32, (columns + 3) / 4"}},
     {"The right output at size 64 × 256", "No thread writes"}},
    {"barrier", {"No errors", "tile["}, {{"  __syncthreads();", "  __syncwarp();"}}, {"No errors", "tile["}},
    {"tiling",
     {"Each block fetches", "must be <= 13,824"},
     {{"__syncthreads();  // The tiles", "// The tiles"}},
     {"No errors", "No __syncthreads() comes between"}},
    {"padding",
     {"No bank conflicts", "it is 16,896, and must be <= 1,024"},
     {{"[32][33]", "[32][34]"}},
     {"No bank conflicts", "it is 1,536"}},
    {"reduction",
     {"A block makes few requests", "must be <= 32"},
     {{"__syncthreads();  // The step", "// The step"}},
     {"No errors", "part["}},
    {"scan",
     {"The right output at size 8", "should be"},
     {{"__syncthreads();  // All", "// All"}},
     {"No errors", "total["}},
    {"histogram",
     {"No errors", "counts["},
     {{"atomicAdd(&own[in[i]], 1)", "atomicAdd(&counts[in[i]], 1)"}},
     {"At most 16 global atomics", "must be < 17"}},
    {"race",
     {"No errors", "heat["},
     {{"  else if (i < n)\n    next[i] = old[i];\n", ""}},
     {"The right output at size 12", "wrong"}},
};

class BundledExercise : public Desk, public testing::WithParamInterface<Case> {
 protected:
  static void expect_failure(const nlohmann::json& marks, const std::pair<std::string, std::string>& reason) {
    EXPECT_EQ(marks.at("passed"), false);
    std::string why;
    for (const nlohmann::json& goal : marks.at("goals")) {
      if (why.empty() && goal.at("goal").get<std::string>().starts_with(reason.first)) why = goal.at("why");
    }
    EXPECT_THAT(why, HasSubstr(reason.second)) << marks.dump(1);
  }
};

TEST_P(BundledExercise, FailsItsStartAndAMistakeAndPassesItsSolution) {
  const Case& one = GetParam();
  const std::vector<app::Exercise> all = app::exercises_in(data_folder() / "exercises");
  const auto exercise = std::ranges::find(all, one.name, &app::Exercise::name);
  ASSERT_NE(exercise, all.end());
  const std::string whole = read_file(exercise->file);
  const std::size_t begin = whole.find("*/\n") + 3;
  const std::string solution = whole.substr(begin, whole.find("// harness") - begin);
  put("class/1.cu", start_of(one.name));
  put("class/2.cu", whole);
  put("class/3.cu", replaced(solution, one.mistake));

  const Said said = run({"check", one.name, path("class"), "--json", "-"});
  ASSERT_EQ(said.status, 1) << said.err;
  const nlohmann::json marks = nlohmann::json::parse(said.out).at("solutions");
  expect_failure(marks.at(0), one.start_fails);
  EXPECT_EQ(marks.at(1).at("passed"), true) << marks.at(1).dump(1);
  expect_failure(marks.at(2), one.mistake_fails);
}

INSTANTIATE_TEST_SUITE_P(Each, BundledExercise, testing::ValuesIn(kCases), [](const testing::TestParamInfo<Case>& one) {
  std::string name = one.param.name;
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST_F(Desk, EveryListedExerciseHasItsCase) {
  std::istringstream lines(run({"exercises"}).out);
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line); ++count)
    EXPECT_EQ(line.substr(0, line.find(' ')), kCases.at(count).name);
  EXPECT_EQ(count, kCases.size());
}

}  // namespace
}  // namespace wg

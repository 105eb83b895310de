// The counters against what Nsight Compute measured.
#include <nlohmann/json.hpp>

#include "tests/engines/on_engine.h"
#include "tests/truth/requests.h"

namespace wg::test {
namespace {

using nlohmann::json;

json as_measured(const Totals& totals) {
  const auto sectors = [](const Tally& tally) { return json{{"requests", tally.requests}, {"sectors", tally.cost}}; };
  const Tally shared = totals.shared();
  return {{"global_load", sectors(totals.global_load)},
          {"global_store", sectors(totals.global_store)},
          {"local_load", sectors(totals.local_load)},
          {"local_store", sectors(totals.local_store)},
          {"global_atomic", {{"requests", totals.global_atomic.requests}}},
          {"shared", {{"wavefronts", shared.cost}, {"conflicts", shared.cost - shared.ideal}}}};
}

class Example : public OnEngine, public testing::WithParamInterface<const char*> {};

TEST_P(Example, AgreesWithTheHardware) {
  const std::string name = std::string(GetParam()) + ".cu";
  const json truth = json::parse(std::ifstream(truth_file("launches.json"))).at(name);
  run_cleanly(example(name));
  EXPECT_EQ(printed(), truth["stdout"].get<std::string>());
  ASSERT_EQ(recording.launches().size(), truth["launches"].size());
  if (recording.device()->compute_major != 9) GTEST_SKIP() << "the counts were measured on sm_90";
  for (std::size_t number = 1; number <= recording.launches().size(); ++number) {
    const json& measured = truth["launches"][number - 1];
    EXPECT_EQ(recording.kernel_of(launch(number)).name, measured["kernel"].get<std::string>());
    EXPECT_EQ(launch(number).begin.registers, measured["registers"].get<std::uint32_t>());
    EXPECT_EQ(as_measured(totals(number)), measured["totals"]) << "launch " << number;
    EXPECT_EQ(launch(number).counts->blocks_finished, launch(number).begin.grid.volume());
  }
}

INSTANTIATE_TEST_SUITE_P(All, Example,
                         testing::Values("coalescing", "convolve", "histogram", "matmul", "private_array", "reduce",
                                         "saxpy", "surprises", "transpose"),
                         [](const auto& test) { return test.param; });

json modern_truth() { return json::parse(std::ifstream(truth_file("modern.json"))); }

std::vector<std::string> modern_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(WG_SOURCE_DIR "/tests/engines/programs/modern")) {
    if (entry.path().extension() == ".cu") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

/// Tensor cores, asynchronous copies, barriers in memory, clusters and spills.
class Modern : public OnEngine, public testing::WithParamInterface<std::string> {};

TEST_P(Modern, AgreesWithTheHardware) {
  const std::string name = GetParam() + ".cu";
  const json truth = modern_truth().at(name);
  run(program("modern/" + name));
  if (recording.device() && recording.device()->compute_major != 9) GTEST_SKIP() << "the programs are for sm_90";
  EXPECT_EQ(recording.end()->outcome, Outcome::Exited) << recording.end()->message;
  EXPECT_EQ(printed(), truth["stdout"].get<std::string>());
  ASSERT_EQ(recording.launches().size(), truth["launches"].size());
  for (std::size_t number = 1; number <= recording.launches().size(); ++number) {
    SCOPED_TRACE(recording.kernel_of(launch(number)).name + ", launch " + std::to_string(number));
    for (const Finding& finding : launch(number).findings) ADD_FAILURE() << finding.message;
    ASSERT_TRUE(launch(number).counts);
    EXPECT_EQ(as_measured(totals(number)), truth["launches"][number - 1]["totals"]);
  }
}

INSTANTIATE_TEST_SUITE_P(All, Modern, testing::ValuesIn(modern_names()), [](const auto& test) { return test.param; });

class Counters : public OnEngine {
 protected:
  void expect_measured_costs(const char* table, std::size_t row_count) {
    const std::vector<MeasuredRequest> rows = measured_requests(table);
    ASSERT_EQ(rows.size(), row_count);
    options.stdin_file = truth_file(table);
    run_cleanly(program("requests.cu"));
    ASSERT_EQ(recording.launches().size(), rows.size());
    for (std::size_t row = 1; row <= rows.size(); ++row) {
      const auto& [request, cost] = rows[row - 1];
      const Totals all = totals(row);
      const Tally counted = request.space == Space::Shared   ? all.shared()
                            : request.kind == SiteKind::Load ? all.global_load
                                                             : all.global_store;
      EXPECT_EQ(counted.cost, cost) << "row " << row;
      EXPECT_EQ(counted, cost_of(request)) << "row " << row;
    }
  }
};

TEST_F(Counters, FollowTheRulesOfMatrixRowsAndCopies) {
  const std::vector<MeasuredCopy> rows = measured_copies();
  options.stdin_file = truth_file("copies.tsv");
  // In some rows lanes write to one place, which is a race.
  run(program("copy_requests.cu"));
  if (recording.device()->compute_major != 9) GTEST_SKIP() << "the program is for sm_90";
  ASSERT_EQ(recording.launches().size(), rows.size());
  for (std::size_t row = 1; row <= rows.size(); ++row) {
    EXPECT_EQ(totals(row).shared(), rows[row - 1].shared_cost()) << "row " << row;
    EXPECT_EQ(totals(row).global_load, load_cost(rows[row - 1].copy)) << "row " << row;
  }
}

TEST_F(Counters, GiveTheMeasuredCostOfEveryRequest) { expect_measured_costs("requests.tsv", 1413); }

TEST_F(Counters, GiveTheMeasuredCostOfSharedAtomics) { expect_measured_costs("shared_atomics.tsv", 140); }

TEST_F(Counters, CountAGenericAccessInEachSpaceThatItReaches) {
  run_cleanly(program("calls.cu"));
  EXPECT_EQ(printed(), "1 100 1000 225\n13 13 13 13\n8 72 136 200\n30 22 14 6\n");
  const Totals read = totals_on_line(1, {0, 7});
  EXPECT_EQ(read.global_load, (Tally{1, 8, 1, 1}));
  EXPECT_EQ(read.shared_load, (Tally{1, 8, 1, 1}));
  EXPECT_EQ(read.local_load, (Tally{1, 8, 8, 1}));
  EXPECT_EQ(read.constant_load, (Tally{1, 8, 8, 1}));
  EXPECT_EQ(totals(1).global_store, (Tally{1, 32, 4, 4})) << "the lanes have rejoined";
  EXPECT_EQ(totals(2).global_load.requests, 10) << "through recursion";
  EXPECT_EQ(totals_on_line(4, {0, 30}).global_load, (Tally{1, 32, 32, 4})) << "through a virtual call";
  EXPECT_EQ(totals(5).shared(), (Tally{2, 64, 2, 2})) << "through a function pointer";
}

TEST_F(Counters, CountBranchesBarriersAndShuffles) {
  run_cleanly(example("reduce.cu"));
  constexpr std::uint64_t kWarps = 256 * 8;
  EXPECT_EQ(totals(1).barrier.requests, kWarps * 9);
  // `t % (2 * d) == 0` splits all 8 warps of a block for d = 1 to 16, then 4, 2 and 1; `t < d` only warp 0, five times.
  EXPECT_EQ(totals_on_line(1, {0, 10}).branch.cost, 256 * (5 * 8 + 4 + 2 + 1));
  EXPECT_EQ(totals_on_line(3, {0, 35}).branch.cost, 256 * 5);
  EXPECT_EQ(totals(4).shuffle.requests, kWarps * 5);
}

TEST_F(Counters, WorkInDebugCode) {
  options.build.debug = true;
  run_cleanly(example("histogram.cu"));
  EXPECT_EQ(printed(), "global 4140837cbfbbfb7c\nprivate 4140837cbfbbfb7c\n");
  EXPECT_EQ(totals_on_line(1, {0, 6}).global_atomic.requests, 8192) << "on the line that calls atomicAdd";
  EXPECT_EQ(totals_on_line(2, {0, 14}).shared_atomic.requests, 8192);
}

TEST_F(Counters, FollowCallsIntoOtherFiles) {
  options.inputs = {program("linked_part.cu")};
  run_cleanly(program("linked_main.cu"));
  EXPECT_EQ(printed(), "3 32\n");
  EXPECT_EQ(totals(1).global_load, (Tally{1, 32, 32, 4}));
  EXPECT_EQ(totals(1).global_atomic.requests, 1);
}

}  // namespace
}  // namespace wg::test

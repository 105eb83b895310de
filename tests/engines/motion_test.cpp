// What the analyses of data in motion make of real runs, against values worked out here.
#include <bit>
#include <deque>
#include <numeric>

#include "core/analysis/motion/race_orders.h"
#include "core/analysis/motion/registers.h"
#include "core/analysis/motion/staging.h"
#include "core/analysis/motion/value_tree.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::UnorderedElementsAre;

class DataInMotion : public OnEngine {
 protected:
  void run_motion() {
    options.engine_settings.keep_arrays = true;
    options.engine_settings.steps = UnaskedSteps::Always;
    run(WG_SOURCE_DIR "/tests/ui/programs/motion.cu");
    ASSERT_EQ(recording.end()->outcome, Outcome::Exited) << recording.end()->message;
  }

  /// The kernel's first.
  [[nodiscard]] const Launch& launch_of(const std::string& kernel) const {
    const auto found = std::ranges::find_if(
        recording.launches(), [&](const Launch& each) { return recording.kernel_of(each).name == kernel; });
    return launch(found - recording.launches().begin() + 1);
  }

  const BlockFlow& flow_of(const std::string& kernel, std::uint64_t block = 0, bool from_twin = true) {
    return flows_.emplace_back(steps_.emplace_back(recording, launch_of(kernel), std::vector{block}, from_twin), block);
  }

  ValueTree tree_of(const std::string& kernel) { return ValueTree::of(flow_of(kernel)).value(); }

  [[nodiscard]] RaceOrders race_of(const std::string& kernel) const {
    const Launch& raced = launch_of(kernel);
    const auto found = std::ranges::find(raced.findings, FindingKind::Race, &Finding::kind);
    return RaceOrders::of(recording, raced, raced.findings.at(found - raced.findings.begin()));
  }

  static const ArrayUse& use_of(const BlockFlow& flow, const Staging& staging, const std::string& name) {
    const std::span<const Array> arrays = flow.steps().arrays();
    return staging.arrays.at(std::ranges::find(arrays, name, &Array::name) - arrays.begin());
  }

  /// What the columns hold after a row.
  static std::vector<double> values_in(const ValueTree& tree, std::size_t row) {
    std::vector<double> values;
    for (std::uint32_t column = 0; column < tree.columns; ++column) {
      if (const TreeNode* node = tree.held_at(static_cast<std::uint32_t>(row), column))
        values.push_back(node->type.number(node->bits.value()));
    }
    return values;
  }

  /// Every value that is made of others must be their sum, or its arrows are wrong.
  static void expect_sums(const ValueTree& tree) {
    for (const TreeNode& node : tree.nodes) {
      if (node.inputs.empty() || node.is_spare) continue;
      double sum = 0;
      for (const std::uint32_t input : node.inputs) sum += node.type.number(tree.nodes[input].bits.value());
      EXPECT_EQ(node.type.number(node.bits.value()), sum) << "row " << node.row << ", column " << node.column;
    }
  }

  static std::vector<double> filled(int count, int step, int range) {
    std::vector<double> values(count);
    for (int i = 0; i < count; ++i) values[i] = i * step % range;
    return values;
  }

 private:
  std::deque<LaunchSteps> steps_;
  std::deque<BlockFlow> flows_;
};

TEST_F(DataInMotion, TilesKnowWhereTheirValuesCameFromAndWhoUsesThem) {
  run_motion();
  for (const bool from_twin : {true, false}) {
    SCOPED_TRACE(from_twin ? "twin" : "trace");
    const BlockFlow& flow = flow_of("product", 1, from_twin);
    const Staging staging = Staging::of(flow);
    EXPECT_THAT(staging.staged, FieldsAre(64, 256, 4, 4));
    EXPECT_TRUE(staging.fetches_once);
    for (const Touch& touch : flow.touches()) {
      if (!touch.writes() || !flow.is_shared(touch)) continue;
      ASSERT_NE(origin_of(flow, touch), nullptr);
      const Slot& origin = flow.slot_of(*origin_of(flow, touch));
      const bool is_left = flow.array(flow.slot_of(touch).array).name == "as";
      const std::int64_t turn = touch.barriers / 2 * 4;
      EXPECT_EQ(flow.array(origin.array).name, is_left ? "a" : "b");
      EXPECT_TRUE(origin.spot == flow.slot_of(touch).spot + (is_left ? Spot{turn, 0, 0} : Spot{4, turn, 0}));
    }
    EXPECT_FALSE(ValueTree::of(flow));
  }
  const Accumulator sum = Accumulator::of(flow_of("product", 1), 6).value();
  float expected = 0;
  for (int k = 0; k < 8; ++k) expected += static_cast<float>(filled(64, 3, 5)[8 + k] * filled(64, 2, 7)[k * 8 + 6]);
  EXPECT_EQ(sum.changes.back().bits, std::bit_cast<std::uint32_t>(expected));
  EXPECT_TRUE(sum.sums_products);

  const BlockFlow& stencil = flow_of("smooth", 1);
  const Staging smoothing = Staging::of(stencil);
  EXPECT_THAT(smoothing.staged, FieldsAre(12, 40, 1, 5));
  for (std::int64_t x = 0; x < 12; ++x)
    EXPECT_EQ(use_of(stencil, smoothing, "tile").is_halo({x, 0, 0}), x < 2 || x > 9);
  EXPECT_EQ(Staging::of(flow_of("smooth", 0)).staged.values, 10) << "two are zeros from beyond the edge";

  EXPECT_EQ(Staging::of(flow_of("turned", 1)).turn, TileTurn::RowsToColumns);
  EXPECT_EQ(smoothing.turn, TileTurn::None);
  EXPECT_EQ(Staging::of(flow_of("dot")).staged.values, 8) << "one is a product that happens to be 0";
  EXPECT_EQ(Staging::of(flow_of("gaps")).unwritten_reads.size(), 1);
  EXPECT_EQ(Staging::of(flow_of("tally")).shared_updates, 16);
  EXPECT_EQ(Staging::of(flow_of("tally")).global_updates, 4);
}

TEST_F(DataInMotion, ReductionsScansAndSortsAreTrees) {
  run_motion();
  for (const auto& [kernel, values, steps, total] : {std::tuple{"halves", 8, 3, 32},
                                                     {"in_place", 16, 4, 60},
                                                     {"shuffled", 64, 6, 63},
                                                     {"warp_sum", 32, 5, 31},
                                                     {"largest", 8, 3, 8}}) {
    SCOPED_TRACE(kernel);
    const ValueTree tree = tree_of(kernel);
    EXPECT_THAT((std::tuple{tree.kind, tree.values, tree.steps, tree.results}),
                FieldsAre(TreeKind::Reduction, values, steps, 1));
    EXPECT_EQ(values_in(tree, tree.rows.size() - 1).at(0), total);
    if (kernel != std::string("largest")) expect_sums(tree);
  }
  for (const TreeRow& row : tree_of("warp_sum").rows) EXPECT_EQ(row.threads.size(), 32);

  const std::vector<double> input = filled(8, 5, 9);
  std::vector<double> sums(input.size());
  for (const std::string kernel : {"scan", "two_buffers", "sweeps"}) {
    SCOPED_TRACE(kernel);
    const ValueTree tree = tree_of(kernel);
    kernel == "sweeps" ? std::exclusive_scan(input.begin(), input.end(), sums.begin(), 0.0)
                       : std::inclusive_scan(input.begin(), input.end(), sums.begin());
    EXPECT_EQ(tree.kind, TreeKind::Scan);
    EXPECT_EQ(tree.steps, kernel == "sweeps" ? 6 : 3);
    EXPECT_EQ(values_in(tree, 0), input);
    EXPECT_EQ(values_in(tree, tree.rows.size() - 1), sums);
    expect_sums(tree);
  }
  const ValueTree sort = tree_of("bitonic");
  EXPECT_EQ(sort.kind, TreeKind::Sort);
  EXPECT_THAT(values_in(sort, sort.rows.size() - 1), ElementsAre(0, 1, 2, 3, 5, 6, 7, 8));
  for (const char* kernel : {"smooth", "turned", "tally"}) EXPECT_FALSE(ValueTree::of(flow_of(kernel))) << kernel;
}

TEST_F(DataInMotion, ARaceHasTwoOrdersAndNoTreeThatItDidNotFollow) {
  run_motion();
  const auto results = [](const RaceOrders& race) {
    return std::vector{race.orders[0].result.bits.value(), race.orders[1].result.bits.value()};
  };
  const RaceOrders lost = race_of("lost");
  EXPECT_EQ(lost.kind, RaceKind::LostUpdate);
  EXPECT_THAT(results(lost), ElementsAre(2, 1));
  EXPECT_TRUE(lost.orders[1].is_recorded);
  EXPECT_EQ(lost.at_end, 1);
  EXPECT_EQ(race_of("last_word").kind, RaceKind::WriteWrite);
  EXPECT_THAT(results(race_of("last_word")), UnorderedElementsAre(10, 11));
  EXPECT_EQ(race_of("too_early").kind, RaceKind::ReadWrite);
  EXPECT_THAT(results(race_of("too_early")), ElementsAre(8, 3));

  const BlockFlow& raced = flow_of("no_barrier");
  if (const std::optional<ValueTree> tree = ValueTree::of(raced)) expect_sums(*tree);
  EXPECT_NE(ValueTree::of(raced).has_value(), Staging::of(raced).raced_read.has_value());
}

}  // namespace
}  // namespace wg::test

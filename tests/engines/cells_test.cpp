// Whole arrays around each launch, against values that are worked out here.
#include <cstring>

#include "core/analysis/arrays/geometry.h"
#include "core/analysis/arrays/kept_cells.h"
#include "tests/engines/values_fixture.h"

namespace wg::test {
namespace {

using namespace cell_state;

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

int int_in(std::span<const std::uint8_t> bytes, std::size_t index = 0) {
  int value = 0;
  std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
  return value;
}

ThreadId thread_at(int x, int y, const LaunchBegin& launch) {
  const Dim3 block = launch.block;
  return {launch.grid.index_of({x / block.x, y / block.y, 0}),
          static_cast<std::uint32_t>(block.index_of({x % block.x, y % block.y, 0}))};
}

class KeptArrays : public WithValues {
 protected:
  /// Throws if it was not kept.
  static CellFacts cell(const Launch& launch, const std::string& name, std::uint64_t element) {
    const std::size_t array = array_named(launch, name);
    return facts_at(launch, array, element * launch.arrays.at(array).element_bytes).value();
  }

  /// Of `paint`.
  static void expect_painted(const Launch& launch, const KeptCells& cells) {
    for (std::uint64_t index = 0; index < cells.window.count(); index += 7) {
      const auto element = static_cast<int>(cells.window.byte_of(index) / sizeof(int));
      const CellFacts facts = facts_of(cells, index, launch.begin);
      ASSERT_EQ(int_in(facts.after), element % 1024 * 3 + element / 1024) << element;
      ASSERT_EQ(facts.writer, thread_at(element % 1024, element / 1024, launch.begin)) << element;
      ASSERT_EQ(facts.state, kWritten) << element;
    }
  }
};

TEST_F(KeptArrays, FollowSwappedBuffersAndSendEachLayerOnce) {
  constexpr int kSide = 72;
  run_values("swap");
  std::vector<int> in(kSide * kSide);
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<int>(i % 97);
  std::vector<int> out = in;
  const auto is_inner = [](int x, int y) { return x > 0 && y > 0 && x < kSide - 1 && y < kSide - 1; };
  ASSERT_THAT(recording.launches(), SizeIs(20));
  for (const Launch& each : recording.launches()) {
    EXPECT_THAT(each.arrays.at(1).extents, ElementsAre(kSide, kSide)) << each.begin.launch;
    for (int i = 0; i < kSide * kSide; ++i) {
      const int x = i % kSide;
      const int y = i / kSide;
      const CellFacts read = cell(each, "in", i);
      const CellFacts written = cell(each, "out", i);
      ASSERT_EQ(int_in(written.before), out[i]);
      if (is_inner(x, y)) out[i] = (in[i - 1] + in[i + 1] + in[i - kSide] + in[i + kSide]) % 1000;
      ASSERT_EQ(int_in(written.after), out[i]);
      ASSERT_EQ(written.writer, is_inner(x, y) ? std::optional(thread_at(x, y, each.begin)) : std::nullopt);
      ASSERT_EQ(written.state, kSetBefore | (is_inner(x, y) ? kWritten : 0));
      ASSERT_EQ(int_in(read.after), in[i]);
      ASSERT_EQ(read.reads, is_inner(x - 1, y) + is_inner(x + 1, y) + is_inner(x, y - 1) + is_inner(x, y + 1));
    }
    std::swap(in, out);
  }
  EXPECT_THAT(launch(20).traces, IsEmpty());
  std::size_t last_bytes = 0;
  for (const Event& event : told) {
    const auto* cells = std::get_if<Cells>(&event);
    if (cells == nullptr || cells->launch != 20) continue;
    for (const auto* layer : {&cells->before, &cells->after, &cells->states, &cells->writers, &cells->reads})
      last_bytes += *layer ? (*layer)->bytes.size() : 0;
  }
  EXPECT_EQ(last_bytes, in.size() * sizeof(int));
}

TEST_F(KeptArrays, TellHowEachCellWasUsed) {
  run_values("states");
  const Launch& mingle = launch(1);
  const auto behind_pointer = std::ranges::find_if(mingle.arrays.begin() + 4, mingle.arrays.end(),
                                                   [](const Array& array) { return array.bytes == 256; });
  ASSERT_NE(behind_pointer, mingle.arrays.end());
  for (std::uint32_t i = 0; i < 64; ++i) {
    const CellFacts twice = cell(mingle, "twice", i);
    EXPECT_EQ(twice.state, kWritten | (i % 3 == 0 ? kWrittenAgain : 0)) << i;
    EXPECT_EQ(int_in(twice.after), i % 3 == 0 ? 2 : 1);
    const CellFacts half = facts_at(mingle, array_named(mingle, "pairs"), i * sizeof(int)).value();
    EXPECT_EQ(int_in(half.after, half.after.size() == 8 ? i % 2 : 0), i);
    EXPECT_EQ(half.state, kWritten | (half.after.size() == 8 ? kManyWriters : 0));
    const CellFacts far = facts_at(mingle, behind_pointer - mingle.arrays.begin(), (63 - i) * sizeof(int)).value();
    EXPECT_EQ(int_in(far.after), i);
    EXPECT_EQ(far.writer, (ThreadId{i / 32, i % 32}));
  }
  const CellFacts one = cell(mingle, "one", 0);
  EXPECT_EQ(one.state, kWritten | kWrittenAgain | kManyWriters);
  EXPECT_EQ(one.writer, (ThreadId{0, 9}));
  const CellFacts total = cell(mingle, "total", 6);
  EXPECT_EQ(total.state, kSetBefore | kWritten | kManyWriters | kAtomic);
  EXPECT_EQ(std::pair(int_in(total.before), int_in(total.after)), std::pair(0, 8 * 5));
  EXPECT_EQ(total.reads, 8);
  const CellFacts weight = cell(mingle, "weights", 3);
  EXPECT_EQ(int_in(weight.before), 7);
  EXPECT_EQ(weight.state, kSetBefore);
  EXPECT_EQ(weight.reads, 16);

  for (int i = 0; i < 6400; ++i) {
    int sum = 0;
    for (int k = 0; k < 80; ++k) sum += (i / 80 * 80 + k) % 97 * ((k * 80 + i % 80) % 97);
    ASSERT_EQ(int_in(cell(launch(2), "c", i).after), sum);
    ASSERT_EQ(cell(launch(2), "a", i).reads, 80);
    ASSERT_EQ(cell(launch(2), "b", i).reads, 80);
  }

  EXPECT_THAT(launch(3).findings, SizeIs(1));
  EXPECT_EQ(int_in(cell(launch(3), "out", 9).after), 10);
  EXPECT_EQ(cell(launch(3), "out", 9).writer, (ThreadId{0, 9}));
}

TEST_F(KeptArrays, KnowWhatNoLaunchHasWrittenAndWhereTheHostHas) {
  run_values("border");
  for (const Launch& each : recording.launches()) EXPECT_THAT(each.traces, SizeIs(64));
  EXPECT_EQ(cell(launch(1), "out", 9).state, kWritten);
  EXPECT_EQ(cell(launch(2), "out", 9).state, kSetBefore | kWritten);
  EXPECT_EQ(cell(launch(2), "out", 0).state, 0);
  EXPECT_EQ(cell(launch(2), "out", 16).state, 0);
  EXPECT_EQ(cell(launch(3), "out", 0).state, kSetBefore);
  EXPECT_EQ(cell(launch(3), "out", 63).state, 0);

  const std::uint64_t in = launch(1).arrays.at(0).base;
  const std::uint64_t out = launch(1).arrays.at(1).base;
  using Place = std::array<std::uint64_t, 4>;
  std::vector<Place> places;
  for (const HostCall& call : recording.host_calls_after(3))
    places.push_back({call.base, call.offset, call.span, call.source_base});
  EXPECT_THAT(places, ElementsAre(Place{in, 8, 12, out}, Place{in, 32, 72, 0}, Place{out, 40, 4, 0}));
}

TEST_F(KeptArrays, SampleALargeArrayAndGiveDetailOnRequest) {
  constexpr CellWindow kDetail{.first_byte = (700 * 1024 + 1000) * 4,
                               .column_step = 4,
                               .row_step = 4096,
                               .columns = 24,
                               .rows = 68,
                               .cell_bytes = 4};
  CellWindow too_low = kDetail;
  ++too_low.rows;
  run_values("large",
             {AskCells{.launch = 1, .window = kDetail}, AskCells{.launch = 1, .window = too_low},
              AskCells{.launch = 1, .array = 9, .window = kDetail}, AskCells{.launch = 2, .window = kDetail},
              AskCells{.launch = 1},
              TryShape{.launch = 1, .trial = kFirstTrial, .grid = {32, 96, 1}, .block = {32, 8, 1}, .detailed = true},
              TryShape{.launch = 1, .trial = kFirstTrial + 1, .grid = {128, 96, 1}, .block = {8, 8, 1}},
              AskCells{.launch = kFirstTrial + 1, .window = kDetail}});
  ASSERT_THAT(launch(1).cells, SizeIs(2));
  const KeptCells& overview = launch(1).cells[0];
  EXPECT_EQ(overview.window, Geometry::of(launch(1).arrays[0]).window({}, {1024, 768, 1}, {3, 3, 1}));
  EXPECT_EQ(launch(1).cells[1].window, kDetail);
  for (const KeptCells& cells : launch(1).cells) expect_painted(launch(1), cells);

  for (const auto& [number, trial] : recording.trials()) {
    ASSERT_THAT(trial.cells, SizeIs(1));
    const CellWindow coarse = Geometry::of(launch(1).arrays[0]).window({}, {1024, 768, 1}, {13, 13, 1});
    EXPECT_EQ(trial.cells[0].window, number == kFirstTrial ? coarse : kDetail);
    expect_painted(trial, trial.cells[0]);
  }
  EXPECT_THAT(recording.trials(), SizeIs(2));
}

TEST_F(KeptArrays, AreServedInARunForOneLaunch) {
  options.engine_settings.keep_arrays = false;
  options.engine_settings.only_launch = 2;
  run_values("border",
             {AskCells{.launch = 2, .array = 1, .window = {.column_step = 4, .columns = 64, .cell_bytes = 4}}});
  EXPECT_EQ(int_in(cell(launch(2), "out", 10).before), 9 + 11 + 2 + 18);
  EXPECT_EQ(cell(launch(2), "out", 10).writer, (ThreadId{10, 0}));
  EXPECT_THAT(launch(2).cells, SizeIs(1));
  EXPECT_THAT(launch(2).traces, IsEmpty());
}

}  // namespace
}  // namespace wg::test

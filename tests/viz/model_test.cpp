#include <gmock/gmock.h>

#include <random>
#include <set>

#include "tests/viz/sample_transpose.h"
#include "viz/model/cell_layout.h"
#include "viz/model/gpu/footprint_cells.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/panels/text_lines.h"
#include "viz/model/playback/stops.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using namespace viz;

using testing::ElementsAre;
using testing::Field;

TEST(CellLayout, EveryShapeStaysInsideItsAreaAndPicksWhatItDraws) {
  const Rect area{10, 20, 450, 300};
  for (const Dim3 shape : {Dim3{1, 1, 1}, Dim3{7, 1, 1}, Dim3{8000, 1, 1}, Dim3{2147483647, 1, 1}, Dim3{16, 16, 1},
                           Dim3{1, 60000, 1}, Dim3{4097, 3001, 1}, Dim3{9000, 2, 1}, Dim3{8, 8, 8}, Dim3{500, 400, 13},
                           Dim3{3, 3, 5000}, Dim3{2147483647, 65535, 65535}}) {
    SCOPED_TRACE(testing::Message() << shape.x << " " << shape.y << " " << shape.z);
    const CellLayout layout(shape, area, {.min_pitch = 3, .slice_label = 20});
    EXPECT_LE(layout.cell_count(), area.w * area.h / 8);
    EXPECT_GE(layout.cell_count() * static_cast<double>(layout.members_per_cell()),
              static_cast<double>(shape.volume()));
    for (const std::uint64_t member : {std::uint64_t{0}, shape.volume() / 3, shape.volume() - 1}) {
      const std::uint32_t cell = layout.cell_of(member);
      ASSERT_LT(cell, layout.cell_count());
      const Rect rect = layout.cell_rect(cell);
      EXPECT_EQ(rect.clipped_to(area), rect);
      const std::optional<std::uint64_t> picked = layout.member_at(rect.center());
      ASSERT_TRUE(picked);
      EXPECT_EQ(layout.cell_of(*picked), cell);
    }
  }
}

TEST(CellLayout, KeepsTheRowsOfAMatrixAndWrapsALine) {
  const CellLayout matrix({16, 8, 1}, {0, 0, 400, 300}, {});
  EXPECT_EQ(matrix.cell_rect(matrix.cell_of(16)).x, 0);
  EXPECT_EQ(matrix.cell_rect(matrix.cell_of(15)).y, 0);
  EXPECT_FALSE(matrix.wrapped());
  EXPECT_TRUE(CellLayout({256, 1, 1}, {0, 0, 400, 300}, {}).wrapped());
}

TEST(FootprintCells, EachElementOfASmallArrayLightsItsOwnCell) {
  for (std::uint64_t count = 1; count <= kFootprintParts; ++count) {
    const Array array = sample::floats("a", Space::Global, 0, count);
    const FootprintCells cells(sample::kernel(), array);
    ASSERT_EQ(cells.count(), count);
    for (std::uint64_t element = 0; element < count; ++element) {
      const std::uint64_t part = 4 * element / footprint_part_bytes(array.bytes);
      EXPECT_EQ(cells.of(std::uint64_t{1} << part), std::uint64_t{1} << element) << element << " of " << count;
    }
  }
  EXPECT_EQ(FootprintCells(sample::kernel(), sample::floats("a", Space::Global, 0, 4096)).count(), kFootprintParts);
}

TEST(FootprintCells, VectorLoadsOfAWholeSmallArrayLightAllOfIt) {
  Kernel kernel;
  kernel.sites = {sample::site(SiteKind::Load, Space::Global, 1, 16)};
  for (std::uint64_t vectors = 1; vectors <= kFootprintParts; ++vectors) {
    const Array array = sample::floats("a", Space::Global, 0, 4 * vectors);
    std::uint64_t parts = 0;
    for (std::uint64_t offset = 0; offset < array.bytes; offset += 16)
      parts |= std::uint64_t{1} << (offset / footprint_part_bytes(array.bytes));
    const FootprintCells cells(kernel, array);
    EXPECT_EQ(std::countr_one(cells.of(parts)), cells.count()) << vectors;
  }
}

TEST(ScheduleIndex, AgreesWithAPassOverEveryBlock) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  Launch launch;
  Schedule& schedule = launch.schedule.emplace();
  for (int block = 0; block < 500; ++block) {
    schedule.sm.push_back(random() % 5);
    schedule.start_ns.push_back(random() % 10000);
    schedule.end_ns.push_back(schedule.start_ns.back() + random() % 300);
  }
  const ScheduleIndex index(launch, 5);
  for (int ns = 0; ns < 10400; ns += 97) {
    std::uint64_t finished = 0;
    std::vector<std::uint32_t> running;
    for (std::uint32_t block = 0; block < 500; ++block) {
      finished += index.end_ns(block) <= ns ? 1 : 0;
      if (index.start_ns(block) <= ns && ns < index.end_ns(block)) running.push_back(block);
    }
    const ScheduleState moment = index.at(ns);
    std::vector<std::uint32_t> found;
    found.reserve(moment.residents.size());
    for (const Resident& resident : moment.residents) found.push_back(resident.block);
    std::ranges::sort(found);
    EXPECT_EQ(found, running);
    EXPECT_EQ(moment.finished, finished);
  }
}

TEST(WaveStop, IsTheStartOfAWavesLastBlockInAnyOrderOfBlocks) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  Schedule schedule;
  for (int block = 0; block < 103; ++block) schedule.start_ns.push_back(random() % 60);
  std::vector<std::uint64_t> sorted = schedule.start_ns;
  std::ranges::sort(sorted);
  std::set<double> stops{static_cast<double>(sorted.back())};
  for (std::size_t last = 9; last < sorted.size(); last += 10) stops.insert(static_cast<double>(sorted[last]));
  for (int halves = -2; halves < 124; ++halves) {
    const double ns = halves / 2.0;
    const auto after = stops.upper_bound(ns);
    const auto from = stops.lower_bound(ns);
    EXPECT_EQ(wave_stop(schedule, 10, ns, 1), after == stops.end() ? std::nullopt : std::optional(*after));
    EXPECT_EQ(wave_stop(schedule, 10, ns, -1), from == stops.begin() ? std::nullopt : std::optional(*std::prev(from)));
  }
}

TEST(TextLines, HighlightsAcrossLinesAndExpandsTabs) {
  const std::vector<CodeLine> lines = highlight("\tfloat x = 1.5f; /* a\nb */ \"//\" threadIdx");
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[0].text, "    float x = 1.5f; /* a");
  EXPECT_EQ(lines[0].syntax[4], Syntax::Type);
  EXPECT_EQ(lines[0].syntax[17], Syntax::Number);
  EXPECT_EQ(lines[1].syntax[0], Syntax::Comment);
  EXPECT_EQ(lines[1].syntax[6], Syntax::String);
  EXPECT_EQ(lines[1].syntax.back(), Syntax::Cuda);
}

TEST(TextLines, BreaksOutsideSubscriptsAndFindsTheEndOfAFunction) {
  EXPECT_EQ(row_bytes("ééééé", 2), 4);
  EXPECT_EQ(row_bytes("tile[y][x] = in[y * n + x];", 24), 13);
  EXPECT_EQ(row_bytes("int x = a + b, y = c + d;", 20), 15);
  EXPECT_EQ(row_bytes("  for (k = 0; k < f(n); ++k) add(sum, a[k]);", 40), 29);
  EXPECT_EQ(row_bytes("  for (k = 0; k < f(n); ++k) add(sum, a[k]);", 26), 24);
  EXPECT_EQ(closing_line(highlight("void f() {\n  if (a) { g('}'); }\n}\nint x;"), 0), 2);
}

TEST(TextLines, OutputWrapsAndSurvivesChunksThatEndAnywhere) {
  std::vector<Output> output(1);
  OutputRows rows;
  for (const char byte : std::string("\x1b[31mabcdé!\n\n1%\r99%\r\n")) {
    output[0].bytes += byte;
    rows.update(output, 5);
  }
  const auto row = [](const char* text) { return Field(&OutputRows::Row::text, text); };
  EXPECT_THAT(rows.rows(), ElementsAre(row("abcdé"), row("!"), row(""), row("99%")));
}

class NavigatorTest : public testing::Test {
 protected:
  NavigatorTest() {
    navigator_.apply(action::Show{View::Gpu});
    feed(sample::preamble());
    feed(first_.events());
  }
  void feed(std::vector<Event> events) {
    sample::apply_all(recording_, std::move(events));
    navigator_.sync();
  }

  sample::Transpose first_;
  Recording recording_;
  Navigator navigator_{recording_, true, built_in_views()};
};

TEST_F(NavigatorTest, StartsPlayingOnATracedBlock) {
  EXPECT_EQ(navigator_.selection().block, 7);
  EXPECT_TRUE(navigator_.animating());
  EXPECT_EQ(navigator_.duration(), 2 * sample::kBlockNs);
  navigator_.advance(1);
  EXPECT_GT(navigator_.time(), 0);
  EXPECT_EQ(navigator_.moment().residents.size(), 8);
  EXPECT_EQ(navigator_.schedule()->reached_by(0, navigator_.time()).loads, 0xFF);
  EXPECT_TRUE(navigator_.control().take_requests().commands.empty());
}

TEST_F(NavigatorTest, StepPlaysOneEventAndThenRests) {
  navigator_.apply(action::Show{View::Block});
  for (const std::size_t expected : {1, 2, 3, 4, 4}) {
    navigator_.apply(action::Step{});
    for (int frame = 0; frame < 100; ++frame) navigator_.advance(0.1);
    EXPECT_EQ(navigator_.event()->id.index, expected);
    EXPECT_FALSE(navigator_.animating());
  }
  navigator_.apply(action::StepBack{});
  navigator_.apply(action::SelectThread{31, 99});
  EXPECT_EQ(navigator_.event()->id, (EventId{31, sample::kSharedLoad}));
  EXPECT_EQ(navigator_.selection().lane, 31);
}

TEST_F(NavigatorTest, ResumesOnceAndFollowsTheNewLaunch) {
  navigator_.apply(action::NextLaunch{});
  navigator_.apply(action::NextLaunch{});
  const std::vector<Command> commands = navigator_.control().take_requests().commands;
  ASSERT_EQ(commands.size(), 1);
  EXPECT_TRUE(std::get<Resume>(commands[0]).stop_again);
  feed({first_.event<LaunchEnd>()});
  feed(sample::Transpose{.launch = 2}.events());
  EXPECT_EQ(navigator_.selection().launch, 2);

  navigator_.apply(action::SelectLaunch{1});
  feed(sample::Transpose{.launch = 3}.events());
  EXPECT_EQ(navigator_.selection().launch, 1);
}

TEST_F(NavigatorTest, AsksForATraceOnlyWhileStoppedAtThatLaunch) {
  navigator_.apply(action::SelectBlock{2});
  navigator_.sync();
  const std::vector<Command> commands = navigator_.control().take_requests().commands;
  ASSERT_EQ(commands.size(), 1);
  EXPECT_EQ(std::get<TraceBlock>(commands[0]).block, 2);
  EXPECT_EQ(navigator_.trace_wait(), TraceWait::Engine);
  feed({first_.trace(2), first_.event<LaunchEnd>()});
  EXPECT_NE(navigator_.block(), nullptr);

  navigator_.apply(action::SelectBlock{15});
  EXPECT_TRUE(navigator_.control().take_requests().commands.empty());
  EXPECT_EQ(navigator_.nearest_traced_block(), 7);
}

TEST_F(NavigatorTest, StopsWaitingForATraceThatTheEngineCouldNotMake) {
  navigator_.apply(action::SelectBlock{2});
  navigator_.sync();
  ASSERT_EQ(navigator_.trace_wait(), TraceWait::Engine);
  feed({first_.event<Stopped>()});
  EXPECT_EQ(navigator_.trace_wait(), TraceWait::None);
}

TEST_F(NavigatorTest, KnowsTheBlocksShareAndItsCostliestRequest) {
  navigator_.apply(action::Pose{View::Block});
  EXPECT_EQ(navigator_.event()->wavefronts.size(), 32);
  const std::vector<ArrayShare>& shares = navigator_.block()->shares();
  ASSERT_EQ(shares.size(), 2);
  EXPECT_EQ(shares[0].sectors.size(), 128);
  EXPECT_EQ(shares[0].run_length, 4);
  EXPECT_THAT(navigator_.block()->order().barrier_releases(), ElementsAre(231));
}

}  // namespace
}  // namespace wg

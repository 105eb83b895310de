// Trying shapes, sweeps, the occupancy calculation and comparisons, with made-up trials.
#include <gmock/gmock.h>

#include "core/explain/comparison.h"
#include "core/trace/retell.h"
#include "tests/viz/sample_trials.h"
#include "viz/model/compare/reference.h"
#include "viz/model/sizing/sweep_points.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using namespace viz;

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Bench {
  explicit Bench(bool live = true, std::uint32_t registers = 16) : navigator(recording, live, built_in_views()) {
    navigator.apply(action::Show{View::Gpu});
    feed(sample::stopped_run({400, 1, 1}, {256, 1, 1}, registers));
  }

  void feed(std::vector<Event> events) {
    sample::apply_all(recording, std::move(events));
    navigator.sync();
  }
  void resize(std::uint32_t threads) { navigator.apply(action::Resize{.block = Dim3{threads, 1, 1}}); }
  std::vector<TryShape> asked() {
    std::vector<TryShape> shapes;
    for (const Command& command : navigator.control().take_requests().commands)
      shapes.push_back(std::get<TryShape>(command));
    return shapes;
  }
  void add_trial(std::uint32_t threads, double time_us, Result result = Result::Same, Trial trial = {.of_launch = 1}) {
    const ShapeChoice shape = choice_following(own().begin, {threads, 1, 1});
    const auto number = static_cast<std::uint32_t>(kFirstTrial + recording.trials().size());
    feed(sample::answer({.trial = number, .grid = shape.grid, .block = shape.block, .detailed = true}, time_us, result,
                        std::move(trial)));
  }
  [[nodiscard]] const Launch& own() const { return recording.launches().front(); }
  [[nodiscard]] const Sizing& sizing() const { return navigator.sizing(); }
  [[nodiscard]] std::string summary() const { return shape_points(recording, sizing(), true).summary(); }

  Recording recording;
  Navigator navigator;
};

TEST(Occupancy, IsWhatAnH200Held) {
  for (const auto& [threads, blocks] : {std::pair{32U, 32U}, {96, 21}, {128, 16}, {384, 5}, {768, 2}, {1024, 2}})
    EXPECT_EQ(occupancy_on(sample::hopper(), {threads, 16}).blocks_per_sm, blocks) << threads;
  for (const auto& [bytes, blocks] : {std::pair{32768U, 6U}, {49152, 4}, {200000, 1}}) {
    const Occupancy occupancy = occupancy_on(sample::hopper(), {128, 16, bytes});
    EXPECT_EQ(occupancy.blocks_per_sm, blocks) << bytes;
    EXPECT_EQ(limiter_text(occupancy), "shared memory");
  }
  const Waves waves = waves_of(sample::hopper(), occupancy_on(sample::hopper(), {1024, 16}), 4096);
  EXPECT_THAT((std::array{waves.blocks_each, waves.count, waves.last_blocks}), ElementsAre(264, 16, 136));
  EXPECT_EQ(occupancy_on(Device{}, {128, 16}).blocks_per_sm, 0);
}

TEST(Sizing, OneTrialIsOnItsWayAndTheNewestShapeWins) {
  Bench bench;
  for (const std::uint32_t threads : {128, 64, 96}) bench.resize(threads);
  EXPECT_EQ(bench.sizing().shape().grid.x, 1067);
  EXPECT_EQ(bench.sizing().preview().begin.occupancy->blocks_per_sm, 21);
  const std::vector<TryShape> first = bench.asked();
  ASSERT_EQ(first.size(), 1);
  EXPECT_EQ(first[0].block.x, 128);

  bench.feed(sample::answer(first[0], 50));
  EXPECT_EQ(bench.sizing().result(), nullptr);
  const std::vector<TryShape> second = bench.asked();
  ASSERT_EQ(second.size(), 1);
  EXPECT_EQ(second[0].block.x, 96);
  bench.feed(sample::answer(second[0], 60));
  EXPECT_EQ(bench.navigator.launch()->begin.block.x, 96);

  bench.resize(128);
  EXPECT_EQ(bench.navigator.selection().trial, first[0].trial);
  bench.navigator.apply(action::SelectTrial{});
  EXPECT_EQ(bench.navigator.launch(), &bench.own());
  EXPECT_THAT(bench.asked(), IsEmpty());
}

TEST(Sizing, AnEngineThatIgnoresATrialIsNotAskedAgain) {
  Bench bench;
  bench.resize(128);
  EXPECT_EQ(bench.asked().size(), 1);
  bench.feed({Stopped{.launch = 1}});
  EXPECT_THAT(bench.asked(), IsEmpty());
  EXPECT_FALSE(bench.navigator.control().can_try(bench.own()));
}

TEST(Sizing, AGridSetByHandStaysAndALaunchThatIsOverGoesToAnotherRun) {
  Bench bench;
  bench.feed({LaunchEnd{.launch = 1}});
  bench.navigator.apply(action::Resize{.grid = Dim3{10, 1, 1}});
  const Requests requests = bench.navigator.control().take_requests();
  EXPECT_THAT(requests.commands, IsEmpty());
  ASSERT_TRUE(requests.rerun_trial);
  EXPECT_EQ(requests.rerun_trial->grid.x, 10);
  bench.navigator.apply(action::StepSize{SizeAxis::X, 1});
  EXPECT_EQ(bench.sizing().shape(), (ShapeChoice{{10, 1, 1}, {288, 1, 1}}));
  bench.navigator.apply(action::Resize{.grid_follows = true});
  EXPECT_EQ(bench.sizing().shape().grid.x, 356);
}

TEST(Sizing, AnImpossibleShapeNamesItsLimitsAndIsNotSent) {
  Bench bench(true, 128);
  const auto broken = [&](const action::Resize& change) {
    bench.navigator.apply(action::SelectTrial{});
    bench.navigator.apply(change);
    std::string text;
    for (const BrokenLimit& limit : bench.sizing().preview().broken)
      text += limit.what + " " + std::to_string(limit.asked) + "/" + std::to_string(limit.allowed) + ";";
    return text;
  };
  EXPECT_EQ(broken({.block = Dim3{64, 64, 1}}), "Threads in a block 4096/1024;");
  EXPECT_EQ(broken({.block = Dim3{1024, 1, 1}}), "Registers of one SM 131072/65536;");
  EXPECT_EQ(broken({.block = Dim3{1, 1, 65}}), "Threads along z 65/64;");
  EXPECT_EQ(broken({.shared_bytes = 50000}), "Dynamic shared memory 50000/49152;");
  EXPECT_EQ(broken({.grid = Dim3{1, 65536, 1}, .shared_bytes = 240000}),
            "Shared memory of one SM 241024/233472;Blocks along y 65536/65535;");
  EXPECT_THAT(bench.asked(), IsEmpty());
}

TEST(Sizing, ARecordingSnapsToItsTrials) {
  Bench bench(false);
  bench.add_trial(64, 10);
  bench.add_trial(512, 10);
  bench.resize(80);
  EXPECT_EQ(bench.navigator.launch()->begin.block.x, 64);
  for (const auto& [direction, threads] : {std::pair{-1, 64U}, {1, 256}, {1, 512}, {1, 512}}) {
    bench.navigator.apply(action::StepSize{SizeAxis::X, direction});
    EXPECT_EQ(bench.sizing().shape().block.x, threads);
  }
  bench.resize(2048);
  EXPECT_EQ(bench.sizing().preview().broken.size(), 1);
  EXPECT_THAT(bench.asked(), IsEmpty());
}

TEST(Sweep, TriesEachShapeOnceAndOpensAPointInDetail) {
  Bench bench;
  bench.navigator.apply(action::ToggleSweep{});
  for (std::uint32_t threads = 32; threads <= 1024; threads += 32) {
    std::vector<TryShape> asked = bench.asked();
    ASSERT_EQ(asked.size(), 1);
    EXPECT_EQ(asked[0].block.x, threads);
    // Its estimate needs the details. The answer here has none, as when there is no room for them.
    EXPECT_TRUE(std::exchange(asked[0].detailed, false));
    bench.feed(sample::answer(asked[0], threads == 384 ? 40 : 80));
  }
  EXPECT_FALSE(bench.sizing().sweeping());
  EXPECT_EQ(bench.summary(), "32 same. Fastest correct: 384 threads, 40.0 µs.");
  bench.navigator.apply(action::SelectTrial{kFirstTrial + 2});
  const std::vector<TryShape> asked = bench.asked();
  ASSERT_EQ(asked.size(), 1);
  EXPECT_TRUE(asked[0].detailed);
  bench.feed(sample::answer(asked[0], 80));
  EXPECT_NE(bench.navigator.schedule(), nullptr);
}

TEST(Sweep, AWrongTrialNeverWinsAndNoiseHasNoWinner) {
  Bench bench(false);
  bench.add_trial(32, 1, Result::Differs);
  bench.add_trial(64, 2, Result::Failed);
  bench.add_trial(96, 50, Result::Reordered);
  EXPECT_EQ(bench.summary(), "1 same, 1 differs, 1 failed. Fastest correct so far: 96 threads, 50.0 µs.");
  bench.add_trial(128, 50.5);
  EXPECT_THAT(bench.summary(), HasSubstr("No winner: 2 are within the noise"));

  bench.add_trial(16, 30, Result::Same, {.of_launch = 1, .constant = "TILE", .value = 16});
  bench.add_trial(8, 90, Result::Same, {.of_launch = 1, .constant = "TILE", .value = 8});
  const std::vector<SweepPoints> constants = constant_points(bench.recording, bench.own());
  ASSERT_EQ(constants.size(), 1);
  EXPECT_EQ(constants[0].points[0].value, 8);
  EXPECT_THAT(constants[0].summary(), HasSubstr("Fastest correct: TILE = 16"));
  EXPECT_THAT(bench.summary(), HasSubstr("2 same,"));

  Recording retold;
  sample::apply_all(retold, events_of(bench.recording));
  EXPECT_EQ(retold.end()->outcome, Outcome::Cancelled);
  EXPECT_EQ(shape_points(retold, Sizing(retold, retold.launches().front(), false), true).summary(), bench.summary());
  EXPECT_EQ(retold.launches().front().schedule, bench.own().schedule);
}

TEST(Sweep, CallsNoneFastestWhereInputsDifferInSizeOrNothingIsWritten) {
  Bench bench(false);
  const auto add = [&](std::uint32_t threads, Trial trial, const std::function<void(Arrays&, Counts&)>& change) {
    const ShapeChoice shape = choice_following(bench.own().begin, {threads, 1, 1});
    const auto number = static_cast<std::uint32_t>(kFirstTrial + bench.recording.trials().size());
    std::vector<Event> events = sample::answer({.trial = number, .grid = shape.grid, .block = shape.block}, threads,
                                               Result::Same, std::move(trial));
    change(std::get<Arrays>(events[1]), std::get<Counts>(events[2]));
    bench.feed(std::move(events));
  };
  for (const std::uint32_t value : {32, 64}) {
    add(value, {.of_launch = 1, .constant = "n", .value = value},
        [&](Arrays& all, Counts&) { all.arrays[1].bytes = value; });
    add(value, {.of_launch = 1, .constant = "threads", .value = value},
        [&](Arrays& all, Counts&) { all.arrays[0].bytes = value; });
    add(value, {.of_launch = 1}, [](Arrays&, Counts& counts) {
      counts.sites.pop_back();
      counts.traffic[0].store_sectors = 0;
    });
  }
  const std::vector<SweepPoints> constants = constant_points(bench.recording, bench.own());
  EXPECT_THAT(constants.at(0).summary(), HasSubstr("The input's size changes with it"));
  EXPECT_THAT(fastest_correct(constants.at(0).trials()), IsEmpty());
  EXPECT_THAT(constants.at(1).summary(), HasSubstr("Fastest correct: threads = 32"));
  EXPECT_EQ(bench.summary(), "2 ran. It writes no global memory, so none is called fastest.");
  const Launch& silent = bench.recording.trials().rbegin()->second;
  EXPECT_THAT(fastest_correct(std::array{&silent}), IsEmpty());
  EXPECT_EQ(verdict_headline(silent).tone, Tone::Neutral);
}

TEST(Sweep, KeepsWhatWasSetByHandAndWaitsWhileTrialsAreHeld) {
  Bench bench;
  bench.navigator.control().hold_trials(true);
  bench.navigator.apply(action::Resize{.grid = Dim3{10, 1, 1}, .shared_bytes = 1024});
  bench.navigator.apply(action::ToggleSweep{});
  EXPECT_THAT(bench.asked(), IsEmpty());
  bench.navigator.control().hold_trials(false);
  bench.navigator.sync();
  for (std::vector<TryShape> asked = bench.asked(); !asked.empty(); asked = bench.asked()) {
    EXPECT_EQ(asked[0].grid.x, 10);
    EXPECT_EQ(asked[0].dynamic_shared_bytes, 1024);
    bench.feed(sample::answer(asked[0], 80));
  }
  bench.navigator.apply(action::SelectTrial{kFirstTrial + 3});
  EXPECT_THAT(bench.summary(), HasSubstr("32 same"));
}

TEST(Sizing, ATrialGetsItsValuesOnceAnotherViewMayShowThem) {
  Bench bench;
  bench.navigator.apply(action::Show{View::Sizing});
  bench.navigator.apply(action::Resize{.block = Dim3{64, 1, 1}});
  const TryShape first = bench.asked().at(0);
  EXPECT_TRUE(first.detailed && first.skips_values);
  bench.feed(sample::answer(first, 80));
  EXPECT_TRUE(bench.asked().empty());

  bench.navigator.apply(action::Show{View::Compare});
  const TryShape second = bench.asked().at(0);
  EXPECT_EQ(second.block, first.block);
  EXPECT_FALSE(second.skips_values);
  bench.feed(sample::answer(second, 80));
  EXPECT_EQ(bench.navigator.launch()->begin.launch, second.trial);
  EXPECT_TRUE(bench.asked().empty());
}

TEST(Sweep, ARowForEachBlockIsOneDimensional) {
  const std::vector<Dim3> blocks = sweep_blocks(sample::Transpose{.grid = {4, 100, 1}, .block = {256, 1, 1}}.begin());
  EXPECT_EQ(blocks.size(), 32);
  EXPECT_EQ(blocks.back(), (Dim3{1024, 1, 1}));
}

TEST(Sizing, TrialsStopBringingSchedulesBeforeTheyFillTheMemory) {
  Bench bench;
  for (std::uint32_t trial = 0; trial < 4; ++trial) {
    bench.navigator.apply(action::Resize{.grid = Dim3{(2U << 20) + trial, 1, 1}});
    TryShape asked = bench.asked().at(0);
    EXPECT_EQ(std::exchange(asked.detailed, false), trial < 3);
    std::vector<Event> events = sample::answer(asked, 80);
    const std::vector<std::uint64_t> times(trial < 3 ? asked.grid.x : 0);
    if (!times.empty()) {
      events.insert(events.begin() + 1, Schedule{.launch = asked.trial,
                                                 .sm = std::vector<std::uint16_t>(times.size()),
                                                 .start_ns = times,
                                                 .end_ns = times});
      bench.navigator.apply(action::SelectTrial{});
    }
    bench.feed(std::move(events));
  }
  EXPECT_THAT(bench.asked(), IsEmpty());
}

TEST(Compare, AnEditGetsNoCreditUnlessItIsRightAndSaysWhereThatIsUnknown) {
  const Bench before;
  Bench after;
  after.feed({Timing{.launch = 1, .median_us = 50, .min_us = 49, .max_us = 51, .samples = 9}});
  const auto words = [&](const Verdict* edit) {
    std::string text;
    for (const Headline& sentence :
         compare_in_words({before.recording, before.own()}, {after.recording, after.own(), edit}))
      text += sentence.text + " ";
    return text;
  };
  EXPECT_THAT(words(nullptr),
              HasSubstr("The new code is 2.00× as fast as the old code, but their outputs were not compared."));
  Verdict verdict{.result = Result::Same};
  EXPECT_THAT(words(&verdict), HasSubstr("The new code is 2.00× as fast as the old code."));
  verdict.result = Result::Differs;
  EXPECT_THAT(words(&verdict), AllOf(HasSubstr("The new code is wrong"), Not(HasSubstr("as fast"))));
  after.feed({Finding{.launch = 1, .severity = Severity::Error, .message = "It overruns."}});
  EXPECT_THAT(words(nullptr), AllOf(HasSubstr("no gain. It overruns."), Not(HasSubstr("as fast"))));
}

TEST(Compare, WordsGiveNoCreditToAWrongTrial) {
  Bench bench;
  bench.add_trial(1024, 25);
  bench.add_trial(48, 1, Result::Differs);
  const auto words = [&](std::uint32_t trial) {
    std::string text;
    for (const Headline& sentence :
         compare_in_words({bench.recording, bench.own()}, {bench.recording, bench.recording.trials().at(trial)}))
      text += sentence.text + " ";
    return text;
  };
  EXPECT_THAT(
      words(kFirstTrial),
      AllOf(
          HasSubstr("Shape 1,024 is 4.00× as fast as shape 256."), HasSubstr("Both give the program's own output"),
          HasSubstr("Global loads: shape 256 needs 4× the sectors of shape 1,024, in 12,800 requests against 3,200.")));
  EXPECT_THAT(words(kFirstTrial + 1),
              AllOf(HasSubstr("Shape 48 is wrong"), HasSubstr("leaves 16 lanes"), Not(HasSubstr("as fast"))));
  EXPECT_EQ(
      compare_figures({bench.recording, bench.own()}, {bench.recording, bench.recording.trials().at(kFirstTrial + 1)})
          .front()
          .b.text,
      "wrong output");
}

TEST(Compare, TheRunBeforeAnEditSharesOneCursorThatCoversBoth) {
  Bench bench;
  Reference reference;
  bench.navigator.apply(action::Show{View::Compare});
  reference.follow(bench.navigator);
  EXPECT_EQ(reference.navigator(), nullptr);

  Recording earlier;
  sample::apply_all(earlier, sample::stopped_run({800, 1, 1}, {128, 1, 1}));
  reference.set_earlier(&earlier);
  reference.follow(bench.navigator);
  EXPECT_EQ(bench.navigator.duration(), 100 * sample::kBlockNs);
  bench.navigator.apply(action::Seek{75.5 * sample::kBlockNs});
  reference.follow(bench.navigator);
  EXPECT_EQ(bench.navigator.moment().finished, 400);
  EXPECT_EQ(reference.navigator()->moment().finished, 600);

  reference.keep({&earlier, 1});
  reference.set_earlier(nullptr);
  reference.follow(bench.navigator);
  EXPECT_EQ(reference.navigator(), nullptr);
}

}  // namespace
}  // namespace wg

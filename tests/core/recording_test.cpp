#include "core/trace/recording.h"

#include <gmock/gmock.h>

#include "core/analysis/costs/totals.h"
#include "core/trace/codec.h"
#include "core/trace/lanes.h"

namespace wg::test {
namespace {

/// One launch of two one-warp blocks, on a GPU of two SMs. The kernel has a generic load on line 3 and a branch on 4.
Recording one_launch() {
  Kernel kernel;
  kernel.sites = {{.kind = SiteKind::Load, .space = Space::Generic, .file = 0, .line = 3, .bytes = 4},
                  {.kind = SiteKind::Branch, .file = 0, .line = 4}};
  Sources sources;
  sources.files.resize(1);
  LaunchBegin begin;
  begin.launch = 1;
  begin.grid = {2, 1, 1};
  begin.block = {32, 1, 1};
  Recording recording;
  for (const Event& event : {Event(sources), Event(Device{.sm_count = 2}), Event(kernel), Event(begin)})
    recording.apply(event);
  return recording;
}

Counts counts_of(std::vector<SiteCount> sites) {
  Counts counts;
  counts.launch = 1;
  counts.sites = std::move(sites);
  return counts;
}

BlockTrace trace_of(TraceEvent event, std::uint64_t block = 0) {
  BlockTrace trace;
  trace.launch = 1;
  trace.block = block;
  trace.warps = {{.events = {event}, .addresses = {64}, .values = {7}}};
  return trace;
}

TEST(Recording, RefusesEventsThatPointAtNothing) {
  Recording recording = one_launch();
  const std::uint64_t revision = recording.revision();
  const std::vector<Event> bad = {
      Timing{.launch = 2},
      Finding{.launch = 1, .file = 1},
      counts_of({{.site = 2}}),
      counts_of({{.site = 0, .space = Space::Generic}}),
      Schedule{.launch = 1, .sm = {2}, .start_ns = {0}, .end_ns = {1}},
      Schedule{.launch = 1, .sm = {0}, .start_ns = {2}, .end_ns = {1}},
      Schedule{.launch = 1, .sm = {0, 1}, .start_ns = {0}, .end_ns = {1}},
      trace_of({0, 0, 0b1, 0, 0, 0, 1, Space::Global}, 2),
      trace_of({0, 0, 0b11, 0, 0, 0, 0, Space::Global}),
      trace_of({0, 0, 0b1, 0, 0, 0, 2, Space::Global}),
      trace_of({0, 5, 0b1, 0, 0, 0, 1, Space::Global}),
  };
  for (std::size_t i = 0; i < bad.size(); ++i) EXPECT_THROW(recording.apply(bad[i]), MalformedData) << "event " << i;
  EXPECT_EQ(recording.revision(), revision);
  recording.apply(trace_of({0, 0, 0b1, 0, 0, 0, 1, Space::Global}));
  EXPECT_EQ(recording.launches()[0].traces.size(), 1);
}

TEST(Recording, RefusesATraceOfABlockWhoseCountOfWarpsOverflows) {
  Recording recording = one_launch();
  LaunchBegin begin = recording.launches()[0].begin;
  begin.launch = 2;
  begin.block = {32, 641, 6'700'417};  // 2^32 + 1 warps.
  recording.apply(begin);
  BlockTrace trace = trace_of({0, 0, 0b1, 0, 0, 0, 1, Space::Global});
  trace.launch = 2;
  EXPECT_THROW(recording.apply(trace), MalformedData);
}

TEST(Recording, TakesMoreSourcesDuringARunButNoChangeToThoseInUse) {
  Recording recording = one_launch();
  Sources sources{.files = recording.files()};
  sources.files.push_back({.name = "late.cu", .text = "__global__ void late() {}\n"});
  recording.apply(sources);
  Kernel kernel;
  kernel.id = 7;
  kernel.file = 1;
  recording.apply(kernel);
  EXPECT_EQ(recording.files().at(1).name, "late.cu");

  sources.files.front().text = "other";
  EXPECT_THROW(recording.apply(sources), MalformedData);
  EXPECT_THROW(recording.apply(Sources{.files = {recording.files().front()}}), MalformedData);
}

TEST(Recording, HoldsSeveralAddressesForEachLane) {
  Recording recording = one_launch();
  Kernel kernel;
  kernel.id = 7;
  kernel.sites = {{.kind = SiteKind::Store, .bytes = 4, .addresses_per_lane = 2}};
  recording.apply(kernel);
  LaunchBegin begin = recording.launches()[0].begin;
  begin.launch = 2;
  begin.kernel = 7;
  recording.apply(begin);
  const TraceEvent event(0, 0, 0b101, 0, 0, 0, 0, Space::Shared);
  BlockTrace trace{.launch = 2, .warps = {{.events = {event}, .addresses = {0, 8, 4096}}}};
  EXPECT_THROW(recording.apply(trace), MalformedData);

  trace.warps[0].addresses.push_back(4104);
  recording.apply(decode_event(encode(trace)));
  const WarpTrace& warp = recording.launches()[1].traces.at(0).warps[0];
  EXPECT_EQ(addresses_of(warp, event), (LaneAddresses{0, 0, 8}));
  EXPECT_EQ(addresses_of(warp, event, 1), (LaneAddresses{4096, 0, 4104}));
}

TEST(Codec, KeepsAKindOfFindingThatItDoesNotKnow) {
  const auto again = [](const FindingKind& kind) {
    return std::get<Finding>(decode_event(encode(Finding{.kind = kind}))).kind;
  };
  EXPECT_EQ(again(kind_named("out_of_bounds")), FindingKind::OutOfBounds);
  EXPECT_EQ(again(kind_named("yet_to_come")).name(), "yet_to_come");
  EXPECT_NE(again(kind_named("yet_to_come")), FindingKind::OutOfBounds);
}

TEST(Recording, KnowsWhereTheProgramIsStopped) {
  Recording recording = one_launch();
  recording.apply(Stopped{.launch = 1});
  EXPECT_EQ(recording.stopped_at(), 1);
  recording.apply(LaunchEnd{.launch = 1});
  EXPECT_EQ(recording.stopped_at(), std::nullopt);
}

TEST(Totals, SplitAGenericSiteBySpaceAndLine) {
  const Recording recording = one_launch();
  const Kernel& kernel = recording.kernel_of(recording.launches()[0]);
  const Counts counts = counts_of({{.site = 0, .space = Space::Global, .tally = {1, 8, 2, 1}},
                                   {.site = 0, .space = Space::Shared, .tally = {3, 24, 6, 3}},
                                   {.site = 1, .tally = {4, 128, 1, 0}}});
  EXPECT_EQ(totals_of(kernel, counts).global_load, (Tally{1, 8, 2, 1}));
  const auto lines = totals_by_line(kernel, counts);
  EXPECT_EQ(lines.at({0, 3}).shared(), (Tally{3, 24, 6, 3}));
  EXPECT_EQ(lines.at({0, 3}).branch, Tally{});
  EXPECT_EQ(lines.at({0, 4}).branch.cost, 1);
}

template <std::size_t... kIndex>
std::vector<Event> one_of_each(std::index_sequence<kIndex...> /*kinds*/) {
  return {Event(std::in_place_index<kIndex>)...};
}

TEST(Codec, KeepsEveryKindOfEventAndRefusesOtherBytes) {
  std::vector<Event> events = one_of_each(std::make_index_sequence<std::variant_size_v<Event>>());
  ASSERT_EQ(events.size(), static_cast<std::size_t>(wire::EventBody::MAX));
  events.emplace_back(trace_of({9, 0, 0b1, 0, 0, 0, 1, Space::Global}));
  events.emplace_back(counts_of({{.site = 1, .tally = {4, 128, 1, 0}}}));
  for (const Event& event : events) EXPECT_TRUE(decode_event(encode(event)) == event) << "kind " << event.index();

  const Command command = Configure{.kernel_pattern = "a", .trace_blocks = {{1, 2, 3}}};
  EXPECT_TRUE(decode_command(encode(command)) == command);
  EXPECT_THROW(static_cast<void>(decode_event(std::vector<std::uint8_t>(16, 0xff))), MalformedData);
}

}  // namespace
}  // namespace wg::test

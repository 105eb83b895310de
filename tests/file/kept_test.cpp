// One recording of each format version lies in tests/kept, beside a summary of what it holds. They never change.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cstring>
#include <numeric>

#include "core/file/recording_reader.h"
#include "core/format/wgr.h"
#include "core/system/files.h"
#include "core/trace/recording.h"

namespace wg {
namespace {

template <class Numbers>
std::uint64_t sum_of(const Numbers& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0});
}

std::string sides(Dim3 shape) { return fmt::format("{}x{}x{}", shape.x, shape.y, shape.z); }

std::string summary_of(const BlockTrace& trace) {
  std::uint64_t events = 0;
  std::uint64_t clocks = 0;
  std::uint64_t masks = 0;
  std::uint64_t addresses = 0;
  std::uint64_t values = 0;
  for (const WarpTrace& warp : trace.warps) {
    for (const TraceEvent& event : warp.events) {
      clocks += event.clock();
      masks += event.mask();
    }
    events += warp.events.size();
    addresses += sum_of(warp.addresses);
    values += sum_of(warp.values);
  }
  return fmt::format("  trace of block {}: {} events, clocks sum to {}, masks to {}, addresses to {}, values to {}\n",
                     trace.block, events, clocks, masks, addresses, values);
}

std::string summary_of(const Kernel& kernel, const Launch& launch) {
  const LaunchBegin& begin = launch.begin;
  std::string text = fmt::format("{} {}: {}, grid {}, block {}, {} registers, {} blocks an SM\n",
                                 begin.trial ? "trial" : "launch", begin.launch, kernel.name, sides(begin.grid),
                                 sides(begin.block), begin.registers, begin.occupancy->blocks_per_sm);
  text += fmt::format("  code: {} sites, {} lines of PTX, {} of SASS\n", kernel.sites.size(),
                      kernel.ptx ? kernel.ptx->origins.size() : 0, kernel.sass ? kernel.sass->origins.size() : 0);
  for (const Array& array : launch.arrays) {
    text += fmt::format("  array {}: {} bytes\n", array.name, array.bytes);
    if (!array.extents.empty()) text += fmt::format("    shape: {}\n", fmt::join(array.extents, "x"));
    for (const auto& field : array.fields)
      text += fmt::format("    field{}: {} at {}\n", field.name, field.type, field.offset);
  }
  for (const SiteCount& count : launch.counts.value().sites) {
    const Site& site = kernel.sites[count.site];
    text += fmt::format("  {} on line {}: {} requests, {} lanes, cost {}, ideal {}\n", site.opcode, site.line,
                        count.tally.requests, count.tally.lanes, count.tally.cost, count.tally.ideal);
  }
  for (const Footprint& array : launch.footprints.value().arrays)
    text += fmt::format("  footprint: loads sum to {}, stores to {}\n", sum_of(array.loads), sum_of(array.stores));
  if (const auto& schedule = launch.schedule) {
    text += fmt::format("  schedule: {} blocks, SMs sum to {}, starts to {}, ends to {}\n", schedule->sm.size(),
                        sum_of(schedule->sm), sum_of(schedule->start_ns), sum_of(schedule->end_ns));
  }
  for (const auto& [block, trace] : launch.traces) text += summary_of(trace);
  for (const KeptCells& cells : launch.cells) {
    const auto sum = [](const KeptLayer& layer) { return layer.bytes ? sum_of(*layer.bytes) : 0; };
    text += fmt::format(
        "  {} cells of array {}: bytes sum to {} before, {} after, states to {}, writers to {}, reads to {}\n",
        cells.window.count(), cells.array, sum(cells.before), sum(cells.after), sum(cells.states), sum(cells.writers),
        sum(cells.reads));
  }
  for (const auto& [block, trace] : launch.steps.blocks) text += "  twin's" + summary_of(trace).substr(1);
  if (launch.timing) text += fmt::format("  time: {:.3f} us\n", launch.timing->median_us);
  for (const Finding& finding : launch.findings)
    text += fmt::format("  {} with {} moments: {}\n", finding.kind, finding.moments.size(), finding.message);
  for (const Notice& notice : launch.notices) text += fmt::format("  notice: {}\n", notice.text);
  if (launch.verdict)
    text += fmt::format("  {}: {}\n", wire::EnumNameResult(launch.verdict->result), launch.verdict->message);
  return text;
}

std::string summary_of(const Recording& run) {
  const Device& device = run.device().value();
  std::string text = fmt::format("{} on {} with {} SMs\n", run.info().program, device.name, device.sm_count);
  for (const SourceFile& file : run.files()) text += fmt::format("source {}: {} bytes\n", file.name, file.text.size());
  std::size_t printed = 0;
  for (const Output& output : run.output()) printed += output.bytes.size();
  text += fmt::format("output: {} bytes\n", printed);
  const auto add_host_calls = [&](std::uint32_t launch) {
    for (const HostCall& call : run.host_calls_after(launch)) text += fmt::format("host call: {} bytes\n", call.bytes);
  };
  add_host_calls(0);
  for (const Launch& launch : run.launches()) {
    text += summary_of(run.kernel_of(launch), launch);
    if (const Twin* twin = run.twin_of(launch)) {
      for (const Variable& variable : twin->variables)
        text += fmt::format("  variable {}: {}\n", variable.name, variable.type);
    }
    add_host_calls(launch.begin.launch);
  }
  for (const HostCall& call : run.other_calls())
    text += fmt::format("call {}: {} on line {}, stream {}, after {}\n", call.number, call.function, call.line,
                        call.stream, call.after);
  for (const auto& [call, values] : run.call_values())
    text += fmt::format("values of call {} sum to {}\n", call, sum_of(values.bytes));
  for (const auto& [call, time] : run.call_times())
    text += fmt::format("call {} works for {} ns\n", call, time.end_ns() - time.start_ns());
  for (const Finding& finding : run.findings())
    text += fmt::format("{} of calls {}: {}\n", finding.kind, finding.calls, finding.message);
  for (const auto& [number, trial] : run.trials()) text += summary_of(run.kernel_of(trial), trial);
  return text;
}

TEST(KeptRecordings, EachFormatVersionHasOneThatOpensWhole) {
  for (std::uint32_t version = 1; version <= wgr::kVersion; ++version) {
    const std::string stem = fmt::format("{}/tests/kept/recording-{}", WG_SOURCE_DIR, version);
    SCOPED_TRACE(stem);
    ASSERT_TRUE(std::filesystem::exists(stem + ".wgr")) << "See Versions in docs/internals/recording-format.md.";
    wgr::FileHeader header;
    const std::string bytes = read_file(stem + ".wgr");
    ASSERT_GT(bytes.size(), sizeof header);
    std::memcpy(&header, bytes.data(), sizeof header);
    EXPECT_EQ(header.version, version);

    Recording recording;
    read_recording(stem + ".wgr", [&recording](Event event) { recording.apply(std::move(event)); });
    EXPECT_EQ(recording.end(), RunEnd{.outcome = Outcome::Exited});
    EXPECT_EQ(summary_of(recording), read_file(stem + ".txt"));
  }
}

}  // namespace
}  // namespace wg

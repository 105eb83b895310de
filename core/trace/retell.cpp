#include "core/trace/retell.h"

#include <ranges>
#include <set>

namespace wg {
namespace {

/// The hashes of the layers that have been told.
using ToldLayers = std::set<std::uint64_t>;

Cells cells_event(const KeptCells& cells, std::uint32_t launch, ToldLayers& told) {
  const auto layer = [&](const KeptLayer& kept) -> std::unique_ptr<Layer> {
    if (!kept.bytes) return nullptr;
    const bool is_new = told.insert(kept.hash).second;
    return std::make_unique<Layer>(Layer{.hash = kept.hash, .bytes = is_new ? *kept.bytes : decltype(Layer::bytes)()});
  };
  Cells event;
  event.launch = launch;
  event.array = cells.array;
  event.window = cells.window;
  event.before = layer(cells.before);
  event.after = layer(cells.after);
  event.states = layer(cells.states);
  event.writers = layer(cells.writers);
  event.reads = layer(cells.reads);
  return event;
}

Steps steps_event(const KeptSteps& steps, std::uint32_t launch) {
  Steps event{.launch = launch, .arrays = steps.arrays, .remark = steps.remark};
  for (const auto& [block, trace] : steps.blocks) event.blocks.push_back(trace);
  return event;
}

std::vector<Event> launch_events(const Launch& launch, ToldLayers& told) {
  const std::uint32_t number = launch.begin.launch;
  std::vector<Event> events;
  const auto add = [&](const auto& event) {
    if (event) events.emplace_back(*event);
  };
  events.emplace_back(launch.begin);
  events.emplace_back(Arrays{.launch = number, .arrays = launch.arrays});
  if (launch.input_checksum) events.emplace_back(Inputs{.launch = number, .checksum = *launch.input_checksum});
  add(launch.counts);
  add(launch.footprints);
  add(launch.schedule);
  for (const auto& [block, trace] : launch.traces) events.emplace_back(trace);
  for (const KeptCells& cells : launch.cells) events.emplace_back(cells_event(cells, number, told));
  if (!launch.steps.blocks.empty() || !launch.steps.remark.empty())
    events.emplace_back(steps_event(launch.steps, number));
  add(launch.timing);
  for (const Finding& finding : launch.findings) events.emplace_back(finding);
  for (const Notice& notice : launch.notices) events.emplace_back(notice);
  add(launch.verdict);
  events.emplace_back(LaunchEnd{.launch = number});
  return events;
}

}  // namespace

Cells event_of(const KeptCells& cells, std::uint32_t launch) {
  ToldLayers told;
  return cells_event(cells, launch, told);
}

std::vector<Event> events_of(const Launch& launch) {
  ToldLayers told;
  return launch_events(launch, told);
}

std::vector<Event> events_of(const Recording& recording) {
  std::vector<Event> events;
  const auto add_all = [&](const auto& some) {
    for (const auto& event : some) events.emplace_back(event);
  };
  std::set<std::uint32_t> kernels;
  ToldLayers told;
  const auto add_launch = [&](const Launch& launch) {
    if (kernels.insert(launch.begin.kernel).second) {
      events.emplace_back(recording.kernel_of(launch));
      if (const Twin* twin = recording.twin_of(launch)) events.emplace_back(*twin);
    }
    std::ranges::move(launch_events(launch, told), std::back_inserter(events));
  };
  events.emplace_back(recording.info());
  events.emplace_back(Sources{.files = recording.files()});
  add_all(recording.diagnostics());
  if (recording.device()) events.emplace_back(*recording.device());
  add_all(recording.host_calls_after(0));
  for (const Launch& launch : recording.launches()) {
    add_launch(launch);
    add_all(recording.host_calls_after(launch.begin.launch));
  }
  for (const auto& [number, trial] : recording.trials()) {
    if (trial.ended) add_launch(trial);
  }
  add_all(recording.other_calls());
  add_all(std::views::values(recording.call_values()));
  if (const auto times = std::views::values(recording.call_times()); !times.empty())
    events.emplace_back(CallTimes{.times = {times.begin(), times.end()}});
  add_all(recording.findings());
  add_all(recording.output());
  events.emplace_back(recording.end().value_or(
      RunEnd{.outcome = Outcome::Cancelled, .message = "The recording was saved before the program had ended."}));
  return events;
}

}  // namespace wg

#include "core/trace/retell.h"

#include <set>

namespace wg {

std::vector<Event> events_of(const Launch& launch) {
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
  add(launch.timing);
  for (const Finding& finding : launch.findings) events.emplace_back(finding);
  for (const Notice& notice : launch.notices) events.emplace_back(notice);
  add(launch.verdict);
  events.emplace_back(LaunchEnd{.launch = number});
  return events;
}

std::vector<Event> events_of(const Recording& recording) {
  std::vector<Event> events;
  const auto add_all = [&](const auto& some) {
    for (const auto& event : some) events.emplace_back(event);
  };
  std::set<std::uint32_t> kernels;
  const auto add_launch = [&](const Launch& launch) {
    if (kernels.insert(launch.begin.kernel).second) events.emplace_back(recording.kernel_of(launch));
    std::ranges::move(events_of(launch), std::back_inserter(events));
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
  add_all(recording.output());
  events.emplace_back(recording.end().value_or(
      RunEnd{.outcome = Outcome::Cancelled, .message = "The recording was saved before the program had ended."}));
  return events;
}

}  // namespace wg

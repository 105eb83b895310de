#include "viz/model/timeline/call_place.h"

#include <fmt/format.h>

#include <ranges>

#include "viz/model/lessons/named_value.h"
#include "viz/model/timeline/call_axis.h"

namespace wg::viz {
namespace {

/// `wanted` is its number, or a piece of its code.
bool is_on_line(const Recording& recording, const HostCall& call, const std::string& wanted) {
  if (call.file < 0 || call.line == 0) return false;
  if (const std::optional<double> number = number_in(wanted)) return *number == call.line;
  auto line = std::views::split(recording.files()[call.file].text, '\n') | std::views::drop(call.line - 1);
  return !line.empty() &&
         std::string_view(line.front().begin(), line.front().end()).find(wanted) != std::string_view::npos;
}

}  // namespace

bool is_call_setting(std::string_view name) { return name == "line" || name == "turn"; }

void go_to_call(Navigator& navigator, const Place& place) {
  const auto line = place.settings.find("line");
  if (line == place.settings.end()) return;
  const auto turn = place.settings.find("turn");
  const double wanted = turn == place.settings.end() ? 1 : number_in(turn->second).value_or(0);
  double seen = 0;
  for (std::size_t index = 0; index < navigator.timeline().calls.size(); ++index) {
    if (is_on_line(navigator.recording(), *navigator.timeline().calls[index].call, line->second) && ++seen == wanted)
      return navigator.apply(action::Seek{time_after(index)});
  }
  throw LessonError(fmt::format("the host makes {} calls on a line `{}`", seen, line->second));
}

void note_call(const Navigator& navigator, Place& place) {
  const std::vector<TimedCall>& calls = navigator.timeline().calls;
  const std::optional<CallCursor> at = call_at(navigator.timeline(), navigator.time());
  if (!at || at->phase < 1 || calls[at->index].call->file < 0) return;
  const std::string line = std::to_string(calls[at->index].call->line);
  place.at.reset();
  place.settings["line"] = line;
  place.settings["turn"] =
      std::to_string(std::ranges::count_if(std::span(calls).first(at->index + 1), [&](const TimedCall& timed) {
        return is_on_line(navigator.recording(), *timed.call, line);
      }));
}

}  // namespace wg::viz

// What the Map says of the cell or thread under the mouse, and where a click on it leads.
#include <fmt/format.h>

#include <algorithm>

#include "core/explain/wording.h"
#include "viz/model/map/map_now.h"
#include "viz/model/map/traced_cells.h"

namespace wg::viz {
namespace {

/// How far back the writer of an input is looked for.
constexpr std::uint32_t kMostLaunchesBack = 256;

void add_selection(Response& response, ThreadId thread) {
  response.actions.emplace_back(action::SelectBlock{thread.block});
  response.actions.emplace_back(action::SelectThread{thread.thread / kWarpSize, thread.thread % kWarpSize});
}

struct EarlierWriter {
  const Launch* launch = nullptr;
  ThreadId thread;
};

/// The thread that left the value which the launch finds in a cell.
std::optional<EarlierWriter> earlier_writer(const Recording& recording, std::uint32_t launch, const MapArray& array,
                                            Spot spot, std::span<const std::uint8_t> found) {
  const auto replaces = [&](const HostCall& call) {
    return call.kind != HostCallKind::CopyToHost && call.base == array.array.base;
  };
  for (std::uint32_t number = launch - 1; number >= 1 && launch - number <= kMostLaunchesBack; --number) {
    if (std::ranges::any_of(recording.host_calls_after(number), replaces)) break;
    const Launch& earlier = recording.launches()[number - 1];
    const auto same = std::ranges::find(earlier.arrays, array.array.base, &Array::base);
    if (same == earlier.arrays.end()) continue;
    const std::optional<CellFacts> facts =
        facts_at(earlier, same - earlier.arrays.begin(), array.geometry.byte_of(spot));
    if (!facts || !std::ranges::equal(facts->after, found)) break;
    if (facts->writer) return EarlierWriter{&earlier, *facts->writer};
  }
  return std::nullopt;
}

std::string value_words(const MapArray& array, Spot spot, const CellLook& look) {
  const std::string name = array.array.name + array.index_text(spot);
  if (look.fill == CellLook::Fill::Unknown) return name + " is not recorded.";
  if (look.is_neighbour) return name + " is not recorded. Its colour is that of a sample nearby.";
  if (look.fill == CellLook::Fill::Unwritten) return name + " has no value: nothing has written it.";
  std::string text = fmt::format("{} = {}", name, cell_text(array.fields, look.bytes));
  if (look.has_changed()) text += fmt::format(" (was {})", cell_text(array.fields, look.facts.before));
  return text;
}

std::string_view mark_words(CellMark mark) {
  switch (mark) {
    case CellMark::None:
    case CellMark::Wrong:
      return "";
    case CellMark::WrittenTwice:
      return "\nIt is written more than once.";
    case CellMark::Unread:
      return "\nNothing ever reads this result.";
    case CellMark::Kept:
      return "\nIts thread leaves it as it was.";
    case CellMark::Skipped:
      return "\nNo thread of this launch writes it.";
    case CellMark::Contested:
      return "\nOther threads write it too, and only one value stays.";
  }
  return "";
}

}  // namespace

std::string MapNow::thread_text(const LaunchBegin& launch, ThreadId thread) const {
  std::string text = fmt::format("thread {} of block {}", position_text(launch.block, thread.thread),
                                 position_text(launch.grid, thread.block));
  const std::optional<std::uint32_t> sm = &launch == &begin() ? sm_of(thread.block) : std::nullopt;
  return sm ? fmt::format("{}, in warp {}, on SM {}", text, thread.thread / kWarpSize, *sm) : text;
}

Response MapNow::respond(PlacedThread thread, bool is_clicked) const {
  Response response{.tooltip = "This is " + thread_text(begin(), thread.id) + "."};
  if (const Tested* test = stopping_test(thread)) {
    response.tooltip += fmt::format("\nIt stops at line {}: {} is {}, which is {}.", test->line.line,
                                    test->deciding_text, test->deciding_working, test->truth);
  } else if (const ThreadStory* own = story(thread.id); own != nullptr && own->faults) {
    response.tooltip += "\nNothing stops it, so it goes out of bounds.";
  }
  if (is_clicked) add_selection(response, thread.id);
  return response;
}

Response MapNow::respond(const MapArray& array, Spot spot, bool is_clicked) const {
  const std::optional<PlacedThread> placed = array.thread_at(spot);
  if (!array.box().holds(spot)) {
    if (!placed) return {};
    Response response = respond(*placed, is_clicked);
    response.tooltip += fmt::format("\nIts place is outside {}.", array_label(array.array));
    return response;
  }
  const CellLook cell = look(array, spot);
  Response response{.tooltip = value_words(array, spot, cell)};
  if (cell.mark == CellMark::Wrong && !cell.is_neighbour)
    response.tooltip += fmt::format("\nIt should be {}.", array.wanted.at(spot));
  std::optional<ThreadId> target = cell.owner;
  const bool is_exact = cell.fill == CellLook::Fill::Value && !cell.is_neighbour;
  if (cell.owner && cell.facts.writer) {
    response.tooltip +=
        fmt::format("\n{} by {}.", cell.is_pending ? "To be written" : "Written", thread_text(begin(), *cell.owner));
  } else if (const auto earlier = is_exact && !begin().trial
                                      ? earlier_writer(navigator_->recording(), begin().launch, array, spot, cell.bytes)
                                      : std::nullopt) {
    response.tooltip += fmt::format("\nWritten in launch {} by {}. Click to go there.", earlier->launch->begin.launch,
                                    thread_text(earlier->launch->begin, earlier->thread));
    if (is_clicked) response.actions.emplace_back(action::SelectLaunch{earlier->launch->begin.launch});
    target = earlier->thread;
  } else if (placed) {
    response.tooltip += "\n" + respond(*placed, false).tooltip;
    target = placed->id;
  }
  if (cell.facts.reads > 0 && cell.knows_reads())
    response.tooltip +=
        fmt::format("\nThis launch reads it {}.", cell.facts.reads == 1 ? "once" : counted(cell.facts.reads, "time"));
  if (!cell.is_neighbour) response.tooltip += mark_words(cell.mark);
  if (is_clicked && target) add_selection(response, *target);
  return response;
}

}  // namespace wg::viz

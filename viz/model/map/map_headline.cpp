#include "viz/model/map/map_headline.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

/// Up to here a headline counts threads, and not blocks.
constexpr std::uint64_t kFewThreads = 4096;

std::string data_words(const MapArray& array) {
  const Spot size = array.geometry.size;
  if (array.geometry.rank == 1) return counted(size.x, "element");
  const std::string slices = array.geometry.rank == 2 ? "" : grouped(size.z) + " × ";
  return fmt::format("{}{} × {} elements", slices, grouped(size.y), grouped(size.x));
}

std::string_view verb_ending(std::uint64_t count) { return count == 1 ? "s" : ""; }

/// "2 stop at the if", where that is known of the threads outside the array.
std::string outside_words(const MapNow& now, const Placement& placement) {
  const std::uint64_t outside = placement.threads_outside();
  const ThreadId last{placement.grid.volume() - 1, static_cast<std::uint32_t>(placement.firsts.size() - 1)};
  if (const Tested* test = now.stopping_test({last}))
    return fmt::format("{} stop{} at the {}", grouped(outside), verb_ending(outside), test->keyword);
  return fmt::format("{} {} none", grouped(outside), outside == 1 ? "has" : "have");
}

/// Empty unless a thread goes out of bounds although its own place is inside the array, so that no guard is missing.
std::optional<Headline> overrun_headline(const MapNow& now) {
  const std::optional<ThreadId> culprit = now.subject().culprit(FindingKind::OutOfBounds);
  if (!culprit) return std::nullopt;
  const ThreadId thread = *culprit;
  const MapArray* home = now.home();
  if (home != nullptr && home->placement &&
      !SpotBox{{}, home->placement->size()}.holds(home->placement->first_of(thread)))
    return std::nullopt;
  const std::string who = fmt::format("Thread {} of block {}", position_text(now.begin().block, thread.thread),
                                      position_text(now.begin().grid, thread.block));
  const ThreadStory* story = now.story(thread);
  if (story == nullptr || story->overruns.empty()) return Headline{who + " goes out of bounds", Tone::Error};
  const CellUse& use = story->overruns.front();
  return Headline{fmt::format("{} {} {}{}, which does not exist", who, access_verb(use.kind), use.array->array.name,
                              use.array->index_text(use.spot)),
                  Tone::Error};
}

std::optional<Headline> wrong_headline(const MapNow& now) {
  for (const MapArray& array : now.subject().arrays) {
    if (array.wanted.empty()) continue;
    const auto& [spot, wanted] = *array.wanted.begin();
    const std::string first = fmt::format("{}{} should be {}", array.array.name, array.index_text(spot), wanted);
    return Headline{array.wanted.size() == 1
                        ? first
                        : fmt::format("{} are wrong: {}", counted(array.wanted.size(), "element"), first),
                    Tone::Error};
  }
  return std::nullopt;
}

std::optional<Headline> contest_headline(const MapNow& now) {
  for (const MapArray& array : now.subject().arrays) {
    const std::uint64_t contested = array.census.count(CellMark::Contested);
    if (contested == 0) continue;
    const std::string which = array.is_sampled() ? "Elements" : counted(contested, "element");
    return Headline{fmt::format("{} of {} {} written by more than one thread", which, array_label(array.array),
                                contested == 1 && !array.is_sampled() ? "is" : "are"),
                    now.subject().error(FindingKind::Race) != nullptr ? Tone::Error : Tone::Waste};
  }
  return std::nullopt;
}

Headline placed_headline(const MapNow& now, const MapArray& home, const Placement& placement) {
  const std::uint64_t blocks = now.begin().grid.volume();
  const std::uint64_t threads = blocks * now.begin().block.volume();
  const bool by_threads = home.geometry.rank == 1 ? threads <= kFewThreads || blocks == 1 : blocks == 1;
  const std::uint64_t count = by_threads ? threads : blocks;
  const std::string who =
      fmt::format("{} cover{}", counted(count, by_threads ? "thread" : "block"), verb_ending(count));
  const std::string covers = fmt::format("{} {}", who, data_words(home));
  const Spot each_way = placement.turns();
  if (const std::int64_t turns = each_way.x * each_way.y * each_way.z; turns > 1)
    return {fmt::format("{} in {}", covers, counted(turns, "turn"))};

  const std::uint64_t outside = placement.threads_outside();
  if (outside > 0 && now.subject().error(FindingKind::OutOfBounds) != nullptr)
    return {fmt::format("{}, and nothing stops the {} outside", covers, outside == 1 ? "one" : grouped(outside)),
            Tone::Error};
  const Spot inside = placement.reach().within({{}, placement.size()}).size();
  const auto reached = static_cast<std::uint64_t>(std::max<std::int64_t>(0, inside.x * inside.y * inside.z));
  if (placement.writes && reached < home.geometry.cells() && home.census.count(CellMark::Skipped) > 0)
    return {fmt::format("{} only {} of {}", who, grouped(reached), counted(home.geometry.cells(), "element"))};
  if (outside > 0 && by_threads) return {fmt::format("{}, so {}", covers, outside_words(now, placement))};
  if (outside > 0)
    return {fmt::format("{}; {} fall{} outside", covers, counted(outside, "thread"), verb_ending(outside))};

  if (home.is_written && home.is_read && !home.is_sampled() && !home.is_from_traces &&
      home.census.written < home.geometry.cells()) {
    return {fmt::format("{} update{} {} of {}", counted(count, by_threads ? "thread" : "block"), verb_ending(count),
                        grouped(home.census.written), counted(home.geometry.cells(), "element"))};
  }
  const std::uint64_t skipped = home.census.count(CellMark::Skipped);
  if (placement.writes && skipped > 0 && !home.is_sampled())
    return {fmt::format("{}, and leave{} {} unwritten", covers, verb_ending(count), grouped(skipped))};
  const std::uint64_t kept = home.census.count(CellMark::Kept);
  if (kept > 0 && !home.is_sampled())
    return {fmt::format("{}; {} stay{} unchanged", covers, grouped(kept), verb_ending(kept))};
  if (skipped + kept > 0 || home.geometry.cells() % threads != 0) return {covers};
  const std::uint64_t each = home.geometry.cells() / threads;
  if (each != placement.cells_each) return {covers};
  return {fmt::format("{}, {} {}", covers, each == 1 ? "one" : grouped(each), by_threads ? "each" : "for each thread")};
}

/// Such as "reads in[3] and writes out[3]", of what it has done so far.
std::string deed_words(const MapNow& now, const ThreadStory& story) {
  std::array<std::set<std::pair<const MapArray*, Spot>>, 2> cells;
  for (const CellUse& use : story.uses) {
    if (now.has_come(use.round)) cells[use.kind == SiteKind::Load ? 0 : 1].emplace(use.array, use.spot);
  }
  std::vector<std::string> parts;
  for (const auto& [verb, some] : {std::pair{"reads", cells[0]}, {"writes", cells[1]}}) {
    if (some.empty()) continue;
    const auto& [array, spot] = *some.begin();
    parts.push_back(
        fmt::format("{} {}", verb,
                    some.size() == 1 ? array->array.name + array->index_text(spot) : counted(some.size(), "element")));
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

std::optional<Headline> thread_headline(const MapNow& now) {
  const ThreadStory* story = now.story(now.selected());
  if (story == nullptr || !story->is_whole) return std::nullopt;
  const std::string who = "Thread " + position_text(now.begin().block, now.selected().thread);
  if (story->faults) return Headline{who + " goes out of bounds", Tone::Error};
  if (const Tested* test = now.stopping_test({now.selected()}); test != nullptr && story->uses.empty())
    return Headline{fmt::format("{} stops at the {}", who, test->keyword)};
  const std::string deeds = deed_words(now, *story);
  return deeds.empty() ? std::nullopt : std::optional(Headline{fmt::format("{} {}", who, deeds)});
}

}  // namespace

std::optional<Headline> zoomed_headline(const MapNow& now, double level) {
  // A level is named from a little before the camera gets there.
  const auto nearest = static_cast<int>(level + 0.25);
  if (nearest == 0 || !now.is_end()) return std::nullopt;
  if (std::optional<Headline> thread = nearest > 2 ? thread_headline(now) : std::nullopt) return thread;
  const Dim3 block = now.begin().block;
  const std::string name = position_text(now.begin().grid, now.selected().block);
  if (nearest == 1 || warps_in(block) == 1) {
    return Headline{fmt::format("Block {} has {}, in {}", name, counted(block.volume(), "thread"),
                                counted(warps_in(block), "warp"))};
  }
  const std::uint32_t warp = now.selected().thread / kWarpSize;
  const std::uint64_t last = std::min<std::uint64_t>(std::uint64_t{warp + 1} * kWarpSize, block.volume()) - 1;
  return Headline{fmt::format("Warp {} of block {} is threads {} to {}", warp, name,
                              position_text(block, std::uint64_t{warp} * kWarpSize), position_text(block, last))};
}

Headline grid_headline(const MapNow& now) {
  if (std::optional<Headline> overrun = overrun_headline(now)) return *overrun;
  if (std::optional<Headline> wrong = wrong_headline(now)) return *wrong;
  if (std::optional<Headline> contest = contest_headline(now)) return *contest;
  const MapArray* home = now.home();
  if (home != nullptr && home->placement) return placed_headline(now, *home, *home->placement);
  const std::uint64_t blocks = now.begin().grid.volume();
  const std::string grid =
      fmt::format("{} of {}", counted(blocks, "block"), counted(now.begin().block.volume(), "thread"));
  if (home == nullptr) return {grid};
  return {fmt::format("{} {}{} {}", grid, home->is_written ? "write" : "read", verb_ending(blocks),
                      array_label(home->array))};
}

std::string source_note(const MapNow& now) {
  const MapArray* home = now.home();
  if (home == nullptr) return "";
  const RunControl& control = now.navigator().control();
  if (control.wait_for_cells(*now.subject().launch) != TraceWait::None) return "fetching detail…";
  if (home->is_from_traces)
    return now.navigator().run_state() == RunState::Running && !now.subject().launch->ended
               ? ""
               : "only traced values are recorded";
  if (home->is_sampled())
    return fmt::format("sampled: 1 element in {}", grouped(home->patches.front().cells_per_sample()));
  return home->census.is_all_unread ? fmt::format("nothing reads {} afterwards", array_label(home->array)) : "";
}

}  // namespace wg::viz

#include "viz/model/lessons/map_values.h"

#include <algorithm>
#include <array>

#include "core/analysis/motion/staging.h"
#include "core/analysis/motion/value_tree.h"
#include "core/explain/working/workings.h"
#include "viz/model/map/map_subject.h"

namespace wg::viz {
namespace {

constexpr std::string_view kVariablePrefix = "var.";

void add_variable_value(NamedValues& values, const Navigator& navigator, std::string_view name) {
  const MapCursor& map = navigator.map();
  const ThreadId thread = navigator.selection().thread_id();
  const std::size_t taken = map.steps()->steps_through(thread, map.moment().round);
  if (taken == 0) return;
  const std::optional<Meaning> meaning = map.workings()->meaning(
      name.substr(kVariablePrefix.size()), map.steps()->of(thread)[taken - 1].line, thread, taken);
  if (const std::optional<double> number = meaning ? number_in(meaning->value) : std::nullopt)
    values.emplace(name, number_value(*number));
}

void add_line_values(NamedValues& values, const Navigator& navigator) {
  const StepMoment moment = navigator.map().moment();
  if (moment.is_end) return;
  const LaunchSteps& steps = *navigator.map().steps();
  std::uint64_t threads = 0;
  for (std::uint32_t thread = 0; thread < steps.block_threads(); ++thread)
    threads += std::ranges::count(steps.of({navigator.selection().block, thread}), moment.round, &LineStep::round);
  values["line.threads"] = count_value(threads);
  values["line.turns"] = count_value(
      std::ranges::count(steps.of(navigator.selection().thread_id()), steps.rounds()[moment.round], &LineStep::line));
}

void add_cover_values(NamedValues& values, const MapCursor& map) {
  const MapArray* home = map.subject()->home(map.focus());
  if (home == nullptr || !home->placement) return;
  const Spot turns = home->placement->turns();
  values["cover.turns"] = count_value(turns.x * turns.y * turns.z);
  values["cover.outside"] = count_value(home->placement->threads_outside());
}

void add_tile_values(NamedValues& values, const BlockFlow& flow) {
  const Staging staging = Staging::of(flow);
  values["tile.values"] = count_value(staging.staged.values);
  values["tile.uses"] = count_value(staging.staged.most);
  values["tile.fetches"] = count_value(staging.fetched.uses);
  values["tile.refetches"] = count_value(staging.fetched.most);
  values["tile.unwritten"] = count_value(staging.unwritten_reads.size());
}

void add_tree_values(NamedValues& values, const BlockFlow& flow) {
  constexpr std::array kKinds{"reduction", "scan", "sort", "other"};
  const std::optional<ValueTree> tree = ValueTree::of(flow);
  if (!tree) return;
  values["tree.kind"] = text_value(kKinds[static_cast<std::size_t>(tree->kind)]);
  values["tree.values"] = count_value(tree->values);
  values["tree.steps"] = count_value(tree->steps);
  values["tree.joins"] = count_value(std::ranges::count_if(
      tree->nodes, [](const TreeNode& node) { return node.inputs.size() > 1 && !node.is_spare; }));
}

}  // namespace

void add_map_values(NamedValues& values, const Navigator& navigator, std::string_view name) {
  const MapCursor& map = navigator.map();
  if (navigator.view() != View::Map || map.subject() == nullptr) return;
  if (name.starts_with("cover.")) add_cover_values(values, map);
  if (map.steps() == nullptr) return;
  if (name.starts_with(kVariablePrefix)) add_variable_value(values, navigator, name);
  if (name.starts_with("line.")) add_line_values(values, navigator);
  if (!name.starts_with("tile.") && !name.starts_with("tree.")) return;
  const BlockFlow flow(*map.steps(), navigator.selection().block);
  // Counts of a part of the block's work would pass for those of all.
  if (flow.is_cut()) return;
  name.starts_with("tile.") ? add_tile_values(values, flow) : add_tree_values(values, flow);
}

}  // namespace wg::viz

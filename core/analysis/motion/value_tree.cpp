#include "core/analysis/motion/value_tree.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "core/analysis/motion/registers.h"
#include "core/analysis/motion/tree_kind.h"

namespace wg {
namespace {

/// The array that most often takes values from its own other cells, and any that it trades values with.
std::set<std::uint32_t> arrays_of_tree(const BlockFlow& flow, bool has_shuffles) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> feeds;
  std::optional<std::uint32_t> between_shuffles;
  std::vector<bool> has_shuffled(flow.steps().block_threads());
  for (const Touch& touch : flow.touches()) {
    if (touch.kind == TouchKind::Read || touch.kind == TouchKind::Update) continue;
    if (touch.kind == TouchKind::Shuffle) has_shuffled[touch.thread] = true;
    if (has_shuffled[touch.thread] && flow.is_shared(touch) && !between_shuffles)
      between_shuffles = flow.slot_of(touch).array;
    for (const std::uint32_t input : flow.inputs_of(touch)) {
      const Touch& read = flow.touches()[input];
      if (touch.kind == TouchKind::Shuffle) {
        if (flow.is_shared(read) && !between_shuffles) between_shuffles = flow.slot_of(read).array;
      } else if (read.slot != touch.slot && read.source != kNoIndex) {
        ++feeds[{flow.slot_of(read).array, flow.slot_of(touch).array}];
      }
    }
  }
  std::set<std::uint32_t> best;
  std::size_t most = 0;
  for (const auto& [way, count] : feeds) {
    const auto back = feeds.find({way.second, way.first});
    if (back == feeds.end()) continue;
    const std::size_t both = way.first == way.second ? count : count + back->second;
    if (both > most) std::tie(most, best) = std::pair{both, std::set{way.first, way.second}};
  }
  if (best.empty() && has_shuffles && between_shuffles) best.insert(*between_shuffles);
  return best;
}

/// Between two barriers a thread has read two cells, and at most copied one to the other.
struct Comparison {
  std::vector<std::uint32_t> reads;
  std::vector<std::uint32_t> written;
  bool computes = false;
};

class TreeBuilder {
 public:
  explicit TreeBuilder(const BlockFlow& flow)
      : flow_(flow), shuffles_(flow.steps().block_threads()), held_(flow.steps().block_threads(), kNoIndex) {
    const bool has_shuffles = std::ranges::count(flow.touches(), TouchKind::Shuffle, &Touch::kind) > 0;
    if (has_shuffles) handovers_ = handovers_of(flow);
    arrays_ = arrays_of_tree(flow, has_shuffles);
    if (arrays_.empty() && !has_shuffles) return;
    find_comparisons();
    tree.rows.emplace_back();
    const std::span<const Touch> touches = flow.touches();
    const auto wave_of = [](const Touch& touch) { return std::tie(touch.round, touch.barriers, touch.wave); };
    for (std::uint32_t first = 0, end = 0; first < touches.size() && tree.rows.size() < kMostRows; first = end) {
      while (end < touches.size() && wave_of(touches[end]) == wave_of(touches[first])) ++end;
      add_wave(first, end);
    }
    // Its arrows would start from values that were not the ones read.
    if (std::ranges::any_of(touches, [&](const Touch& each) { return is_in_tree(each) && flow.is_out_of_order(each); }))
      tree = {};
  }

  ValueTree tree;

 private:
  static constexpr std::size_t kMostRows = 1100;

  [[nodiscard]] bool is_in_tree(const Touch& touch) const {
    return touch.slot != kNoIndex && arrays_.contains(flow_.slot_of(touch).array);
  }

  /// Where some threads copy after comparing, those that leave both cells alone have made a choice too.
  void find_comparisons() {
    std::map<std::pair<std::uint32_t, std::uint32_t>, Comparison> all;
    for (std::uint32_t index = 0; index < flow_.touches().size(); ++index) {
      const Touch& touch = flow_.touches()[index];
      if (!is_in_tree(touch)) continue;
      Comparison& own = all[{touch.barriers, touch.thread}];
      if (touch.writes()) {
        own.written.push_back(touch.slot);
        own.computes |= !touch.is_copy;
      } else if (own.reads.size() < 3 && std::ranges::none_of(own.reads, [&](std::uint32_t read) {
                   return flow_.touches()[read].slot == touch.slot;
                 })) {
        own.reads.push_back(index);
      }
    }
    std::erase_if(all, [](const auto& entry) { return entry.second.reads.size() != 2 || entry.second.computes; });
    // The sites that read a cell which is then overwritten, by their place in the source, since loops are unrolled.
    std::set<std::pair<std::uint32_t, std::size_t>> targets;
    const auto place_of = [&](const Comparison& own, std::size_t side) {
      return std::pair{flow_.steps().sites()[flow_.touches()[own.reads[side]].site].line, side};
    };
    for (const auto& [key, own] : all) {
      for (std::size_t side = 0; side < 2; ++side) {
        if (std::ranges::count(own.written, flow_.touches()[own.reads[side]].slot) > 0)
          targets.insert(place_of(own, side));
      }
    }
    for (const auto& [key, own] : all) {
      for (std::size_t side = 0; side < 2; ++side) {
        if (!targets.contains(place_of(own, side))) continue;
        compared_[key] = {own.reads[0], own.reads[1]};
        if (own.written.empty()) kept_.emplace(own.reads[1], std::pair{own.reads[side], own.reads[1 - side]});
      }
    }
  }

  void add_wave(std::uint32_t first, std::uint32_t end) {
    std::vector<TreeNode> made;
    std::vector<std::uint32_t> shuffles;
    for (std::uint32_t index = first; index < end; ++index) {
      const Touch& touch = flow_.touches()[index];
      if (touch.kind == TouchKind::Shuffle) shuffles.push_back(index);
      if (!is_in_tree(touch)) continue;
      if (touch.writes()) {
        made.push_back(written_by(touch));
        continue;
      }
      read_nodes_[index] = node_read_by(touch);
      for (auto [kept, last] = kept_.equal_range(index); kept != last; ++kept) {
        const auto [own, other] = kept->second;
        TreeNode& node = made.emplace_back(node_of(flow_.touches()[own]));
        node.round = touch.round;
        node.inputs = {read_nodes_.at(own), read_nodes_.at(other)};
        node.is_choice = true;
      }
    }
    place(made, flow_.touches()[first].barriers, RowBreak::None);
    if (!shuffles.empty()) add_shuffles(shuffles);
  }

  [[nodiscard]] TreeNode node_of(const Touch& touch) const {
    return {.thread = touch.thread,
            .round = touch.round,
            .slot = touch.slot,
            .type = flow_.slot_of(touch).type,
            .bits = touch.is_known ? std::optional(touch.bits) : std::nullopt};
  }

  [[nodiscard]] std::uint32_t node_read_by(const Touch& read) {
    const auto [known, is_new] = current_.try_emplace(read.slot, static_cast<std::uint32_t>(tree.nodes.size()));
    if (is_new) {
      TreeNode& node = tree.nodes.emplace_back(node_of(read));
      node.thread = kNoIndex;
      node.round = 0;
      node.is_unwritten = flow_.is_shared(read) && !flow_.steps().misses_shared_writes();
      if (node.is_unwritten) node.bits.reset();
      tree.rows[0].nodes.push_back(known->second);
      tree.rows[0].array = flow_.slot_of(read).array;
    }
    return known->second;
  }

  [[nodiscard]] std::vector<std::uint32_t> nodes_behind(const Touch& touch) const {
    std::vector<std::uint32_t> nodes;
    for (const std::uint32_t input : flow_.inputs_of(touch)) {
      if (const auto node = read_nodes_.find(input); node != read_nodes_.end()) nodes.push_back(node->second);
    }
    return nodes;
  }

  /// The result of the thread's last shuffle, unless a barrier has come since.
  [[nodiscard]] std::uint32_t held_by(const Touch& touch) const {
    const std::uint32_t node = held_[touch.thread];
    return node != kNoIndex && tree.rows[tree.nodes[node].row].barriers == touch.barriers ? node : kNoIndex;
  }

  [[nodiscard]] TreeNode written_by(const Touch& write) const {
    TreeNode node = node_of(write);
    node.inputs = nodes_behind(write);
    if (node.inputs.empty() && held_by(write) != kNoIndex) node.inputs.push_back(held_by(write));
    if (write.kind == TouchKind::Update && current_.contains(write.slot))
      node.inputs.push_back(current_.at(write.slot));
    const auto compared = compared_.find({write.barriers, write.thread});
    if (compared == compared_.end() || node.inputs.size() != 1) return node;
    for (const std::uint32_t read : {compared->second.first, compared->second.second}) {
      const auto other = read_nodes_.find(read);
      if (other != read_nodes_.end() && other->second != node.inputs[0]) node.inputs.push_back(other->second);
    }
    node.is_choice = node.inputs.size() == 2;
    return node;
  }

  void add_shuffles(std::span<const std::uint32_t> indices) {
    std::vector<std::pair<const Touch*, const Handover*>> parts;
    for (const std::uint32_t index : indices) {
      const Touch& touch = flow_.touches()[index];
      parts.emplace_back(&touch, &handovers_[touch.thread][shuffles_[touch.thread]++]);
    }
    if (std::ranges::any_of(parts, [](const auto& part) { return part.second->is_repeat; })) return;
    const std::uint32_t barriers = parts[0].first->barriers;
    std::vector<TreeNode> made;
    for (const auto& [touch, own] : parts) {
      std::vector<std::uint32_t> inputs = nodes_behind(*touch);
      if (held_by(*touch) != kNoIndex && inputs.empty() && flow_.inputs_of(*touch).empty()) continue;
      made.push_back({.thread = touch->thread,
                      .round = touch->round,
                      .type = own->type,
                      .bits = own->given,
                      .inputs = std::move(inputs)});
    }
    place(made, barriers, RowBreak::None);
    made.clear();
    for (const auto& [touch, own] : parts) {
      const bool is_from_other = own->from != touch->thread && own->from < held_.size() && held_[own->from] != kNoIndex;
      if (!is_from_other && own->result.value_or(own->given) == own->given) continue;
      TreeNode& node = made.emplace_back(TreeNode{.thread = touch->thread,
                                                  .round = touch->round,
                                                  .type = own->type,
                                                  .bits = own->result,
                                                  .inputs = {held_[touch->thread]}});
      if (is_from_other) node.inputs.push_back(held_[own->from]);
    }
    place(made, barriers, RowBreak::Shuffle);
    if (made.empty()) return;
    // A lane whose value stays as it is has worked all the same.
    for (const auto& part : parts) tree.rows.back().threads.push_back(part.first->thread);
  }

  /// In the last row, unless a barrier has come or they need or replace something in it.
  void place(std::span<TreeNode> made, std::uint32_t barriers, RowBreak cause) {
    if (made.empty()) return;
    const auto last = static_cast<std::uint32_t>(tree.rows.size() - 1);
    const std::uint32_t array = made[0].slot == kNoIndex ? kNoIndex : flow_.slots()[made[0].slot].array;
    const auto replaced_by = [&](const TreeNode& node) {
      if (node.slot == kNoIndex) return held_[node.thread];
      return current_.contains(node.slot) ? current_.at(node.slot) : kNoIndex;
    };
    bool mixes = false;
    bool follows = false;
    for (const TreeNode& node : made) {
      follows |= replaced_by(node) != kNoIndex && tree.nodes[replaced_by(node)].row == last;
      for (const std::uint32_t input : node.inputs) {
        mixes |= input != replaced_by(node);
        follows |= tree.nodes[input].row == last;
      }
    }
    // Until values mix, each only replaces the one that its cell starts with.
    const bool is_start =
        last == 0 && !mixes && (tree.rows[0].nodes.empty() || (array == kNoIndex) == (tree.rows[0].array == kNoIndex));
    if (is_start) {
      if (tree.rows[0].nodes.empty()) tree.rows[0] = {.first_round = made[0].round, .array = array};
      tree.rows[0].barriers = barriers;
    } else if (last == 0 || follows || tree.rows[last].barriers != barriers || tree.rows[last].array != array) {
      const bool after_barrier = tree.rows[last].barriers != barriers && cause != RowBreak::Shuffle;
      tree.rows.push_back({.after = after_barrier ? RowBreak::Barrier : cause,
                           .barriers = barriers,
                           .first_round = made[0].round,
                           .array = array});
    }
    for (TreeNode& node : made) {
      node.row = static_cast<std::uint32_t>(tree.rows.size() - 1);
      if (is_start) node.inputs.clear();
      std::uint32_t index = replaced_by(node);
      if (index == kNoIndex || tree.nodes[index].row != node.row) {
        index = static_cast<std::uint32_t>(tree.nodes.size());
        tree.rows.back().nodes.push_back(index);
        tree.nodes.emplace_back();
      }
      (node.slot == kNoIndex ? held_[node.thread] : current_[node.slot]) = index;
      tree.nodes[index] = std::move(node);
    }
  }

  const BlockFlow& flow_;
  std::set<std::uint32_t> arrays_;
  std::vector<std::vector<Handover>> handovers_;
  /// By thread: how many shuffles it has made, and the node in its register.
  std::vector<std::size_t> shuffles_;
  std::vector<std::uint32_t> held_;
  /// The node that is in each slot, and that each read has found.
  std::unordered_map<std::uint32_t, std::uint32_t> current_;
  std::unordered_map<std::uint32_t, std::uint32_t> read_nodes_;
  /// By barriers and thread: its two reads.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<std::uint32_t, std::uint32_t>> compared_;
  /// By the later of two reads: that of a cell which stays as it is, and the other.
  std::multimap<std::uint32_t, std::pair<std::uint32_t, std::uint32_t>> kept_;
};

/// The distance between the halves of one array that the rows write by turns; 0 if they do not.
std::uint64_t half_of_buffer(const BlockFlow& flow, const ValueTree& tree) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> spans;
  for (const TreeRow& row : std::span(tree.rows).subspan(1)) {
    if (row.array == kNoIndex || row.array != tree.rows[1].array) return 0;
    const auto address_of = [&](std::uint32_t node) { return flow.slots()[tree.nodes[node].slot].address; };
    const auto [low, high] = std::ranges::minmax(row.nodes, {}, address_of);
    spans.emplace_back(address_of(low), address_of(high));
  }
  if (spans.size() < 2 || spans[0].first == spans[0].second) return 0;
  for (std::size_t row = 2; row < spans.size(); ++row) {
    if (spans[row].first != spans[row - 2].first) return 0;
  }
  const auto [lower, upper] = std::minmax(spans[0], spans[1]);
  return lower.second < upper.first ? upper.first - lower.first : 0;
}

/// The cells that take part are numbered in their order, which leaves out padding and other blocks' parts.
void number_columns(const BlockFlow& flow, ValueTree& tree) {
  const std::uint64_t half = half_of_buffer(flow, tree);
  const auto offset_of = [&](const TreeNode& node) {
    const Slot& slot = flow.slots()[node.slot];
    return slot.address - flow.array(slot.array).base;
  };
  const auto place_of = [&](const TreeNode& node) {
    if (half != 0) return offset_of(node) % half;
    return offset_of(node) / node.type.bytes;
  };
  std::map<std::uint64_t, std::uint32_t> columns;
  for (const TreeNode& node : tree.nodes) {
    if (node.slot != kNoIndex) columns[place_of(node)] = 0;
  }
  for (auto& [place, column] : columns) column = tree.columns++;
  for (TreeNode& node : tree.nodes) {
    node.column = node.slot == kNoIndex ? node.thread : columns[place_of(node)];
    tree.columns = std::max(tree.columns, node.column + 1);
  }
  std::vector<bool> is_read(tree.nodes.size());
  for (const TreeNode& node : tree.nodes) {
    for (const std::uint32_t input : node.inputs) is_read[input] = true;
  }
  for (TreeRow& row : tree.rows) {
    // Where both buffers are filled at the start, the one that is read is shown.
    std::ranges::sort(row.nodes, {},
                      [&](std::uint32_t node) { return std::pair{tree.nodes[node].column, !is_read[node]}; });
    std::set<std::uint32_t> threads(row.threads.begin(), row.threads.end());
    for (const std::uint32_t node : row.nodes) threads.insert(tree.nodes[node].thread);
    threads.erase(kNoIndex);
    row.threads.assign(threads.begin(), threads.end());
    const auto twice = std::ranges::unique(row.nodes, {}, [&](std::uint32_t node) { return tree.nodes[node].column; });
    row.nodes.erase(twice.begin(), twice.end());
    if (row.nodes.empty() || row.array == kNoIndex) continue;
    const TreeNode& first = tree.nodes[row.nodes[0]];
    row.array = flow.slots()[first.slot].array;
    row.buffer = 1 + 2 * row.array + (half != 0 ? offset_of(first) / half % 2 : 0);
  }
}

}  // namespace

std::optional<ValueTree> ValueTree::of(const BlockFlow& flow) {
  constexpr std::size_t kLeastRows = 3;
  ValueTree tree = std::move(TreeBuilder(flow).tree);
  if (tree.rows.size() < kLeastRows) return std::nullopt;
  number_columns(flow, tree);
  classify_tree(tree);
  return tree.steps + 1 >= kLeastRows ? std::optional(std::move(tree)) : std::nullopt;
}

const TreeNode* ValueTree::node_at(std::uint32_t row, std::uint32_t column) const {
  const auto column_of = [this](std::uint32_t node) { return nodes[node].column; };
  const auto found = std::ranges::lower_bound(rows[row].nodes, column, {}, column_of);
  return found != rows[row].nodes.end() && column_of(*found) == column ? &nodes[*found] : nullptr;
}

const TreeNode* ValueTree::held_at(std::uint32_t row, std::uint32_t column) const {
  for (std::uint32_t above = row + 1; above-- > 0;) {
    if (rows[above].buffer != rows[row].buffer) continue;
    // A register is not followed across a barrier.
    if (rows[row].array == kNoIndex && rows[above].barriers != rows[row].barriers) break;
    if (const TreeNode* node = node_at(above, column)) return node;
  }
  return nullptr;
}

}  // namespace wg

#include "core/analysis/motion/tree_kind.h"

#include <algorithm>
#include <map>
#include <set>

namespace wg {
namespace {

constexpr std::size_t kLeastTreeValues = 3;

/// For each node, along how many ways it is reached from nodes that have no inputs. Inputs come before their nodes.
std::vector<double> ways_into(const ValueTree& tree, bool counts_late_leaves) {
  std::vector<double> ways(tree.nodes.size());
  for (std::size_t index = 0; index < ways.size(); ++index) {
    const TreeNode& node = tree.nodes[index];
    ways[index] = node.inputs.empty() && (counts_late_leaves || node.row == 0) ? 1 : 0;
    for (const std::uint32_t input : node.inputs) ways[index] += ways[input];
  }
  return ways;
}

/// The node, and all that go into it.
std::set<std::uint32_t> ancestry_of(const ValueTree& tree, std::uint32_t root) {
  std::set<std::uint32_t> found{root};
  for (std::vector<std::uint32_t> open{root}; !open.empty();) {
    const std::uint32_t node = open.back();
    open.pop_back();
    for (const std::uint32_t input : tree.nodes[node].inputs) {
      if (found.insert(input).second) open.push_back(input);
    }
  }
  return found;
}

/// In a scan, each column comes to have more values in it than the one before.
bool rises_somewhere(const ValueTree& tree) {
  const std::vector<double> ways = ways_into(tree, false);
  std::map<std::uint32_t, std::vector<double>> buffers;
  for (const TreeRow& row : tree.rows) {
    std::vector<double>& held = buffers.try_emplace(row.buffer, tree.columns).first->second;
    for (const std::uint32_t node : row.nodes) held[tree.nodes[node].column] = ways[node];
    std::size_t rises = 0;
    for (std::size_t column = 1; column < held.size(); ++column) rises += held[column] == held[column - 1] + 1 ? 1 : 0;
    if (rises >= kLeastTreeValues && 4 * rises >= 3 * (held.size() - 1)) return true;
  }
  return false;
}

bool mark_reduction(ValueTree& tree) {
  const std::vector<double> ways = ways_into(tree, true);
  const auto leaves_in = [&](const std::set<std::uint32_t>& nodes) {
    return std::ranges::count_if(nodes, [&](std::uint32_t node) { return tree.nodes[node].inputs.empty(); });
  };
  // The first of the largest results in which no value counts twice.
  std::uint32_t root = kNoIndex;
  for (const TreeRow& row : tree.rows) {
    if (row.nodes.empty()) continue;
    const std::uint32_t most = std::ranges::max(row.nodes, {}, [&](std::uint32_t node) { return ways[node]; });
    if (ways[most] > (root == kNoIndex ? kLeastTreeValues : ways[root]) &&
        ways[most] <= static_cast<double>(ways.size()) &&
        static_cast<double>(leaves_in(ancestry_of(tree, most))) == ways[most]) {
      root = most;
    }
  }
  if (root == kNoIndex) return false;
  std::set<std::uint32_t> needed;
  std::vector<std::uint32_t> results;
  for (const std::uint32_t node : tree.rows[tree.nodes[root].row].nodes) {
    if (ways[node] != ways[root]) continue;
    const std::set<std::uint32_t> own = ancestry_of(tree, node);
    if (std::ranges::any_of(own, [&](std::uint32_t each) { return needed.contains(each); })) continue;
    needed.insert(own.begin(), own.end());
    results.push_back(node);
  }
  std::map<std::uint32_t, std::uint32_t> leaves_by_row;
  std::set<std::uint32_t> steps;
  for (const std::uint32_t node : needed) {
    if (tree.nodes[node].inputs.empty()) ++leaves_by_row[tree.nodes[node].row];
    if (tree.nodes[node].inputs.size() > 1) steps.insert(tree.nodes[node].row);
  }
  // Later leaves are what spare lanes are padded with.
  const auto [first_row, values] = *leaves_by_row.begin();
  // The first step of a stencil is a small reduction too.
  if (steps.size() < 2) return false;
  for (const std::uint32_t node : results) tree.nodes[node].is_result = true;
  for (std::uint32_t index = 0; index < tree.nodes.size(); ++index) {
    TreeNode& node = tree.nodes[index];
    node.is_spare = node.row > first_row && node.row <= tree.nodes[root].row && !needed.contains(index);
  }
  std::set<std::uint32_t> columns;
  for (const std::uint32_t node : needed) columns.insert(tree.nodes[node].column);
  tree.lost = static_cast<std::uint32_t>(std::ranges::count_if(tree.rows[first_row].nodes, [&](std::uint32_t index) {
    const TreeNode& node = tree.nodes[index];
    return node.slot != kNoIndex && node.thread != kNoIndex && node.bits.value_or(0) != 0 &&
           !columns.contains(node.column);
  }));
  tree.values = values;
  tree.results = static_cast<std::uint32_t>(results.size());
  tree.steps = static_cast<std::uint32_t>(steps.size());
  return true;
}

bool ends_sorted(const ValueTree& tree) {
  std::vector<double> first;
  std::vector<double> last;
  for (std::uint32_t column = 0; column < tree.columns; ++column) {
    const TreeNode* start = tree.node_at(0, column);
    const TreeNode* end = tree.held_at(static_cast<std::uint32_t>(tree.rows.size() - 1), column);
    if (start == nullptr || end == nullptr || !start->bits || !end->bits) return false;
    first.push_back(start->type.number(*start->bits));
    last.push_back(end->type.number(*end->bits));
  }
  if (first == last) return false;
  if (!std::ranges::is_sorted(last)) std::ranges::reverse(last);
  return std::ranges::is_sorted(last) && std::ranges::is_permutation(first, last);
}

}  // namespace

void classify_tree(ValueTree& tree) {
  tree.values = static_cast<std::uint32_t>(tree.rows[0].nodes.size());
  tree.steps = static_cast<std::uint32_t>(std::ranges::count_if(tree.rows, [&](const TreeRow& row) {
    return std::ranges::any_of(row.nodes, [&](std::uint32_t index) {
      const TreeNode& node = tree.nodes[index];
      return std::ranges::any_of(node.inputs,
                                 [&](std::uint32_t input) { return tree.nodes[input].column != node.column; });
    });
  }));
  if (ends_sorted(tree)) {
    tree.kind = TreeKind::Sort;
  } else if (rises_somewhere(tree)) {
    tree.kind = TreeKind::Scan;
  } else if (mark_reduction(tree)) {
    tree.kind = TreeKind::Reduction;
  }
}

}  // namespace wg

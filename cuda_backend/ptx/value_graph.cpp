#include "cuda_backend/ptx/value_graph.h"

#include <algorithm>
#include <utility>

namespace wg::ptx {

ValueId ValueGraph::new_value() {
  links_.emplace_back();
  return static_cast<ValueId>(links_.size() - 1);
}

ValueId ValueGraph::named(std::string_view name) {
  const auto [place, is_new] = names_.try_emplace(name);
  return is_new ? place->second = new_value() : place->second;
}

void ValueGraph::add(Node node) {
  for (const ValueId value : node.inputs) links_[value].readers.push_back(nodes_.size());
  for (const ValueId value : node.results) links_[value].writers.push_back(nodes_.size());
  nodes_.push_back(std::move(node));
}

void ValueGraph::add(const Instruction* instruction, std::span<const std::string_view> results,
                     std::span<const std::string_view> inputs) {
  Node node{.instruction = instruction,
            .only_computes = instruction == nullptr || instruction->effect<Compute>() != nullptr};
  for (const std::string_view name : results) {
    if (const ValueId value = named(name); std::ranges::count(node.results, value) == 0) node.results.push_back(value);
  }
  for (const std::string_view name : inputs) node.inputs.push_back(named(name));
  add(std::move(node));
}

std::optional<ValueId> ValueGraph::find(std::string_view name) const {
  const auto found = names_.find(name);
  return found != names_.end() ? std::optional(found->second) : std::nullopt;
}

ValueGraph::Values ValueGraph::spread(std::vector<ValueId> open, std::vector<std::size_t> Links::* via,
                                      std::vector<ValueId> Node::* next) const {
  Values reached(links_.size());
  while (!open.empty()) {
    const ValueId value = open.back();
    open.pop_back();
    if (reached[value]) continue;
    reached[value] = true;
    for (const std::size_t node : links_[value].*via)
      open.insert(open.end(), (nodes_[node].*next).begin(), (nodes_[node].*next).end());
  }
  return reached;
}

ValueGraph::Values ValueGraph::sources_of(std::vector<ValueId> values) const {
  return spread(std::move(values), &Links::writers, &Node::inputs);
}

ValueGraph::Values ValueGraph::products_of(std::vector<ValueId> values) const {
  return spread(std::move(values), &Links::readers, &Node::results);
}

}  // namespace wg::ptx

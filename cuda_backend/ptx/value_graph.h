// Which values are worked out from which. Each analysis decides what counts as one value: it may take a register as one
// for all time, or tell apart what it holds at different times, as ValueFlow does.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cuda_backend/ptx/instruction.h"

namespace wg::ptx {

using ValueId = std::uint32_t;

class ValueGraph {
 public:
  /// An instruction, or some other way that values take, which has none.
  struct Node {
    const Instruction* instruction = nullptr;
    /// Whether it does nothing but work out its results from its inputs.
    bool only_computes = true;
    /// Those of a vector or pair are in their order.
    std::vector<ValueId> results;
    std::vector<ValueId> inputs;
    std::optional<ValueId> guard;
  };

  /// One flag for each value.
  using Values = std::vector<bool>;

  ValueId new_value();
  /// The value of a register or anything else with a name, which is made when it is first asked for.
  ValueId named(std::string_view name);
  void add(Node node);
  /// Adds a node whose values are named.
  void add(const Instruction* instruction, std::span<const std::string_view> results,
           std::span<const std::string_view> inputs);

  /// Empty if the name has no value.
  [[nodiscard]] std::optional<ValueId> find(std::string_view name) const;
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  /// Indices of nodes.
  [[nodiscard]] std::span<const std::size_t> readers_of(ValueId value) const { return links_[value].readers; }
  [[nodiscard]] std::span<const std::size_t> writers_of(ValueId value) const { return links_[value].writers; }

  /// These and all that they are worked out from.
  [[nodiscard]] Values sources_of(std::vector<ValueId> values) const;
  /// These and all that is worked out from them.
  [[nodiscard]] Values products_of(std::vector<ValueId> values) const;

 private:
  struct Links {
    std::vector<std::size_t> readers;
    std::vector<std::size_t> writers;
  };

  [[nodiscard]] Values spread(std::vector<ValueId> open, std::vector<std::size_t> Links::* via,
                              std::vector<ValueId> Node::* next) const;

  std::vector<Node> nodes_;
  std::vector<Links> links_;
  std::map<std::string_view, ValueId> names_;
};

}  // namespace wg::ptx

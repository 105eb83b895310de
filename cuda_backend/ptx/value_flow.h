// How values pass from one instruction of a function to another.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "cuda_backend/ptx/shared_places.h"
#include "cuda_backend/ptx/value_graph.h"

namespace wg::ptx {

/// A value is a result of one instruction; all that a register may hold when a basic block starts, which has that
/// register's name; a byte of the stack, where unoptimised code keeps its structs; or all the bytes of a shared
/// variable that have one SharedPlace::residue.
class ValueFlow : public ValueGraph {
 public:
  ValueFlow(const Module& module, const Function& function);

  [[nodiscard]] const Node& node_of(const Instruction& instruction) const {
    return nodes()[places_[instruction.index]];
  }

 private:
  ValueId cell(std::string_view variable, std::int64_t offset);
  [[nodiscard]] std::vector<ValueId> stack_bytes(std::int64_t offset, std::uint32_t bytes);
  /// Those of `bytes` that lie `offset` past the place.
  [[nodiscard]] std::vector<ValueId> shared_bytes(SharedPlace place, std::uint32_t offset, std::uint32_t bytes);
  /// Links each component of a load or store with the memory that `cells` gives for its offset and size.
  template <class Cells>
  void add_transfer(const Instruction& instruction, Node node, Cells cells);
  void read(const Operand& operand, Node& node);
  void write(const Operand& operand, Node& node);
  void add_instruction(const Instruction& instruction);
  /// Adds an instruction's own node.
  void add_own(Node node);
  void end_block();

  /// By Instruction::index: its own node.
  std::vector<std::size_t> places_;
  /// By variable and offset or residue.
  std::map<std::pair<std::string_view, std::int64_t>, ValueId> cells_;
  std::map<const Instruction*, SharedPlace> shared_places_;
  /// What registers hold that the current basic block has set.
  std::map<std::string_view, ValueId> latest_;
  /// From here on, the stack can be reached through pointers.
  std::int64_t first_exposed_ = INT64_MAX;
};

}  // namespace wg::ptx

#include "cuda_backend/build/guess/address_inputs.h"

#include <initializer_list>
#include <vector>

#include "cuda_backend/ptx/flow_graph.h"
#include "cuda_backend/ptx/value_graph.h"

namespace wg::build::guess {
namespace {

using ptx::Instruction;
using ptx::Operand;
using ptx::ValueGraph;

/// Each register is one value.
class Flow {
 public:
  explicit Flow(const ptx::Function& kernel) : kernel_(kernel), code_(kernel.instructions()) {
    for (const Instruction* instruction : code_) add(*instruction);
    for (const ptx::LoopRange loop : ptx::loop_ranges(kernel)) add_loop(loop);
  }

  [[nodiscard]] std::map<std::uint32_t, AddressInputs> by_line() const {
    const ValueGraph::Values data = values_.products_of(loaded_);
    const ValueGraph::Values thread_index = products_of({"%tid.x", "%tid.y", "%tid.z", "%laneid"});
    const ValueGraph::Values block_size = products_of({"%ntid.x", "%ntid.y", "%ntid.z"});
    const ValueGraph::Values grid =
        products_of({"%ctaid.x", "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z"});
    std::vector<ValueGraph::Values> parameters;
    parameters.reserve(kernel_.parameters.size());
    for (const ptx::Variable& parameter : kernel_.parameters) parameters.push_back(products_of({parameter.name}));

    std::map<std::uint32_t, AddressInputs> lines;
    for (const Instruction* instruction : code_) {
      const Operand* address = instruction->address();
      if (address == nullptr) continue;
      const std::optional<ptx::ValueId> base = values_.find(address->name);
      const auto is_in = [base](const ValueGraph::Values& values) { return base && values[*base]; };
      const Address place{address->name, address->offset};
      AddressInputs& inputs =
          lines[instruction->line] = {.has_data = is_in(data),
                                      .has_thread_index = is_in(thread_index),
                                      .has_block_size = is_in(block_size),
                                      .has_grid = is_in(grid),
                                      .is_updated = read_.contains(place) && written_.contains(place)};
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (is_in(parameters[i])) inputs.parameters.insert(i);
      }
    }
    return lines;
  }

 private:
  /// A base and an offset.
  using Address = std::pair<std::string_view, std::string_view>;

  void add(const Instruction& instruction) {
    values_.add(&instruction, instruction.names_written(), instruction.names_read());
    const Operand* address = instruction.address();
    if (address == nullptr) return;
    if (std::ranges::count(kernel_.parameters, address->name, &ptx::Variable::name) == 0)
      std::ranges::copy(values_.nodes().back().results, std::back_inserter(loaded_));
    if (instruction.access(ptx::LaneAccess::Kind::Read) != nullptr) read_.emplace(address->name, address->offset);
    if (instruction.access(ptx::LaneAccess::Kind::Write) != nullptr) written_.emplace(address->name, address->offset);
  }

  /// What a loop carries from turn to turn depends on all that can end it.
  void add_loop(ptx::LoopRange loop) {
    ValueGraph::Node node;
    for (std::size_t at = loop.first; at <= loop.last; ++at) {
      const std::optional<std::size_t> target = ptx::jump_target(*code_[at]);
      if (target && code_[at]->guard && (*target <= loop.first || *target > loop.last))
        node.inputs.push_back(values_.named(code_[at]->guard->predicate));
      // The instructions' nodes come first, in their order.
      for (const ptx::ValueId result : values_.nodes()[at].results) {
        if (values_.writers_of(result).front() < loop.first) node.results.push_back(result);
      }
    }
    values_.add(std::move(node));
  }

  [[nodiscard]] ValueGraph::Values products_of(std::initializer_list<std::string_view> names) const {
    std::vector<ptx::ValueId> values;
    for (const std::string_view name : names) {
      if (const std::optional<ptx::ValueId> value = values_.find(name)) values.push_back(*value);
    }
    return values_.products_of(std::move(values));
  }

  const ptx::Function& kernel_;
  std::vector<const Instruction*> code_;
  ValueGraph values_;
  /// What comes from memory or from a call.
  std::vector<ptx::ValueId> loaded_;
  std::set<Address> read_;
  std::set<Address> written_;
};

}  // namespace

std::map<std::uint32_t, AddressInputs> find_address_inputs(const ptx::Function& kernel) {
  return Flow(kernel).by_line();
}

}  // namespace wg::build::guess

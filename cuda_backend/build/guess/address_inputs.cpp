#include "cuda_backend/build/guess/address_inputs.h"

#include <vector>

#include "cuda_backend/ptx/classify.h"

namespace wg::build::guess {
namespace {

using ptx::Instruction;
using ptx::Operand;

/// Whether `into` has changed.
bool merge(AddressInputs& into, const AddressInputs& more) {
  const AddressInputs before = into;
  into.parameters.insert(more.parameters.begin(), more.parameters.end());
  into.has_data |= more.has_data;
  into.has_thread_index |= more.has_thread_index;
  into.has_block_size |= more.has_block_size;
  into.has_grid |= more.has_grid;
  return into != before;
}

std::vector<std::string_view> results_of(const Instruction& instruction) {
  const Operand* result = ptx::result_of(instruction);
  return result != nullptr ? ptx::names_in(*result) : std::vector<std::string_view>();
}

class Flow {
 public:
  explicit Flow(const ptx::Function& kernel) {
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) inputs_[kernel.parameters[i].name].parameters = {i};
    for (const char* name : {"%tid.x", "%tid.y", "%tid.z", "%laneid"}) inputs_[name].has_thread_index = true;
    for (const char* name : {"%ntid.x", "%ntid.y", "%ntid.z"}) inputs_[name].has_block_size = true;
    for (const char* name : {"%ctaid.x", "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z"})
      inputs_[name].has_grid = true;
    for (const ptx::Statement& statement : kernel.body) {
      if (const auto* label = std::get_if<ptx::Label>(&statement)) labels_[label->name] = code_.size();
      if (const auto* instruction = std::get_if<Instruction>(&statement)) add(*instruction, kernel);
    }
    for (std::size_t end = 0; end < code_.size(); ++end) {
      if (const std::optional<std::size_t> start = target_of(end); start && *start <= end) add_loop(*start, end);
    }
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (const auto& [from, to] : edges_) has_changed |= merge(inputs_[to], inputs_[from]);
    }
  }

  [[nodiscard]] std::map<std::uint32_t, AddressInputs> by_line() {
    std::map<std::pair<std::string_view, std::string_view>, std::set<std::string_view>> uses;
    for (const Instruction* instruction : code_) {
      if (const Operand* address = instruction->address())
        uses[{address->name, address->offset}].insert(instruction->mnemonic);
    }
    std::map<std::uint32_t, AddressInputs> lines;
    for (const Instruction* instruction : code_) {
      const Operand* address = instruction->address();
      if (address == nullptr) continue;
      const std::set<std::string_view>& mnemonics = uses[{address->name, address->offset}];
      (lines[instruction->line] = inputs_[address->name]).is_updated =
          mnemonics.contains("ld") && mnemonics.contains("st");
    }
    return lines;
  }

 private:
  void add(const Instruction& instruction, const ptx::Function& kernel) {
    const Operand* address = instruction.address();
    const bool is_data =
        address != nullptr && std::ranges::count(kernel.parameters, address->name, &ptx::Variable::name) == 0;
    std::vector<std::string_view> sources;
    for (std::size_t i = 1; i < instruction.operands.size(); ++i)
      std::ranges::copy(ptx::names_in(instruction.operands[i]), std::back_inserter(sources));
    for (const std::string_view result : results_of(instruction)) {
      first_set_.try_emplace(result, code_.size());
      inputs_[result].has_data |= is_data;
      for (const std::string_view source : sources) edges_.emplace_back(source, result);
    }
    code_.push_back(&instruction);
  }

  [[nodiscard]] std::optional<std::size_t> target_of(std::size_t at) const {
    if (code_[at]->mnemonic != "bra" || code_[at]->operands.empty()) return std::nullopt;
    const auto label = labels_.find(code_[at]->operands.front().name);
    return label == labels_.end() ? std::nullopt : std::optional(label->second);
  }

  /// What a loop carries from turn to turn depends on all that can end it.
  void add_loop(std::size_t start, std::size_t end) {
    std::vector<std::string_view> conditions;
    std::set<std::string_view> carried;
    for (std::size_t at = start; at <= end; ++at) {
      const std::optional<std::size_t> target = target_of(at);
      if (target && code_[at]->guard && (*target <= start || *target > end))
        conditions.push_back(code_[at]->guard->predicate);
      for (const std::string_view result : results_of(*code_[at])) {
        if (first_set_.at(result) < start) carried.insert(result);
      }
    }
    for (const std::string_view condition : conditions) {
      for (const std::string_view result : carried) edges_.emplace_back(condition, result);
    }
  }

  std::vector<const Instruction*> code_;
  std::map<std::string_view, std::size_t> labels_;
  std::map<std::string_view, std::size_t> first_set_;
  std::vector<std::pair<std::string_view, std::string_view>> edges_;
  std::map<std::string_view, AddressInputs> inputs_;
};

}  // namespace

std::map<std::uint32_t, AddressInputs> find_address_inputs(const ptx::Function& kernel) {
  return Flow(kernel).by_line();
}

}  // namespace wg::build::guess

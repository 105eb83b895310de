#include "cuda_backend/ptx/load_uses.h"

#include <initializer_list>
#include <ranges>

#include "cuda_backend/ptx/flow_graph.h"
#include "cuda_backend/ptx/value_flow.h"

namespace wg::ptx {
namespace {

using Node = ValueFlow::Node;

bool is_one_of(const Instruction* instruction, std::initializer_list<Mnemonic> mnemonics) {
  return instruction != nullptr && instruction->is_one_of(mnemonics);
}

std::uint32_t low_bits(std::uint32_t count) { return static_cast<std::uint32_t>((std::uint64_t{1} << count) - 1); }

/// The guards of the branches after which a thread can only trap, or fail an assert.
std::vector<ValueId> trap_conditions(const Instance& instance, std::span<const Site> sites, const ValueFlow& flow) {
  std::vector<ValueId> conditions;
  const std::vector<Statement>& body = instance.function->body;
  std::set<const Statement*> doomed_labels;
  // Backwards, and twice for the sake of backward branches.
  for (int pass = 0; pass == 0 || (pass == 1 && !doomed_labels.empty()); ++pass) {
    bool is_doomed = false;
    for (const Statement& statement : body | std::views::reverse) {
      if (is_doomed && std::holds_alternative<Label>(statement)) doomed_labels.insert(&statement);
      const auto* instruction = std::get_if<Instruction>(&statement);
      if (instruction == nullptr) continue;
      const std::optional<std::uint32_t> site = instance.steps.at(instruction).site;
      const bool traps = site && sites[*site].kind == SiteKind::Trap;
      const auto* jump = instruction->effect<Jump>();
      if (!traps && jump == nullptr && instruction->effect<End>() == nullptr) continue;
      const bool dooms = traps || (jump_target(*instruction) && doomed_labels.contains(&body[jump->targets[0].label]));
      const std::optional<ValueId> guard = flow.node_of(*instruction).guard;
      if (guard && (dooms || is_doomed)) conditions.push_back(*guard);
      is_doomed = dooms && !guard;
    }
  }
  return conditions;
}

/// What has an effect beyond the function's registers.
std::vector<ValueId> effects_of(const ValueFlow& flow) {
  std::vector<ValueId> effects;
  for (const Node& node : flow.nodes()) {
    if (node.guard) effects.push_back(*node.guard);
    if (!node.only_computes) effects.insert(effects.end(), node.inputs.begin(), node.inputs.end());
  }
  return effects;
}

/// Where values start that may differ from thread to thread.
std::vector<ValueId> own_values(const Function& function, const ValueFlow& flow) {
  std::vector<ValueId> own;
  for (const char* name : {"%tid.x", "%tid.y", "%tid.z", "%ctaid.x", "%ctaid.y", "%ctaid.z", "%laneid", "%warpid",
                           "%smid", "%SP", "%SPL"}) {
    if (const std::optional<ValueId> value = flow.find(name)) own.push_back(*value);
  }
  for (const Node& node : flow.nodes()) {
    if (node.only_computes) continue;
    // All threads get the same from one address, unless each has memory of its own there.
    const StateSpace space = node.instruction->space();
    const bool is_private = space == StateSpace::Local || (space == StateSpace::Parameter && !function.is_kernel);
    if (is_private || node.instruction->access(LaneAccess::Kind::Read) == nullptr)
      own.insert(own.end(), node.results.begin(), node.results.end());
  }
  return own;
}

class Uses {
 public:
  Uses(const Module& module, const Instance& instance, std::span<const Site> sites)
      : flow_(module, *instance.function),
        used_(flow_.sources_of(effects_of(flow_))),
        fatal_(flow_.sources_of(trap_conditions(instance, sites, flow_))),
        varying_(flow_.products_of(own_values(*instance.function, flow_))) {}

  void describe(const Instruction& instruction, Site& site) const {
    const Node& load = flow_.node_of(instruction);
    if (load.only_computes || site.bytes > 32 || load.results.size() != instruction.vector_length()) return;
    std::uint32_t used = 0;
    for (std::uint32_t i = 0; i < load.results.size(); ++i)
      used |= used_bytes(load.results[i], site.component_bytes) << i * site.component_bytes;
    // One that is not plain is made for its own sake.
    if (used != 0 || instruction.access()->order == MemoryOrder::Weak) site.unused_bytes = low_bits(site.bytes) & ~used;
    site.only_decides = used != 0 && only_decide(load);
  }

 private:
  /// A pair of halves is loaded as one word, and then taken apart, in registers or in the stack.
  [[nodiscard]] std::uint32_t used_bytes(ValueId value, std::uint32_t bytes) const {
    if (!used_[value]) return 0;
    std::uint32_t used = 0;
    for (const std::size_t index : flow_.readers_of(value)) {
      const Node& reader = flow_.nodes()[index];
      const auto parts = static_cast<std::uint32_t>(reader.results.size());
      const bool splits = is_one_of(reader.instruction, {Mnemonic::Mov, Mnemonic::St}) && parts > 1 && parts <= bytes &&
                          reader.instruction->type() && reader.instruction->type()->bytes == bytes;
      if (!reader.only_computes) return low_bits(bytes);
      for (std::uint32_t i = 0; i < parts; ++i) {
        if (used_[reader.results[i]]) used |= splits ? low_bits(bytes / parts) << i * (bytes / parts) : low_bits(bytes);
      }
    }
    return used;
  }

  /// Whether its values are only compared. But comparing one word with each thread's own value is how a maximum is
  /// sought, which a stale value does harm. So it does an assert.
  [[nodiscard]] bool only_decide(const Node& load) const {
    std::vector<ValueId> open = load.results;
    if (std::ranges::any_of(open, [&](ValueId value) { return fatal_[value]; })) return false;
    std::set<ValueId> derived(open.begin(), open.end());
    std::set<const Node*> users;
    while (!open.empty()) {
      const ValueId value = open.back();
      open.pop_back();
      for (const std::size_t index : flow_.readers_of(value)) {
        const Node& user = flow_.nodes()[index];
        if (!user.only_computes) return false;
        users.insert(&user);
        if (is_one_of(user.instruction, {Mnemonic::Setp, Mnemonic::Set})) continue;
        std::ranges::copy_if(user.results, std::back_inserter(open),
                             [&](ValueId result) { return derived.insert(result).second; });
      }
    }
    if (std::ranges::any_of(load.inputs, [&](ValueId input) { return varying_[input]; })) return true;
    return std::ranges::all_of(users, [&](const Node* user) {
      // These pick a thread's bit, join two conditions, or keep the value.
      return is_one_of(user->instruction, {Mnemonic::And, Mnemonic::Or, Mnemonic::Shr, Mnemonic::Bfe, Mnemonic::Selp,
                                           Mnemonic::St, Mnemonic::Ld}) ||
             std::ranges::none_of(user->inputs,
                                  [&](ValueId input) { return varying_[input] && !derived.contains(input); });
    });
  }

  ValueFlow flow_;
  ValueFlow::Values used_;
  /// What decides whether the kernel fails.
  ValueFlow::Values fatal_;
  ValueFlow::Values varying_;
};

}  // namespace

void find_load_uses(KernelCode& code, std::span<const Module> units) {
  for (const Instance& instance : code.instances) {
    std::optional<Uses> uses;
    for (const auto& [instruction, step] : instance.steps) {
      if (!step.site || instruction->access(LaneAccess::Kind::Read) == nullptr) continue;
      if (!uses) uses.emplace(units[instance.unit], instance, code.sites);
      uses->describe(*instruction, code.sites[*step.site]);
    }
  }
}

}  // namespace wg::ptx

#include "cuda_backend/instrument/facts/wait_loops.h"

#include <map>
#include <set>

#include "core/trace/site_traits.h"
#include "cuda_backend/ptx/flow_graph.h"
#include "cuda_backend/ptx/value_graph.h"

namespace wg::instrument {
namespace {

using ptx::Instance;
using ptx::Instruction;
using ptx::Operand;
using ptx::Step;
using ptx::ValueGraph;
using ptx::ValueId;

/// All of shared and local memory counts as one register.
constexpr std::string_view kScratch = "(scratch)";
/// More for each poll than a count of turns, a deadline and a growing sleep take.
constexpr std::size_t kMostIdleArithmetic = 8;

/// Adds the instruction's one node. Each register, and each parameter of a call, is one value.
void add_node(ValueGraph& values, const Instruction& instruction) {
  const bool calls = instruction.effect<ptx::Call>() != nullptr;
  const bool loads = instruction.access(ptx::LaneAccess::Kind::Read) != nullptr;
  const bool stores = instruction.access(ptx::LaneAccess::Kind::Write) != nullptr;
  const bool is_parameter = instruction.space() == ptx::StateSpace::Parameter;
  const bool is_scratch = !is_parameter && instruction.space() != ptx::StateSpace::Global;
  std::vector<std::string_view> sets = instruction.names_written();
  std::vector<std::string_view> uses = instruction.names_read();
  if (stores && is_parameter) {
    sets = instruction.address()->names();
    uses = instruction.operand(instruction.access()->value)->names();
  }
  if (instruction.guard) uses.push_back(instruction.guard->predicate);
  if (calls || (stores && is_scratch)) sets.push_back(kScratch);
  if (calls || (loads && is_scratch)) uses.push_back(kScratch);
  values.add(&instruction, sets, uses);
}

/// An atomic whose old value the thread gets.
bool fetches_atomically(const Instruction& instruction) {
  const ptx::LaneAccess* access = instruction.access(ptx::LaneAccess::Kind::Update);
  return access != nullptr && access->result;
}

/// The accesses of a kernel, whichever of its functions they are in.
class Accesses {
 public:
  Accesses(const KernelPlan& plan, const ptx::KernelCode& code) : plan_(plan), code_(code), places_(code.sites.size()) {
    for (const Instance& instance : code.instances) {
      for (const auto& [instruction, step] : instance.steps) {
        for (std::uint32_t nth = 0; nth < step.site_count; ++nth) places_[*step.site + nth] = {&instance, instruction};
      }
    }
  }

  [[nodiscard]] const Site& site(std::uint32_t index) const { return code_.sites[index]; }
  [[nodiscard]] bool is_unoptimised() const { return plan_.kernel->debug; }

  [[nodiscard]] bool may_be_global(std::uint32_t index) const { return wg::may_be_global(plan_, index); }
  [[nodiscard]] bool is_global(std::uint32_t index) const {
    return site(index).space == Space::Global || plan_.origins[index].space == Space::Global;
  }

  /// Whether it reads memory afresh each time. An atomic that counts hears mostly itself.
  [[nodiscard]] bool listens(std::uint32_t index) const {
    using enum AtomicOperation;
    const Instruction& instruction = *places_[index].instruction;
    if (const ptx::LaneAccess* load = instruction.access(ptx::LaneAccess::Kind::Read))
      return load->order != MemoryOrder::Weak || load->caching != Caching::AnyCache;
    if (!fetches_atomically(instruction)) return false;
    const AtomicOperation operation = *instruction.access()->operation;
    const bool counts = operation == Add || operation == Increment || operation == Decrement;
    return !counts || is_unoptimised() || changes_nothing(index);
  }

  /// Whether the step does more than waiting takes.
  [[nodiscard]] bool works(const Step& step) const {
    if (step.site) return is_global(*step.site) && !listens(*step.site);
    // Unoptimised code works out even a constant index.
    const bool is_float = step.instruction->type().value_or(ptx::Type{}).kind == ptx::Type::Kind::Float;
    return step.instruction->is_one_of({Mnemonic::Mul, Mnemonic::Mad, Mnemonic::Fma, Mnemonic::Div, Mnemonic::Rem}) &&
           (is_float || !is_unoptimised());
  }

  /// The sites that may change what one of `polls` reads.
  [[nodiscard]] std::vector<std::uint32_t> writers_of(const std::set<std::uint32_t>& polls) const {
    std::vector<std::uint32_t> writers;
    for (std::uint32_t index = 0; index < places_.size(); ++index) {
      if (traits_of(site(index)).writes && may_be_global(index) && !changes_nothing(index) &&
          std::ranges::any_of(polls, [&](std::uint32_t poll) { return !lie_apart(poll, index); }))
        writers.push_back(index);
    }
    return writers;
  }

  /// The step, and those of all the functions that it can lead to.
  [[nodiscard]] std::vector<const Step*> with_callees(const Step& first) const {
    std::vector<const Step*> steps = {&first};
    std::set<std::size_t> seen;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      for (const std::size_t callee : steps[i]->callees) {
        if (!seen.insert(callee).second) continue;
        for (const auto& [instruction, step] : code_.instances[callee].steps) steps.push_back(&step);
      }
    }
    return steps;
  }

 private:
  struct Place {
    const Instance* instance = nullptr;
    const Instruction* instruction = nullptr;
  };

  /// Null unless one instruction alone sets the register.
  const Instruction* only_setter(const Instance& instance, std::string_view name) const {
    const auto [entry, is_new] = values_.try_emplace(&instance);
    ValueGraph& values = entry->second;
    for (auto step = instance.steps.begin(); is_new && step != instance.steps.end(); ++step)
      add_node(values, *step->first);
    const std::optional<ValueId> value = values.find(name);
    if (!value || values.writers_of(*value).size() != 1) return nullptr;
    return values.nodes()[values.writers_of(*value).front()].instruction;
  }

  /// As atomicAdd(flag, 0).
  [[nodiscard]] bool changes_nothing(std::uint32_t index) const {
    using enum AtomicOperation;
    const auto& [instance, instruction] = places_[index];
    if (site(index).kind != SiteKind::Atomic) return false;
    const ptx::LaneAccess& access = *instruction->effect<ptx::LaneAccess>();
    if (access.operation != Add && access.operation != Or && access.operation != Xor) return false;
    const Operand& amount = *instruction->operand(access.value);
    const Instruction* setter = only_setter(*instance, amount.name);
    return (setter != nullptr && setter->is(Mnemonic::Mov) ? setter->operands.back() : amount).text == "0";
  }

  /// As the members of one struct.
  [[nodiscard]] bool lie_apart(std::uint32_t a, std::uint32_t b) const {
    const auto address_of = [&](std::uint32_t index) -> std::optional<std::pair<std::string_view, std::int64_t>> {
      const auto& [instance, access] = places_[index];
      const Operand& address = *access->address();
      std::optional<std::int64_t> offset = address.constant_offset();
      std::string_view base = address.name;
      for (int depth = 0; offset && depth < 16; ++depth) {
        const Instruction* setter = only_setter(*instance, base);
        if (setter == nullptr || setter->operands.size() < 2) break;
        const Operand& last = setter->operands.back();
        if (setter->is(Mnemonic::Add) && last.kind == Operand::Kind::Constant) {
          const std::optional<std::int64_t> more = last.number();
          if (!more) break;
          *offset += *more;
        } else if (!setter->is_one_of({Mnemonic::Mov, Mnemonic::Cvta}) &&
                   (setter->space() != ptx::StateSpace::Parameter || !last.offset.empty())) {
          break;
        }
        base = setter->operands[1].name;
      }
      // Any other register may differ from thread to thread.
      if (!offset || base.empty() || base.starts_with('%') || base.starts_with("retval")) return std::nullopt;
      return std::pair(base, *offset);
    };
    if (places_[a].instance != places_[b].instance) return false;
    const auto first = address_of(a);
    const auto second = address_of(b);
    return first && second && first->first == second->first &&
           (first->second + site(a).bytes <= second->second || second->second + site(b).bytes <= first->second);
  }

  const KernelPlan& plan_;
  const ptx::KernelCode& code_;
  std::vector<Place> places_;
  mutable std::map<const Instance*, ValueGraph> values_;
};

/// One loop of one function.
class Loop {
 public:
  Loop(const Accesses& accesses, const Instance& instance, const ptx::FlowGraph& graph,
       const ptx::FlowGraph::Members& members)
      : accesses_(accesses) {
    for (std::size_t i = 0; i < graph.instructions().size(); ++i) {
      if (!members[i]) continue;
      const Step& step = instance.steps.at(graph.instructions()[i]);
      parts_.push_back({&step, graph.leaves(members, i)});
      add_node(values_, *step.instruction);
      std::ranges::copy(accesses.with_callees(step), std::back_inserter(all_steps_));
    }
  }

  /// Empty unless its end depends on a poll.
  [[nodiscard]] std::optional<WaitPlan> plan() const {
    WaitPlan wait{.is_fixed = true, .is_idle = is_idle()};
    // A fence makes a plain load fetch its value again.
    const bool any_load_listens = wait.is_idle && std::ranges::any_of(all_steps_, [&](const Step* step) {
                                    return step->site && accesses_.site(*step->site).kind == SiteKind::Fence;
                                  });
    std::set<std::uint32_t> polls;
    for (const Part* part : deciding_parts()) {
      for (const Step* step : accesses_.with_callees(*part->step)) {
        if (!step->site || !(accesses_.listens(*step->site) || (any_load_listens && is_global_load(*step)))) continue;
        polls.insert(*step->site);
        if (step != part->step) continue;
        const std::optional<ValueId> base = values_.find(step->instruction->address()->name);
        wait.is_fixed = wait.is_fixed && !(base && varies(*base));
      }
    }
    if (polls.empty()) return std::nullopt;
    std::erase_if(polls, [&](std::uint32_t site) { return !accesses_.may_be_global(site); });
    wait.polls.assign(polls.begin(), polls.end());
    wait.writers = accesses_.writers_of(polls);
    std::set<std::uint32_t> sites;
    for (const Step* step : all_steps_) {
      if (step->site) sites.insert(*step->site);
    }
    wait.sites.assign(sites.begin(), sites.end());
    return wait;
  }

 private:
  struct Part {
    const Step* step;
    bool leaves;
  };

  [[nodiscard]] bool is_global_load(const Step& step) const {
    return accesses_.site(*step.site).kind == SiteKind::Load && accesses_.is_global(*step.site);
  }

  /// Whether it is the way taken through the loop that decides the value, as with `a && b` or `if (a) done = true`.
  [[nodiscard]] bool depends_on_way(ValueId value) const {
    const std::span<const std::size_t> setters = values_.writers_of(value);
    if (setters.empty()) return false;
    return value == values_.find(kScratch) || setters.size() > 1 || values_.nodes()[setters.front()].inputs.empty();
  }

  /// The instructions on which the end of the loop depends.
  [[nodiscard]] std::vector<const Part*> deciding_parts() const {
    const auto sources = [&](bool with_all_branches) {
      std::vector<ValueId> conditions;
      for (std::size_t i = 0; i < parts_.size(); ++i) {
        if (parts_[i].leaves || (with_all_branches && ptx::jump_target(*parts_[i].step->instruction)))
          std::ranges::copy(values_.nodes()[i].inputs, std::back_inserter(conditions));
      }
      return values_.sources_of(std::move(conditions));
    };
    ValueGraph::Values decides = sources(false);
    for (ValueId value = 0; value < decides.size(); ++value) {
      if (!decides[value] || !depends_on_way(value)) continue;
      decides = sources(true);
      break;
    }
    std::vector<const Part*> found;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i].leaves ||
          std::ranges::any_of(values_.nodes()[i].results, [&](ValueId set) -> bool { return decides[set]; }))
        found.push_back(&parts_[i]);
    }
    return found;
  }

  /// Whether a register may hold something else in the next turn.
  [[nodiscard]] bool varies(ValueId value) const {
    if (value == values_.find(kScratch)) return false;
    // While it is being worked out, meeting it again shows that it depends on itself.
    const auto [known, is_new] = varies_.try_emplace(value, true);
    if (!is_new) return known->second;
    return known->second = std::ranges::any_of(values_.writers_of(value), [&](std::size_t setter) {
             const Step& step = *parts_[setter].step;
             return fetches_atomically(*step.instruction) || (step.site && accesses_.listens(*step.site)) ||
                    std::ranges::any_of(values_.nodes()[setter].inputs, [&](ValueId used) { return varies(used); });
           });
  }

  [[nodiscard]] bool is_idle() const {
    std::size_t polls = 0;
    std::size_t arithmetic = 0;
    std::size_t plain_loads = 0;
    bool has_fence = false;
    for (const Step* step : all_steps_) {
      if (accesses_.works(*step)) {
        if (!step->site || !is_global_load(*step)) return false;
        ++plain_loads;
      } else if (step->site) {
        has_fence = has_fence || accesses_.site(*step->site).kind == SiteKind::Fence;
        polls += accesses_.listens(*step->site) ? 1 : 0;
      } else if (!step->instruction->is_one_of({Mnemonic::Mov, Mnemonic::Cvt, Mnemonic::Cvta, Mnemonic::Setp,
                                                Mnemonic::Bra, Mnemonic::Nanosleep, Mnemonic::Ld, Mnemonic::St})) {
        ++arithmetic;
      }
    }
    if (plain_loads > 0 && (polls > 0 || !has_fence)) return false;
    return accesses_.is_unoptimised() || arithmetic <= kMostIdleArithmetic * (polls + plain_loads);
  }

  const Accesses& accesses_;
  std::vector<Part> parts_;
  /// It has a node for each part.
  ValueGraph values_;
  /// With those of the functions that it calls.
  std::vector<const Step*> all_steps_;
  mutable std::map<ValueId, bool> varies_;
};

/// The loops of a function that hold a poll. A loop that works only when it is told to has one more: its way round
/// the work.
std::set<ptx::FlowGraph::Members> polling_loops(const Accesses& accesses, const Instance& instance,
                                                const ptx::FlowGraph& graph) {
  const auto may_poll = [&](const Step* step) {
    return step->site && (accesses.listens(*step->site) || accesses.site(*step->site).kind == SiteKind::Fence);
  };
  const auto step_at = [&](std::size_t i) -> const Step& { return instance.steps.at(graph.instructions()[i]); };
  std::set<ptx::FlowGraph::Members> loops;
  for (std::size_t poll = 0; poll < graph.instructions().size(); ++poll) {
    if (std::ranges::none_of(accesses.with_callees(step_at(poll)), may_poll)) continue;
    for (ptx::FlowGraph::Members& loop : graph.loops_around(poll)) {
      if (!loops.insert(loop).second) continue;
      for (std::size_t i = 0; i < graph.instructions().size(); ++i) loop[i] = loop[i] && !accesses.works(step_at(i));
      if (loop = graph.cycles_through(poll, loop); loop[poll]) loops.insert(std::move(loop));
    }
  }
  return loops;
}

}  // namespace

void find_wait_loops(KernelPlan& plan, const ptx::KernelCode& code) {
  const Accesses accesses(plan, code);
  for (const Instance& instance : code.instances) {
    const ptx::FlowGraph graph(*instance.function);
    for (const ptx::FlowGraph::Members& members : polling_loops(accesses, instance, graph)) {
      if (std::optional<WaitPlan> wait = Loop(accesses, instance, graph, members).plan())
        plan.waits.push_back(std::move(*wait));
    }
  }
  if (std::ranges::all_of(plan.waits, [](const WaitPlan& wait) { return wait.polls.empty(); })) plan.waits.clear();
}

}  // namespace wg::instrument

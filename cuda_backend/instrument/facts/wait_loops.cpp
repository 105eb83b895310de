#include "cuda_backend/instrument/facts/wait_loops.h"

#include <map>
#include <set>

#include "cuda_backend/ptx/classify.h"
#include "cuda_backend/ptx/flow_graph.h"

namespace wg::instrument {
namespace {

using ptx::Instance;
using ptx::Instruction;
using ptx::is_one_of;
using ptx::Operand;
using ptx::Step;
using Names = std::set<std::string_view>;

/// All of shared and local memory counts as one register.
constexpr std::string_view kScratch = "(scratch)";
/// More for each poll than a count of turns, a deadline and a growing sleep take.
constexpr std::size_t kMostIdleArithmetic = 8;

/// The registers and parameters that an instruction sets, and those that it uses.
struct Effect {
  explicit Effect(const Instruction& instruction) {
    const std::string_view mnemonic = instruction.mnemonic;
    const std::optional<ptx::Call> call = ptx::as_call(instruction);
    const bool is_parameter = instruction.space() == ptx::StateSpace::Parameter;
    const Operand* result = is_parameter && mnemonic == "st" ? instruction.address() : ptx::result_of(instruction);
    for (const Operand& operand : instruction.operands) {
      for (const std::string_view name : ptx::names_in(operand)) (&operand == result ? sets : uses).insert(name);
    }
    if (instruction.guard) uses.insert(instruction.guard->predicate);
    const bool is_scratch = call || (!is_parameter && instruction.space() != ptx::StateSpace::Global);
    if (is_scratch && (call || mnemonic == "st")) sets.insert(kScratch);
    if (is_scratch && (call || mnemonic == "ld")) uses.insert(kScratch);
  }

  Names sets;
  Names uses;
};

/// The accesses of a kernel, whichever of its functions they are in.
class Accesses {
 public:
  Accesses(const KernelPlan& plan, const ptx::KernelCode& code) : plan_(plan), code_(code), places_(code.sites.size()) {
    for (const Instance& instance : code.instances) {
      for (const auto& [instruction, step] : instance.steps) {
        if (step.site) places_[*step.site] = {&instance, instruction};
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
    const Instruction& access = *places_[index].instruction;
    if (site(index).kind == SiteKind::Load) {
      return std::ranges::any_of(access.modifiers, [](std::string_view modifier) {
        return is_one_of(modifier, {"volatile", "relaxed", "acquire", "cv", "cg"});
      });
    }
    const bool counts = access.has("add") || access.has("inc") || access.has("dec");
    return site(index).kind == SiteKind::Atomic && access.mnemonic == "atom" &&
           (!counts || is_unoptimised() || changes_nothing(index));
  }

  /// Whether the step does more than waiting takes.
  [[nodiscard]] bool works(const Step& step) const {
    if (step.site) return is_global(*step.site) && !listens(*step.site);
    // Unoptimised code works out even a constant index.
    const bool is_float = step.instruction->type().value_or(ptx::Type{}).kind == ptx::Type::Kind::Float;
    return is_one_of(step.instruction->mnemonic, {"mul", "mad", "fma", "div", "rem"}) &&
           (is_float || !is_unoptimised());
  }

  /// The sites that may change what one of `polls` reads.
  [[nodiscard]] std::vector<std::uint32_t> writers_of(const std::set<std::uint32_t>& polls) const {
    std::vector<std::uint32_t> writers;
    for (std::uint32_t index = 0; index < places_.size(); ++index) {
      if (site(index).kind != SiteKind::Load && may_be_global(index) && !changes_nothing(index) &&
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
    const auto [entry, is_new] = setters_.try_emplace(&instance);
    for (auto step = instance.steps.begin(); is_new && step != instance.steps.end(); ++step) {
      for (const std::string_view set : Effect(*step->first).sets) entry->second.emplace(set, step->first);
    }
    return entry->second.count(name) == 1 ? entry->second.find(name)->second : nullptr;
  }

  /// As atomicAdd(flag, 0).
  [[nodiscard]] bool changes_nothing(std::uint32_t index) const {
    const auto& [instance, access] = places_[index];
    if (!access->has("add") && !access->has("or") && !access->has("xor")) return false;
    const Operand& amount = access->operands.back();
    const Instruction* setter = only_setter(*instance, amount.name);
    return (setter != nullptr && setter->mnemonic == "mov" ? setter->operands.back() : amount).text == "0";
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
        if (setter->mnemonic == "add" && last.kind == Operand::Kind::Constant) {
          const std::optional<std::int64_t> more = Operand{.offset = last.text}.constant_offset();
          if (!more) break;
          *offset += *more;
        } else if (!is_one_of(setter->mnemonic, {"mov", "cvta"}) &&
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
  mutable std::map<const Instance*, std::multimap<std::string_view, const Instruction*>> setters_;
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
      parts_.push_back({&step, Effect(*step.instruction), graph.leaves(members, i)});
    }
    for (const Part& part : parts_) {
      for (const std::string_view name : part.effect.sets) setters_.emplace(name, &part);
      std::ranges::copy(accesses.with_callees(*part.step), std::back_inserter(all_steps_));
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
        if (step == part->step) wait.is_fixed = wait.is_fixed && !varies(step->instruction->address()->name);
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
    Effect effect;
    bool leaves;
  };

  [[nodiscard]] bool is_global_load(const Step& step) const {
    return accesses_.site(*step.site).kind == SiteKind::Load && accesses_.is_global(*step.site);
  }

  /// The instructions on which the end of the loop depends.
  [[nodiscard]] std::set<const Part*> deciding_parts() const {
    std::set<const Part*> found;
    std::vector<const Part*> open;
    const auto add = [&](const Part& part) {
      if (found.insert(&part).second) open.push_back(&part);
    };
    for (const Part& part : parts_) {
      if (part.leaves) add(part);
    }
    Names seen;
    bool has_all_branches = false;
    while (!open.empty()) {
      const Part& user = *open.back();
      open.pop_back();
      for (const std::string_view name : user.effect.uses) {
        if (!seen.insert(name).second) continue;
        for (auto [setter, last] = setters_.equal_range(name); setter != last; ++setter) {
          add(*setter->second);
          // Then it is the way taken through the loop that decides, as with `a && b` or `if (a) done = true`.
          const bool depends_on_way =
              name == kScratch || setters_.count(name) > 1 || setter->second->effect.uses.empty();
          if (!depends_on_way || std::exchange(has_all_branches, true)) continue;
          for (const Part& part : parts_) {
            if (part.step->instruction->mnemonic == "bra") add(part);
          }
        }
      }
    }
    return found;
  }

  /// Whether a register may hold something else in the next turn.
  [[nodiscard]] bool varies(std::string_view name) const {
    if (name == kScratch) return false;
    // While it is being worked out, meeting it again shows that it depends on itself.
    const auto [known, is_new] = varies_.try_emplace(name, true);
    if (!is_new) return known->second;
    const auto [first, last] = setters_.equal_range(name);
    return known->second = std::any_of(first, last, [&](const auto& setter) {
             const Part& part = *setter.second;
             return part.step->instruction->mnemonic == "atom" ||
                    (part.step->site && accesses_.listens(*part.step->site)) ||
                    std::ranges::any_of(part.effect.uses, [&](std::string_view used) { return varies(used); });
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
      } else if (!is_one_of(step->instruction->mnemonic,
                            {"mov", "cvt", "cvta", "setp", "bra", "nanosleep", "ld", "st"})) {
        ++arithmetic;
      }
    }
    if (plain_loads > 0 && (polls > 0 || !has_fence)) return false;
    return accesses_.is_unoptimised() || arithmetic <= kMostIdleArithmetic * (polls + plain_loads);
  }

  const Accesses& accesses_;
  std::vector<Part> parts_;
  std::multimap<std::string_view, const Part*> setters_;
  /// With those of the functions that it calls.
  std::vector<const Step*> all_steps_;
  mutable std::map<std::string_view, bool> varies_;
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

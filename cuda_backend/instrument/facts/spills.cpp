#include "cuda_backend/instrument/facts/spills.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <tuple>

#include "core/trace/site_traits.h"
#include "cuda_backend/instrument/facts/describe.h"
#include "cuda_backend/instrument/facts/fusion.h"

namespace wg::instrument {
namespace {

/// As in SpillPlan.
struct Pace {
  std::int32_t follows = -1;
  std::uint32_t turns = 1;
  /// If not, no site is known to run just as often, and this is the likeliest.
  bool is_exact = true;
};

/// Machine instructions from `first` up to `end`.
struct CodeRange {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] bool holds(std::size_t index) const { return index >= first && index < end; }
};

/// The machine code of one function, in stretches that always run together.
class PacedCode {
 public:
  PacedCode(const ptx::Instance& instance, std::span<const Site> sites, std::span<const MachineInstruction> code)
      : sites_(sites), code_(code) {
    for (const auto& [instruction, step] : instance.steps) steps_[instruction->line].push_back(&step);
    find_stretches();
    for (const MachineInstruction& instruction : code) {
      if (const std::optional<std::uint32_t> site = site_of(instruction)) ++copies_[*site];
    }
    for (const CodeRange stretch : stretches_) paces_.push_back(own_pace(stretch));
    if (instance.function->is_kernel && !stretches_.empty() && !is_in_loop(0)) paces_.front() = Pace{};
  }

  [[nodiscard]] const std::vector<CodeRange>& stretches() const { return stretches_; }

  [[nodiscard]] bool is_spill(const MachineInstruction& instruction) const {
    if (!instruction.access_kind() || instruction.space() != Space::Local) return false;
    return std::ranges::none_of(steps_at(instruction), [&](const ptx::Step* step) {
      if (!step->site || sites_[*step->site].kind != instruction.access_kind()) return false;
      const Site& site = sites_[*step->site];
      return (site.space == Space::Local || site.space == Space::Generic) && !site.machine_opcode.starts_with("LD.") &&
             !site.machine_opcode.starts_with("ST.");
    });
  }

  [[nodiscard]] std::optional<ptx::SourcePosition> position_of(const MachineInstruction& instruction) const {
    const std::span steps = steps_at(instruction);
    return steps.empty() ? std::nullopt : std::optional(steps.front()->position);
  }

  /// Its own, or else that of the nearest stretch in the same loops. Empty for one that is taken never to run.
  [[nodiscard]] std::optional<Pace> pace_of(std::size_t stretch) const {
    if (paces_[stretch]) return paces_[stretch];
    const auto rank = [&](std::size_t other) {
      return std::tuple(!run_alike(stretch, other, skips_), other > stretch,
                        std::max(stretch, other) - std::min(stretch, other));
    };
    std::optional<std::size_t> best;
    for (std::size_t other = 0; other < stretches_.size(); ++other) {
      if (paces_[other] && run_alike(stretch, other, loops_) && (!best || rank(other) < rank(*best))) best = other;
    }
    if (!best) return std::nullopt;
    Pace pace = *paces_[*best];
    pace.is_exact = pace.is_exact && run_alike(stretch, *best, skips_);
    return pace;
  }

 private:
  static bool is_jump(const MachineInstruction& instruction) { return instruction.opcode.starts_with("BRA"); }
  static bool is_exit(const MachineInstruction& instruction) { return instruction.opcode.starts_with("EXIT"); }

  void find_stretches() {
    std::map<std::string_view, std::size_t> labels;
    for (std::size_t index = 0; index < code_.size(); ++index) {
      const std::string_view label = code_[index].label;
      if (!label.empty()) labels[label.substr(0, label.size() - 1)] = index;
      if (index == 0 || !label.empty() || is_jump(code_[index - 1]) || is_exit(code_[index - 1]))
        stretches_.push_back({index, index});
      stretches_.back().end = index + 1;
    }
    for (std::size_t index = 0; index < code_.size(); ++index) {
      const std::string_view text = code_[index].text;
      if (is_exit(code_[index])) skips_.push_back({index + 1, code_.size()});
      const auto target = labels.find(text.substr(text.rfind(' ') + 1));
      if (!is_jump(code_[index]) || target == labels.end()) continue;
      if (target->second <= index) {
        loops_.push_back({target->second, index + 1});
      } else {
        skips_.push_back({index + 1, target->second});
      }
    }
  }

  [[nodiscard]] std::span<const ptx::Step* const> steps_at(const MachineInstruction& instruction) const {
    const auto found = steps_.find(instruction.ptx_line);
    return found == steps_.end() ? std::span<const ptx::Step* const>() : found->second;
  }

  /// The site that has one request each time that the instruction is reached.
  [[nodiscard]] std::optional<std::uint32_t> site_of(const MachineInstruction& instruction) const {
    for (const ptx::Step* step : steps_at(instruction)) {
      if (!step->site) continue;
      const Site& site = sites_[*step->site];
      const bool is_access = site.machine_opcode == instruction.opcode && !site.fused_across_turns;
      const bool is_barrier = site.kind == SiteKind::Barrier && instruction.opcode.starts_with("BAR");
      const bool is_branch = site.kind == SiteKind::Branch && (is_jump(instruction) || is_exit(instruction));
      if (instruction.is_guarded() ? is_branch : (is_access || is_barrier) && !step->instruction->guard)
        return step->site;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Pace> own_pace(CodeRange stretch) const {
    std::map<std::uint32_t, std::uint32_t> here;
    for (std::size_t index = stretch.first; index < stretch.end; ++index) {
      if (const std::optional<std::uint32_t> site = site_of(code_[index])) ++here[*site];
    }
    std::optional<Pace> best;
    for (const auto& [site, copies] : here) {
      const std::uint32_t all = copies_.at(site);
      // ptxas has unrolled a loop. Its longest version is taken to do all turns, and so the others none.
      const Pace pace{static_cast<std::int32_t>(site), 2 * copies > all ? copies : 0, copies == all};
      if (!best || std::tuple(pace.is_exact, pace.turns) > std::tuple(best->is_exact, best->turns)) best = pace;
    }
    return best;
  }

  [[nodiscard]] bool is_in_loop(std::size_t stretch) const {
    return std::ranges::any_of(loops_, [&](CodeRange loop) { return loop.holds(stretches_[stretch].first); });
  }

  /// Whether each of the ranges holds both stretches or neither.
  [[nodiscard]] bool run_alike(std::size_t a, std::size_t b, std::span<const CodeRange> ranges) const {
    return std::ranges::all_of(
        ranges, [&](CodeRange range) { return range.holds(stretches_[a].first) == range.holds(stretches_[b].first); });
  }

  std::span<const Site> sites_;
  std::span<const MachineInstruction> code_;
  std::map<std::uint32_t, std::vector<const ptx::Step*>> steps_;  ///< By line of PTX.
  std::vector<CodeRange> stretches_;
  std::vector<CodeRange> loops_;
  std::vector<CodeRange> skips_;                   ///< What a jump forwards, or an exit, passes over.
  std::map<std::uint32_t, std::uint32_t> copies_;  ///< By site.
  std::vector<std::optional<Pace>> paces_;         ///< By stretch.
};

/// Gives the spills that are alike in all that is known of them one site.
class SpillSites {
 public:
  explicit SpillSites(KernelPlan& plan) : plan_(plan) {}

  void add(const MachineInstruction& instruction, ptx::SourcePosition position, std::optional<Pace> pace) {
    ++plan_.kernel->spill_instructions;
    if (!pace) {
      uncounted_.insert(position.line);
      return;
    }
    if (!pace->is_exact || instruction.is_guarded()) inexact_.insert(position.line);
    if (pace->turns == 0) return;
    const SiteKind kind = instruction.access_kind().value();
    const std::uint32_t bytes = instruction.bytes();
    const auto [known, is_new] = spills_.try_emplace(
        {position.file, position.line, kind, bytes, pace->follows, pace->turns}, plan_.spills.size());
    if (is_new) {
      plan_.spills.emplace_back(static_cast<std::uint32_t>(plan_.kernel->sites.size()), pace->follows, 0, pace->turns);
      add_site(instruction, position, kind);
    }
    SpillPlan& spill = plan_.spills[known->second];
    spill = {spill.site(), spill.follows(), spill.instructions() + 1, spill.turns()};
  }

  void add_notices() {
    if (!uncounted_.empty()) {
      plan_.uncounted.push_back(fmt::format(
          "The machine code saves registers to local memory{}. That traffic is not counted.", on_lines(uncounted_)));
    }
    if (!inexact_.empty()) {
      plan_.inexact.push_back(
          fmt::format("The machine code saves registers to local memory{}. How often it does so there is an estimate.",
                      on_lines(inexact_)));
    }
  }

 private:
  void add_site(const MachineInstruction& instruction, ptx::SourcePosition position, SiteKind kind) {
    Site& site = plan_.kernel->sites.emplace_back();
    site.kind = kind;
    site.space = Space::Local;
    site.file = position.file;
    site.line = position.line;
    site.ptx_line = instruction.ptx_line;
    site.opcode = site.machine_opcode = instruction.opcode;
    site.bytes = site.machine_bytes = instruction.bytes();
    site.component_bytes = std::min(site.bytes, 4U);
    site.is_spill = true;
    plan_.origins.emplace_back();
    if (!plan_.counted_with.empty()) plan_.counted_with.push_back(-1);
  }

  using Likeness = std::tuple<std::int32_t, std::uint32_t, SiteKind, std::uint32_t, std::int32_t, std::uint32_t>;

  KernelPlan& plan_;
  std::map<Likeness, std::size_t> spills_;
  std::set<std::uint32_t> uncounted_;
  std::set<std::uint32_t> inexact_;
};

}  // namespace

void add_spills(KernelPlan& plan, const ptx::KernelCode& code, std::span<const MachineCode> machine) {
  SpillSites spills(plan);
  std::set<const ptx::Function*> seen;
  for (const ptx::Instance& instance : code.instances) {
    const std::span<const MachineInstruction> own = machine_code_of(code, instance, machine);
    const auto is_local = [](const MachineInstruction& each) {
      return each.access_kind() && each.space() == Space::Local;
    };
    if (!seen.insert(instance.function).second || std::ranges::none_of(own, is_local)) continue;
    const PacedCode paced(instance, code.sites, own);
    // Unoptimised code has no lines of PTX, and a function that several lines call has sites for each.
    const bool can_be_paced =
        !plan.kernel->debug && std::ranges::count(code.instances, instance.function, &ptx::Instance::function) == 1;
    ptx::SourcePosition position = instance.position;
    for (std::size_t stretch = 0; stretch < paced.stretches().size(); ++stretch) {
      const CodeRange range = paced.stretches()[stretch];
      const std::optional<Pace> pace = can_be_paced ? paced.pace_of(stretch) : std::nullopt;
      for (const MachineInstruction& instruction : own.subspan(range.first, range.end - range.first)) {
        position = paced.position_of(instruction).value_or(position);
        if (paced.is_spill(instruction)) spills.add(instruction, position, pace);
      }
    }
  }
  spills.add_notices();
}

}  // namespace wg::instrument

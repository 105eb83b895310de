#include "cuda_backend/instrument/clones/clone_writer.h"

#include <fmt/format.h>

#include <set>

#include "core/trace/site_traits.h"
#include "cuda_backend/instrument/clones/ptx_text.h"
#include "cuda_backend/instrument/clones/schedule_probes.h"
#include "cuda_backend/instrument/clones/site_probe.h"
#include "cuda_backend/instrument/clones/twin_probes.h"
#include "cuda_backend/instrument/instrument.h"
#include "cuda_backend/ptx/classify.h"
#include "cuda_backend/ptx/flow_graph.h"
#include "cuda_backend/ptx/scope.h"

namespace wg::instrument {
namespace {

using ptx::Instance;
using ptx::Instruction;

template <class Kind>
std::vector<const Kind*> statements_of(const ptx::Function& function) {
  std::vector<const Kind*> found;
  for (const ptx::Statement& statement : function.body) {
    if (const auto* typed = std::get_if<Kind>(&statement)) found.push_back(typed);
  }
  return found;
}

/// Debug sections refer to a function's labels and variables by name, so a clone's must differ.
Renames local_renames(const ptx::Function& function, std::string_view suffix) {
  Renames renames;
  const auto add = [&](std::string_view name) { renames[name] = fmt::format("{}{}", name, suffix); };
  for (const ptx::Variable& parameter : function.parameters) {
    if (parameter.space == ptx::StateSpace::Parameter) add(parameter.name);
  }
  for (const auto* label : statements_of<ptx::Label>(function)) add(label->name);
  for (const auto* declaration : statements_of<ptx::Declaration>(function)) {
    for (const ptx::Variable& variable : declaration->variables) {
      if (ptx::event_space(variable.space) != Space::None) add(variable.name);
    }
  }
  return renames;
}

/// The one variable that holds all of a kernel's local memory, if the kernel has just one beside that of its marks.
const ptx::Variable* local_frame(const ptx::Function& function) {
  const auto grows_stack = [](const Instruction* instruction) { return instruction->is(Mnemonic::Alloca); };
  if (!function.is_kernel || std::ranges::any_of(function.instructions(), grows_stack)) return nullptr;
  std::vector<const ptx::Variable*> locals;
  for (const auto* declaration : statements_of<ptx::Declaration>(function)) {
    for (const ptx::Variable& variable : declaration->variables) {
      if (variable.space == ptx::StateSpace::Local && variable.name != kMarkSymbol) locals.push_back(&variable);
    }
  }
  return locals.size() == 1 ? locals.front() : nullptr;
}

/// Cooperative groups keep their scratch space in the shared memory that the system reserves.
constexpr std::string_view kReservedShared = "%reserved_smem";
/// They find the counter of the grid's barrier through these registers.
constexpr std::string_view kGridWorkspace = "%envreg";

bool mentions(const ptx::KernelCode& code, std::string_view name) {
  return std::ranges::any_of(code.instances, [&](const Instance& instance) {
    return instance.function->text.find(name) != std::string_view::npos;
  });
}

/// ptxas refuses products of doubles under a lower limit. Even the largest block can have so many registers.
std::uint32_t least_register_limit(const ptx::KernelCode& code) {
  constexpr std::uint32_t kForDoubleProducts = 64;
  const auto multiplies_doubles = [](const Site& site) {
    return site.kind == SiteKind::Matrix && opcode_of(site).has(Modifier::F64);
  };
  return std::ranges::any_of(code.sites, multiplies_doubles) ? kForDoubleProducts : 0;
}

struct IndirectCall {
  const ptx::Step* step = nullptr;
  std::size_t start = 0;  ///< Of its text, within that of the block around it.
  std::size_t length = 0;
};

class CloneWriter {
 public:
  CloneWriter(const ptx::KernelCode& code, std::span<const ptx::Module> units, const ProbeLibrary& library,
              CloneRequest request)
      : code_(code),
        units_(units),
        request_(request),
        groups_(find_quick_groups(code, request.origins)),
        tally_(request.is_fully_counted ? plan_tally(code, request.origins, groups_) : TallyPlan()),
        schedule_(library, code, request.kind == CloneKind::FlatScheduled,
                  request.max_registers - std::min(request.own_registers, request.max_registers)),
        // Clones spill differently, and traces are in the probed one's local addresses.
        reports_(request.kind == CloneKind::Probed),
        avoids_reserved_shared_(!mentions(code, kReservedShared)),
        syncs_grid_(mentions(code, kGridWorkspace)),
        reaches_cluster_(mentions(code, "mapa.") || mentions(code, "shared::cluster")),
        is_twin_(mentions(code, kMarkSymbol)) {
    if (request.kind == CloneKind::Tallied) inlined_.emplace(library, tally_);
  }

  Clone write() && {
    if (inlined_ && tally_.sites.empty()) return {};
    clone_.symbol = symbol(0);
    clone_.text.resize(units_.size());
    clone_.quick_probes.resize(units_.size());
    clone_.counted_with.resize(code_.sites.size(), -1);
    for (std::size_t index = 1; index < code_.instances.size(); ++index) {
      for (std::size_t unit = 0; unit < units_.size(); ++unit) clone_.text[unit] += header(index, unit) + ";\n";
    }
    for (std::size_t index = 0; index < code_.instances.size(); ++index) {
      const Instance& instance = code_.instances[index];
      Renames renames = local_renames(*instance.function, suffix(index));
      const std::string links = is_twin_ ? link_variables(instance, units_, renames) : "";
      clone_.text[instance.unit] +=
          fmt::format("{}\n{{\n{}{}}}\n", header(index, instance.unit), links, renamed(body(instance), renames));
    }
    clone_.variables = reports_.variables();
    return std::move(clone_);
  }

 private:
  /// Whether it has a probe at every site, as a tallied clone does too.
  [[nodiscard]] bool probed() const {
    return request_.kind == CloneKind::Probed || request_.kind == CloneKind::Tallied;
  }

  /// The functions of a twin are not inlined, so they reach their callers' arrays through pointers.
  [[nodiscard]] bool guards_stack() const { return is_twin_ && code_.instances.size() > 1; }

  [[nodiscard]] std::string suffix(std::size_t index) const {
    return fmt::format("_wg{}{}{}", request_.kernel_id, "ptsf"[static_cast<int>(request_.kind)], index);
  }

  [[nodiscard]] std::string symbol(std::size_t index) const { return "warpglass_clone" + suffix(index); }

  /// As it must read in `unit`.
  [[nodiscard]] std::string header(std::size_t index, std::size_t unit) const {
    const Instance& instance = code_.instances[index];
    const ptx::Function& function = *instance.function;
    const std::string_view linkage = unit != instance.unit                     ? ".extern "
                                     : function.is_kernel || units_.size() > 1 ? ".visible "
                                                                               : "";
    std::string text =
        fmt::format("{}{} {} {}{}\n", linkage, function.is_kernel ? ".entry" : ".func", function.results_text,
                    symbol(index), renamed(function.parameters_text, local_renames(function, suffix(index))));
    if (!function.is_kernel) return text;
    // The register limit below stands in for those directives, which ptxas would weigh against it.
    for (const ptx::Tuning& tuning : function.tuning) {
      if (tuning.name != ".maxntid" && tuning.name != ".minnctapersm" && tuning.name != ".maxnreg") {
        text += fmt::format("{}\n", tuning.text);
      }
    }
    return text + fmt::format(".maxnreg {}\n", std::max(request_.max_registers, least_register_limit(code_)));
  }

  std::string body(const Instance& instance) {
    const ptx::Function& function = *instance.function;
    std::string text;
    if (probed()) {
      text = probed_prologue(code_.sites.size(), function.is_kernel) + (inlined_ ? inlined_->prologue() : "") +
             reports_.of_unit(units_[instance.unit], instance);
    } else if (function.is_kernel) {
      text = schedule_.at_entry();
    }
    if (guards_stack()) text += function.is_kernel ? stack_top_report() : stack_check();
    has_polled_ = false;
    const ptx::Variable* frame = local_frame(function);
    ptx::Scope scope(units_[instance.unit], function);
    std::vector<std::size_t> block_starts;
    std::optional<IndirectCall> indirect;
    for (const ptx::Statement& statement : function.body) {
      scope.enter(statement);
      if (const auto* instruction = std::get_if<Instruction>(&statement)) {
        const ptx::Step& step = instance.steps.at(instruction);
        if (probed() && ptx::may_jump_back(*instruction)) text += loop_check(step);
        const std::size_t start = text.size();
        text += probed() && step.site ? probe(step, scope, frame, instance) : rewrite(step);
        const auto* call = instruction->effect<ptx::Call>();
        if (call != nullptr && call->is_indirect && !block_starts.empty()) {
          indirect = {&step, start - block_starts.back(), text.size() - start};
        }
      } else if (const auto* label = std::get_if<ptx::Label>(&statement)) {
        text += fmt::format("{}:\n", label->name);
      } else if (const auto* declaration = std::get_if<ptx::Declaration>(&statement)) {
        text += fmt::format("{}\n", declaration->text);
        if (probed()) text += reports_.of_declaration(*declaration, frame, instance);
        if (guards_stack()) text += stack_top_report(*declaration, function.is_kernel);
      } else {
        const std::string_view verbatim = std::get<ptx::Verbatim>(statement).text;
        if (verbatim == "{") block_starts.push_back(text.size());
        text += fmt::format("{}\n", verbatim);
        if (verbatim != "}") continue;
        if (indirect)
          text.replace(block_starts.back(), text.npos, dispatch(*indirect, text.substr(block_starts.back())));
        indirect.reset();
        block_starts.pop_back();
      }
    }
    return text;
  }

  [[nodiscard]] std::string loop_check(const ptx::Step& step) const {
    const std::uint64_t position = static_cast<std::uint64_t>(step.position.file + 1) << 32 | step.position.line;
    // The flag is a trip to L2 away, so it is read only during one part in 64 of the time. The flush keeps the
    // counters rising while the kernel runs.
    return "{\n.reg .b32 %wg_time; .reg .pred %wg_due;\n"
           "mov.u32 %wg_time, %clock; and.b32 %wg_time, %wg_time, 0x1f800; setp.eq.b32 %wg_due, %wg_time, 0;\n"
           "@!%wg_due bra.uni wg_checked;\n" +
           (inlined_ ? inlined_->flush() : "") + call_text("loop", {{64, std::to_string(position)}}) +
           "wg_checked:\n}\n";
  }

  ProbedSite describe_site(const ptx::Step& step, std::uint32_t index, const ptx::Scope& scope,
                           const ptx::Variable* frame, const Instance& instance) {
    const Site& site = code_.sites[index];
    const auto group = groups_.find(index);
    ProbedSite probed{*step.instruction,
                      site,
                      index,
                      scope,
                      request_.origins[index],
                      group == groups_.end() ? nullptr : &group->second,
                      avoids_reserved_shared_,
                      tally_.row_of(index),
                      inlined_ ? &*inlined_ : nullptr,
                      has_polled_,
                      reaches_cluster_};
    if (site.kind == SiteKind::Load && step.instruction->form.order() == MemoryOrder::Acquire)
      has_polled_ = syncs_grid_;
    if (site.kind == SiteKind::Barrier) has_polled_ = false;
    if (probed.origin.space == Space::None && (site.space == Space::Local || site.space == Space::Generic)) {
      if (frame != nullptr) {
        probed.origin = {.space = Space::Local, .symbol = std::string(frame->name), .bytes = frame->bytes()};
      } else if (guards_stack() && !instance.function->is_kernel) {
        probed.origin = {.space = Space::Local, .symbol = std::string(kStackStart)};
      }
    }
    if (is_quick_event(*step.instruction, site)) clone_.counted_with[index] = static_cast<std::int32_t>(probed.row);
    if (probed.group != nullptr && site.machine_bytes != 0)
      clone_.counted_with[index] = static_cast<std::int32_t>(tally_.row_of(probed.group->leader));
    return probed;
  }

  std::string probe(const ptx::Step& step, const ptx::Scope& scope, const ptx::Variable* frame,
                    const Instance& instance) {
    std::vector<ProbedSite> sites;
    sites.reserve(step.site_count);
    for (std::uint32_t nth = 0; nth < step.site_count; ++nth)
      sites.push_back(describe_site(step, *step.site + nth, scope, frame, instance));
    if (is_twin_ && sites[0].site.kind == SiteKind::Store && step.instruction->address()->name == kMarkSymbol)
      return probed_mark(sites[0]);
    return probed_sites(sites, clone_.quick_probes[instance.unit]);
  }

  [[nodiscard]] std::string rewrite(const ptx::Step& step) const {
    const Instruction& instruction = *step.instruction;
    const std::string guard = guard_text(instruction);
    std::string itself = guarded_text(instruction);
    // The probes need registers in every warp.
    if (probed() && instruction.is(Mnemonic::Setmaxnreg)) return {};
    if (step.site) {
      const Site& site = code_.sites[*step.site];
      if (!traits_of(site).ends_thread) return itself;
      return schedule_.before_exit(instruction) + (site.kind == SiteKind::Trap ? guard + "exit;\n" : itself);
    }
    const auto* call = instruction.effect<ptx::Call>();
    if (call == nullptr || call->is_indirect) return itself;
    return direct_call(instruction, call->prints() ? "warpglass_print" : symbol(step.callees.front()));
  }

  /// The same call, with its guard, of another function.
  static std::string direct_call(const Instruction& instruction, std::string_view callee) {
    const ptx::Call& call = *instruction.effect<ptx::Call>();
    return fmt::format("{}call {}{}, {};\n", guard_text(instruction),
                       call.results ? fmt::format("{}, ", instruction.operand(call.results)->text) : "", callee,
                       call.arguments ? instruction.operand(call.arguments)->text : "()");
  }

  /// Pointers, in memory too, lead to the original functions; this sends each call on to the clone instead. PTX allows
  /// no branch between a call and the passing of its arguments, so the whole block around the call is repeated.
  [[nodiscard]] std::string dispatch(const IndirectCall& indirect, const std::string& block) const {
    const Instruction& instruction = *indirect.step->instruction;
    std::string text = "{\n.reg .b64 %wg_function; .reg .pred %wg_other;\n";
    for (const std::size_t callee : indirect.step->callees) {
      const std::string call = direct_call(instruction, symbol(callee));
      text += fmt::format(
          "mov.u64 %wg_function, {0}; setp.ne.u64 %wg_other, %wg_function, {1}; @%wg_other bra wg_not{2};\n"
          "{3}bra wg_called;\nwg_not{2}:\n",
          code_.instances[callee].function->name, instruction.effect<ptx::Call>()->target, callee,
          std::string(block).replace(indirect.start, indirect.length, call));
    }
    // A pointer that the program has made leads into the program's module, where a twin must not go.
    return text + (is_twin_ ? call_text("astray", {}, {}, guard_text(instruction)) : block) + "wg_called:\n}\n";
  }

  const ptx::KernelCode& code_;
  std::span<const ptx::Module> units_;
  CloneRequest request_;
  QuickGroups groups_;
  TallyPlan tally_;
  std::optional<InlineProbes> inlined_;
  ScheduleProbes schedule_;
  VariableReports reports_;
  bool avoids_reserved_shared_;
  bool syncs_grid_;
  bool reaches_cluster_;
  bool is_twin_;
  bool has_polled_ = false;
  Clone clone_;
};

}  // namespace

Clone write_clone(const ptx::KernelCode& code, std::span<const ptx::Module> units, const ProbeLibrary& library,
                  CloneRequest request) {
  return CloneWriter(code, units, library, request).write();
}

}  // namespace wg::instrument

#include "cuda_backend/build/guess/dry_kernel.h"

#include <fmt/format.h>

#include <bit>

#include "cuda_backend/cpu/decode/literals.h"
#include "cuda_backend/ptx/classify.h"
#include "cuda_backend/ptx/flow_graph.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::build::guess {
namespace {

constexpr std::uint64_t kMaxSteps = 20'000;
/// Each array has an address of its own, far from the others. Those of variables fit in 32 bits, as shared ones must.
constexpr int kVariableShift = 24;
constexpr int kArrayShift = 40;
constexpr std::size_t kMaxVariables = 254;
constexpr ptx::Type kAddress{ptx::Type::Kind::Unsigned, 8};

/// The CPU engine's arithmetic works on whole warps. The thread is their lane 0.
struct alignas(engine::cpu::kRegisterAlignment) Register {
  std::array<std::uint64_t, kWarpSize> lanes;
};

std::string special_name(std::string_view special, int axis) { return fmt::format("{}.{}", special, "xyz"[axis]); }

std::uint64_t bits_of(std::uint64_t number, ptx::Type type) {
  if (type.kind != ptx::Type::Kind::Float) return number;
  return type.bytes == 8 ? std::bit_cast<std::uint64_t>(static_cast<double>(number))
                         : std::bit_cast<std::uint32_t>(static_cast<float>(number));
}

}  // namespace

DryKernel::DryKernel(const ptx::Module& module, const ptx::Function& kernel) {
  const ptx::KernelCode code = ptx::collect_kernel({&module, 1}, 0, kernel, [](std::string_view) { return -1; });
  for (const ptx::Instance& instance : code.instances) names_read_.merge(ptx::operand_names(instance));
  for (const Site& site : code.sites) kinds_.insert(site.kind);

  const auto add_variables = [&](const ptx::Declaration& declaration) {
    for (const ptx::Variable& variable : declaration.variables) {
      if (ptx::event_space(variable.space) == Space::None || !names_read_.contains(variable.name) ||
          variables_.size() == kMaxVariables)
        continue;
      variables_.push_back(&variable);
      presets_[place_of(variable.name)] = variables_.size() << kVariableShift;
    }
  };
  std::ranges::for_each(module.declarations, add_variables);
  for (const ptx::Statement& statement : kernel.body) {
    if (const auto* declaration = std::get_if<ptx::Declaration>(&statement)) add_variables(*declaration);
  }
  const std::vector<const ptx::Instruction*> instructions = kernel.instructions();
  divides_ = std::ranges::any_of(instructions, [](const ptx::Instruction* it) {
    return it->is_one_of({Mnemonic::Div, Mnemonic::Rem}) &&
           it->type().value_or(kAddress).kind != ptx::Type::Kind::Float;
  });
  presets_[place_of("WARP_SZ")] = kWarpSize;
  for (const ptx::Instruction* instruction : instructions) steps_.push_back(read_step(*instruction, kernel));
}

bool DryKernel::reads(std::string_view special, int axis) const {
  return names_read_.contains(special_name(special, axis)) ||
         (special == "%tid" && axis == 0 && names_read_.contains("%laneid"));
}

std::uint32_t DryKernel::place_of(std::string_view name) {
  return places_.try_emplace(std::string(name), static_cast<std::uint32_t>(places_.size())).first->second;
}

std::uint32_t DryKernel::place_of(const ptx::Operand& operand, ptx::Type type) {
  if (operand.kind != ptx::Operand::Kind::Constant) return place_of(operand.name);
  std::uint64_t value = 0;
  try {
    value = engine::cpu::evaluate(operand.text, type,
                                  [this](std::string_view name, bool) { return presets_[place_of(name)]; });
  } catch (const engine::cpu::NotSupported&) {
    value = 0;  // As for all else that is not followed.
  }
  const std::uint32_t place = place_of(std::to_string(value));
  presets_[place] = value;
  return place;
}

void DryKernel::read_arithmetic(const ptx::Instruction& instruction, Step& step) {
  const std::optional<engine::cpu::Operation> operation = engine::cpu::find_operation(instruction);
  if (!operation) return;
  step.action = Action::Compute;
  step.compute = operation->compute;
  step.operands.mode = operation->mode;
  for (std::size_t i = 0; const engine::cpu::OperandUse& use : operation->uses) {
    const std::uint32_t place = use.operand != nullptr ? place_of(*use.operand, use.type) : place_of("carry");
    step.operands.offsets.at(i++) = place * sizeof(Register);
  }
}

void DryKernel::read_access(const ptx::Instruction& instruction, const ptx::Function& kernel, Step& step) {
  const ptx::LaneAccess* access = instruction.access();
  if (access == nullptr) return;
  const ptx::Operand& address = instruction.operands[access->place.address];
  if (access->place.space == ptx::StateSpace::Parameter) {
    const auto parameter = std::ranges::find(kernel.parameters, address.name, &ptx::Variable::name);
    if (parameter != kernel.parameters.end() && !parameter->is_array) step.action = Action::Argument;
    step.number = parameter - kernel.parameters.begin();
  } else if (ptx::event_space(access->place.space) != Space::None) {
    step.action = Action::Access;
    step.kind = access->kind;
    step.source = place_of(address.name);
    step.number = address.constant_offset().value_or(0);
    step.type = instruction.type().value_or(kAddress);
    step.bytes = access->bytes;
  }
}

DryKernel::Step DryKernel::read_step(const ptx::Instruction& instruction, const ptx::Function& kernel) {
  Step step;
  if (instruction.guard) {
    step.guard = place_of(instruction.guard->predicate);
    step.is_guard_negated = instruction.guard->negated;
  }
  const auto copy_if = [&](bool copies) {
    if (!copies) return;
    step.action = Action::Copy;
    step.source = place_of(instruction.operands[1], kAddress);
  };
  std::visit(
      ptx::Cases{
          [&](const ptx::Compute&) { read_arithmetic(instruction, step); },
          [&](const ptx::LaneAccess&) { read_access(instruction, kernel, step); },
          [&](const ptx::AddressChange& change) {
            using enum ptx::AddressChange::Kind;
            copy_if(change.kind == ToGeneric || change.kind == FromGeneric);
          },
          [&](const ptx::Collective& collective) { copy_if(collective.kind == ptx::Collective::Kind::Shuffle); },
          [&](const ptx::Jump& jump) {
            // A table is not followed: the thread goes straight on.
            if (jump.index) return;
            const std::optional<std::size_t> target = ptx::jump_target(instruction);
            step.action = target ? Action::Jump : Action::End;
            step.number = static_cast<std::int64_t>(target.value_or(0));
          },
          [&](const ptx::Call& call) { step.action = call.fails_assert() ? Action::Fail : Action::Clear; },
          [&](const ptx::End& end) { step.action = end.kind == ptx::End::Kind::Trap ? Action::Fail : Action::End; },
          [](const ptx::OneOf<ptx::BulkCopy, ptx::Arrive, ptx::Wait, ptx::BarrierUpkeep, ptx::Matrix, ptx::Fence,
                              ptx::Texel, ptx::Hint, ptx::Unknown> auto&) {}},
      instruction.effects.front());
  if (step.action != Action::Compute) {
    for (const std::string_view name : instruction.names_written()) step.results.push_back(place_of(name));
  }
  return step;
}

std::uint64_t DryKernel::access(const DryLaunch& launch, std::size_t at, std::uint64_t address, DryRun& run) const {
  const Step& step = steps_[at];
  const bool is_array = address >> (kArrayShift - 1) != 0;
  const int shift = is_array ? kArrayShift : kVariableShift;
  const std::uint64_t nearest = (address + (std::uint64_t{1} << (shift - 1))) >> shift;
  if (nearest == 0 || nearest > (is_array ? launch.arguments.size() : variables_.size())) return 0;
  const auto offset = static_cast<std::int64_t>(address - (nearest << shift));
  DryAccess access{.kind = step.kind, .instruction = at, .offset = offset, .end = offset + step.bytes};
  if (is_array) {
    access.parameter = static_cast<int>(nearest - 1);
  } else {
    access.variable = variables_[nearest - 1];
  }
  run.accesses.push_back(access);
  if (!is_array || step.kind != DryAccess::Kind::Read) return 0;
  const Fill fill = launch.arguments[nearest - 1].fill.value_or(Fill::Zeros);
  return bits_of(fill == Fill::Random  ? kRandomValues - 1
                 : fill == Fill::Index ? offset / std::max(step.type.bytes, 1U)
                 : fill == Fill::Ones  ? 1
                                       : 0,
                 step.type);
}

DryRun DryKernel::run(const DryLaunch& launch, Dim3 block, Dim3 thread) const {
  std::vector<Register> registers(places_.size());
  const auto value = [&](std::uint32_t place) -> std::uint64_t& { return registers[place].lanes[0]; };
  const auto set = [&](std::string_view name, std::uint64_t number) {
    if (const auto place = places_.find(name); place != places_.end()) value(place->second) = number;
  };
  for (const auto& [place, number] : presets_) value(place) = number;
  for (int axis = 0; axis < kAxes; ++axis) {
    set(special_name("%tid", axis), along(thread, axis));
    set(special_name("%ctaid", axis), along(block, axis));
    set(special_name("%ntid", axis), length_along(launch.block, axis));
    set(special_name("%nctaid", axis), length_along(launch.grid, axis));
  }
  set("%laneid", launch.block.index_of(thread) % kWarpSize);

  DryRun run;
  for (std::size_t at = 0; at < steps_.size(); ++at) {
    run.is_cut_short = ++run.steps > kMaxSteps;
    if (run.is_cut_short) break;
    const Step& step = steps_[at];
    if (step.guard && ((value(*step.guard) & 1) != 0) == step.is_guard_negated) continue;
    std::uint64_t result = 0;
    switch (step.action) {
      case Action::Compute:
        step.compute(reinterpret_cast<std::byte*>(registers.data()), step.operands, 1);
        break;
      case Action::Copy:
        result = value(step.source);
        break;
      case Action::Argument: {
        const DryArgument& argument = launch.arguments.at(step.number);
        result = argument.fill ? static_cast<std::uint64_t>(step.number + 1) << kArrayShift : argument.bits;
        break;
      }
      case Action::Access:
        result = access(launch, at, value(step.source) + step.number, run);
        break;
      case Action::Jump:
        at = static_cast<std::size_t>(step.number) - 1;
        break;
      case Action::Fail:
        run.has_failed = true;
        return run;
      case Action::End:
        return run;
      case Action::Clear:
        break;
    }
    for (const std::uint32_t place : step.results) value(place) = result;
  }
  return run;
}

}  // namespace wg::build::guess

#include "cuda_backend/twin/frame.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda_backend/ptx/classify.h"
#include "cuda_backend/ptx/scope.h"

namespace wg::twin {
namespace {

/// The compiler keeps the frame's generic address in the first, and its local one in the second.
constexpr std::string_view kFramePointer = "%SP";
constexpr std::string_view kLocalFramePointer = "%SPL";
constexpr std::uint64_t kBeyondAnyFrame = UINT32_MAX;

bool overlaps_any(const std::vector<Slot>& slots, const Slot& slot) {
  return std::ranges::any_of(slots, [&](const Slot& other) { return other.overlaps(slot); });
}

const ptx::Operand& data_of(const ptx::Instruction& instruction) {
  const ptx::LaneAccess& access = *instruction.access();
  return *instruction.operand(access.value ? access.value : access.result);
}

}  // namespace

std::optional<Slot> slot_of(const ptx::Instruction& instruction) {
  if (!instruction.is_one_of({Mnemonic::Ld, Mnemonic::St}) || instruction.access() == nullptr) return std::nullopt;
  const ptx::Operand& address = *instruction.address();
  if (address.name != kFramePointer) return std::nullopt;
  return Slot{static_cast<std::uint64_t>(address.constant_offset().value_or(0)), instruction.access()->bytes};
}

Frame::Frame(const ptx::Module& module, const ptx::Function& function, FrameContents contents)
    : contents_(std::move(contents)) {
  ptx::Scope scope(module, function);
  for (const ptx::Statement& statement : function.body) {
    scope.enter(statement);
    const auto* instruction = std::get_if<ptx::Instruction>(&statement);
    if (instruction == nullptr) continue;
    const ptx::Operand* result = instruction->result();
    if (result != nullptr && result->name == kLocalFramePointer) {
      name_ = instruction->operands.back().name;
    } else if (const std::optional<Slot> slot = slot_of(*instruction)) {
      const ptx::Operand& data = data_of(*instruction);
      const ptx::Variable* held = data.kind == ptx::Operand::Kind::Name ? scope.find(data.name) : nullptr;
      uses_.push_back({instruction, *slot, held == nullptr ? 0 : 8 * held->bytes()});
      if (data.mentions(kFramePointer)) note_exposure(*instruction);
    } else if (result == nullptr || result->name != kFramePointer) {
      note_exposure(*instruction);
    }
  }
  choose_registers();
}

void Frame::note_exposure(const ptx::Instruction& instruction) {
  const auto is_pointer = [](std::string_view name) { return name == kFramePointer || name == kLocalFramePointer; };
  if (std::ranges::none_of(instruction.names_read(), is_pointer)) return;
  const std::optional<std::int64_t> start =
      instruction.is(Mnemonic::Add) ? instruction.operands.back().number() : std::nullopt;
  if (!start) return exposed_.push_back({0, kBeyondAnyFrame});
  // A temporary has no known size, so it may reach as far as the next variable.
  Slot slot{static_cast<std::uint64_t>(*start), kBeyondAnyFrame};
  for (const Slot& variable : contents_.variables) {
    if (variable.overlaps({slot.offset, 1})) return exposed_.push_back(variable);
    if (variable.offset > slot.offset) slot.bytes = std::min(slot.bytes, variable.offset - slot.offset);
  }
  exposed_.push_back(slot);
}

/// A slot can be a register if all that reaches it takes the whole of it and nothing else.
void Frame::choose_registers() {
  std::map<Slot, bool> candidates;
  for (const Slot& scalar : contents_.scalars) candidates[scalar] = true;
  for (const Use& use : uses_) {
    bool& fits = candidates.try_emplace(use.slot, true).first->second;
    fits = fits && use.bits != 0 && use.slot.bytes <= sizeof(std::uint64_t);
  }
  std::uint64_t reached = 0;
  for (auto entry = candidates.begin(); entry != candidates.end(); ++entry) {
    const auto& [slot, fits] = *entry;
    const auto next = std::next(entry);
    const bool is_alone = reached <= slot.offset && (next == candidates.end() || !next->first.overlaps(slot));
    reached = std::max(reached, slot.end());
    if (fits && is_alone && !is_exposed(slot) && !is_in_array(slot))
      registers_[slot] = fmt::format("%twin_at{}_", slot.offset);
  }
}

bool Frame::is_exposed(const Slot& slot) const { return overlaps_any(exposed_, slot); }

bool Frame::is_in_array(const Slot& slot) const { return overlaps_any(contents_.arrays, slot); }

std::string Frame::declarations() const {
  if (name_.empty()) return {};
  std::string text = ".reg .b16 %twin_read16_; .reg .b32 %twin_read32_; .reg .b64 %twin_read64_;\n";
  for (const auto& [slot, name] : registers_) text += fmt::format(".reg .b{} {};\n", slot.register_bits(), name);
  return text +
         fmt::format(".reg .b64 {0};\nmov.u64 {0}, {1};\ncvta.local.u64 {0}, {0};\n", ptx::kUnwatchedBase, name_);
}

std::string Frame::as_move(const Use& use) const {
  const std::string_view data = data_of(*use.instruction).name;
  const std::string& own = registers_.at(use.slot);
  if (use.instruction->is(Mnemonic::St)) {
    if (use.bits == use.slot.register_bits()) return fmt::format("mov.b{} {}, {};", use.bits, own, data);
    return fmt::format("cvt.u{}.u{} {}, {};", use.slot.register_bits(), use.bits, own, data);
  }
  if (use.bits == 8 * use.slot.bytes) return fmt::format("mov.b{} {}, {};", use.bits, data, own);
  const char sign = use.instruction->type()->kind == ptx::Type::Kind::Signed ? 's' : 'u';
  return fmt::format("cvt.{0}{1}.{0}{2} {3}, {4};", sign, use.bits, 8 * use.slot.bytes, data, own);
}

void Frame::rewrite_accesses(Edits& edits) const {
  for (const Use& use : uses_) {
    if (registers_.contains(use.slot)) {
      edits.replace(use.instruction->text, as_move(use));
    } else if (!is_in_array(use.slot)) {
      edits.replace(use.instruction->address()->name, std::string(ptx::kUnwatchedBase));
    }
  }
}

Frame::Reading Frame::read(const Slot& scalar) const {
  if (const auto found = registers_.find(scalar); found != registers_.end()) return {"", found->second};
  const std::string value = fmt::format("%twin_read{}_", scalar.register_bits());
  return {fmt::format("ld.u{} {}, [{}+{}];\n", 8 * scalar.bytes, value, ptx::kUnwatchedBase, scalar.offset), value};
}

std::string Frame::write(const Slot& scalar, std::string_view value) {
  return fmt::format("st.u{} [{}+{}], {};\n", 8 * scalar.bytes, ptx::kUnwatchedBase, scalar.offset, value);
}

}  // namespace wg::twin

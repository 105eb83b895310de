#include "core/analysis/arrays/atomics.h"

#include <bit>

#include "core/analysis/arrays/components.h"
#include "core/analysis/opcodes/opcode.h"

namespace wg {

std::optional<std::uint64_t> atomic_result(const Site& site, std::uint64_t old, std::uint64_t operand) {
  const Opcode opcode = opcode_of(site);
  const std::optional<AtomicOperation> operation = opcode.operation();
  if (!operation || (site.bytes != 4 && site.bytes != 8) || site.component_bytes != site.bytes ||
      opcode.modifiers.has_any({Modifier::F16x2, Modifier::Bf16x2})) {
    return std::nullopt;
  }
  const Component type{site.value_type, site.bytes};
  const bool is_less = type.type == ValueType::Signed ? type.as_signed(operand) < type.as_signed(old) : operand < old;
  switch (*operation) {
    case AtomicOperation::Add: {
      if (!type.is_float()) return type.trimmed(old + operand);
      const double sum = type.number(old) + type.number(operand);
      return type.bytes == 8 ? std::bit_cast<std::uint64_t>(sum)
                             : std::bit_cast<std::uint32_t>(static_cast<float>(sum));
    }
    case AtomicOperation::Exchange:
      return operand;
    case AtomicOperation::And:
      return old & operand;
    case AtomicOperation::Or:
      return old | operand;
    case AtomicOperation::Xor:
      return old ^ operand;
    case AtomicOperation::Increment:
      return old >= operand ? 0 : old + 1;
    case AtomicOperation::Decrement:
      return old == 0 || old > operand ? operand : old - 1;
    case AtomicOperation::Min:
      return is_less ? operand : old;
    case AtomicOperation::Max:
      return is_less ? old : operand;
    case AtomicOperation::CompareAndSwap:
      break;
  }
  return std::nullopt;
}

bool returns_old_value(const Site& site) { return mnemonic_of(site) != Mnemonic::Red; }

}  // namespace wg

#include "core/analysis/arrays/atomics.h"

#include <bit>

#include "core/analysis/arrays/components.h"

namespace wg {

std::optional<std::uint64_t> atomic_result(const Site& site, std::uint64_t old, std::uint64_t operand) {
  const auto is = [&](const char* part) { return site.opcode.find(part) != std::string::npos; };
  if ((site.bytes != 4 && site.bytes != 8) || site.component_bytes != site.bytes || is("f16")) return std::nullopt;
  const Component type{site.value_type, site.bytes};
  if (is(".add.") && type.is_float()) {
    const double sum = type.number(old) + type.number(operand);
    return type.bytes == 8 ? std::bit_cast<std::uint64_t>(sum) : std::bit_cast<std::uint32_t>(static_cast<float>(sum));
  }
  if (is(".add.")) return type.trimmed(old + operand);
  if (is(".exch.")) return operand;
  if (is(".and.")) return old & operand;
  if (is(".or.")) return old | operand;
  if (is(".xor.")) return old ^ operand;
  if (is(".inc.")) return old >= operand ? 0 : old + 1;
  if (is(".dec.")) return old == 0 || old > operand ? operand : old - 1;
  const bool is_less = type.type == ValueType::Signed ? type.as_signed(operand) < type.as_signed(old) : operand < old;
  if (is(".min.")) return is_less ? operand : old;
  if (is(".max.")) return is_less ? old : operand;
  return std::nullopt;
}

}  // namespace wg

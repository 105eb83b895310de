#include "core/speed/instruction_work.h"

#include <algorithm>
#include <initializer_list>

#include "core/analysis/matrix/matrix_forms.h"
#include "core/analysis/matrix/tile_requests.h"

namespace wg {
namespace {

constexpr double kPlainCycles = 4;
constexpr double kDoubleCycles = 8;
constexpr double kSpecialCycles = 18;
/// Shared and constant memory, and shuffles.
constexpr double kOnChipCycles = 26;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool has_part(std::string_view opcode, std::string_view part) { return opcode.find(part) != std::string_view::npos; }

InstructionWork whole_number_work(double count, double steps = 1) {
  return {{.issued = count, .integer = count}, kPlainCycles * steps};
}

/// Divisions and roots are a guess from the special unit, and a few rounds of Newton's method.
InstructionWork single_work(std::string_view name, std::string_view opcode) {
  const auto refined = [](double issued, double fp32, double flops) {
    return InstructionWork{{.issued = issued, .fp32 = fp32, .special = 1, .fp32_flops = flops},
                           kSpecialCycles + kPlainCycles * fp32 + (issued > 4 ? 20 : 0)};
  };
  const bool is_rough = has_part(opcode, ".approx") || has_part(opcode, ".full");
  if (is_one_of(name, {"add", "sub", "mul"})) return {{.issued = 1, .fp32 = 1, .fp32_flops = 1}, kPlainCycles};
  if (is_one_of(name, {"fma", "mad"})) return {{.issued = 1, .fp32 = 1, .fp32_flops = 2}, kPlainCycles};
  if (name == "div") return is_rough ? refined(4, 1, 1) : refined(10, 5, 10);
  if (name == "sqrt" && !is_rough) return refined(11, 4, 6);
  if (name == "rcp" && !is_rough) return refined(10, 3, 5);
  if (is_one_of(name, {"sin", "cos"})) return refined(2, 1, 1);
  // Without .ftz, a test and two multiplications that are mostly skipped look after tiny numbers.
  if (is_rough) return refined(has_part(opcode, ".ftz") ? 1 : 4, 0, 0);
  return whole_number_work(1);
}

InstructionWork double_work(std::string_view name, std::string_view opcode) {
  const auto steps = [](double count, double flops) {
    return InstructionWork{{.issued = count, .fp64 = count, .fp64_flops = flops}, kDoubleCycles * count};
  };
  if (is_one_of(name, {"add", "sub", "mul"})) return steps(1, 1);
  if (is_one_of(name, {"fma", "mad"})) return steps(1, 2);
  if (has_part(opcode, ".approx")) return {{.issued = 1, .special = 1}, kSpecialCycles};
  if (!is_one_of(name, {"div", "rcp", "sqrt"})) return steps(1, 0);
  InstructionWork refined = name == "div" ? steps(8, 15) : name == "rcp" ? steps(5, 10) : steps(8, 13);
  refined.work.add({.issued = 9, .integer = 3, .special = 1, .fp32_flops = name == "div" ? 2.0 : 0.0}, 1, 1);
  refined.cycles += kSpecialCycles + 20;
  return refined;
}

InstructionWork conversion_work(std::string_view opcode) {
  if (has_part(opcode, ".f64")) return {{.issued = 1, .fp64 = 1, .special = 1}, kSpecialCycles};
  if (!has_part(opcode, ".f")) return whole_number_work(0.5);
  if (opcode.ends_with("sat.f32.f32")) return {};
  const bool is_from_word = opcode.ends_with(".f32.s32") || opcode.ends_with(".f32.u32");
  return is_from_word || has_part(opcode, "f16") ? whole_number_work(1)
                                                 : InstructionWork{{.issued = 1, .special = 1}, kSpecialCycles};
}

/// Narrower elements go faster in proportion. Doubles go at twice the speed of the double unit.
InstructionWork product_work(const ProductForm& form) {
  constexpr double kHalfBits = 16;
  /// Of the machine's own instruction, which has 16 rows, 8 columns and 16 halves.
  constexpr double kInstructionFlops = 4096;
  constexpr double kProductCycles = 32;
  const auto flops = static_cast<double>(form.flops());
  if (form.a.type == ElementType::F64) return {{.issued = 1, .fp64 = flops / (4 * kWarpSize)}, kProductCycles};
  const double halves = flops * bits_of(form.a.type) / kHalfBits;
  return {{.issued = form.by_warpgroup ? 1 : std::max(1.0, halves / kInstructionFlops), .tensor = halves},
          kProductCycles};
}

}  // namespace

void Work::add(const Work& each, double warps, double lanes) {
  for (double Work::* count : {&Work::issued, &Work::fp32, &Work::fp64, &Work::integer, &Work::special, &Work::tensor})
    this->*count += each.*count * warps;
  fp32_flops += each.fp32_flops * lanes;
  fp64_flops += each.fp64_flops * lanes;
}

InstructionWork work_of(std::string_view opcode, std::string_view operands) {
  const std::string_view name = opcode.substr(0, opcode.find('.'));
  const bool is_float = has_part(opcode, ".f32") || has_part(opcode, ".f64");
  const bool is_long = opcode.ends_with("64");
  if (name == "mov") {
    const bool is_index = has_part(operands, "%tid") || has_part(operands, "%ctaid") || has_part(operands, "%laneid");
    return is_index ? InstructionWork{{.issued = 1}, kOnChipCycles} : InstructionWork{};
  }
  // These become part of the instruction that uses their result.
  if (name == "cvta" || opcode.ends_with(".pred") || (is_float && is_one_of(name, {"neg", "abs"}))) return {};
  if (has_part(opcode, ".param")) return {{.issued = 0.75}};
  if (is_one_of(name, {"ld", "ldu", "atom", "shfl", "match", "redux", "tex"})) return {{.issued = 1}, kOnChipCycles};
  if (is_one_of(name, {"st", "red", "bra", "ret", "exit", "call", "bar", "barrier"})) return {{.issued = 1}};
  if (is_one_of(name, {"mma", "wmma", "wgmma"})) {
    if (const std::optional<ProductForm> form = product_form(opcode)) return product_work(*form);
    const std::optional<TileRequests> tile = tile_requests(opcode);
    return {{.issued = tile ? static_cast<double>(tile->requests.size()) : 1}, tile ? kOnChipCycles : 0};
  }
  if (is_one_of(name, {"ldmatrix", "movmatrix", "mbarrier"})) return {{.issued = 1}, kOnChipCycles};
  if (is_one_of(name, {"stmatrix", "cp"})) return {{.issued = 1}};
  if (name == "cvt") return conversion_work(opcode);
  if (name == "selp") return whole_number_work(is_long ? 2 : 1);
  if (has_part(opcode, ".f64")) return double_work(name, opcode);
  if (is_float) return single_work(name, opcode);
  if (has_part(opcode, "f16")) return {{.issued = 1, .fp32 = 1}, kPlainCycles};
  if (is_one_of(name, {"div", "rem"}))
    return {{.issued = 20, .fp32 = 5, .integer = 10, .special = 3}, 20 * kPlainCycles};
  if (is_one_of(name, {"popc", "clz", "brev", "bfind"})) return {{.issued = 1, .special = 1}, kSpecialCycles};
  // With the addition that follows, an address is one instruction.
  if (name == "mul" && has_part(opcode, ".wide")) return {};
  // The float unit multiplies whole numbers too, and takes some of the additions.
  if (is_one_of(name, {"mul", "mad"})) return {{.issued = is_long ? 3.0 : 1.0, .fp32 = 1}, kPlainCycles};
  if (is_one_of(name, {"add", "sub"})) return {{.issued = is_long ? 1.25 : 0.75, .integer = 0.5}, kPlainCycles};
  return whole_number_work(is_long ? 2 : 1);
}

}  // namespace wg

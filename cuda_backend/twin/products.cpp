#include "cuda_backend/twin/products.h"

#include <fmt/format.h>

#include <map>

namespace wg::twin {
namespace {

bool may_be_fused(const ptx::Instruction& instruction) {
  const std::vector<std::string_view>& words = instruction.words;
  return !instruction.guard && instruction.operands.size() == 3 && (words.back() == "f32" || words.back() == "f64") &&
         (words.size() == 2 || (words.size() == 3 && words[1] == "ftz"));
}

/// `side` is the operand of the sum or difference that is the product.
std::string fused(const ptx::Instruction& sum, std::size_t side, const ptx::Instruction& product) {
  const std::string_view type = sum.words.back();
  std::string_view factor = product.operands[1].text;
  std::string_view addend = sum.operands[3 - side].text;
  std::string negation;
  if (sum.is(Mnemonic::Sub)) {
    std::string_view& negated = side == 1 ? addend : factor;
    negation = fmt::format(".reg .{0} %twin_negated; neg.{0} %twin_negated, {1}; ", type, negated);
    negated = "%twin_negated";
  }
  return fmt::format("{{ {}fma.rn{}.{} {}, {}, {}, {}; }}", negation, sum.words.size() == 3 ? ".ftz" : "", type,
                     sum.operands[0].text, factor, product.operands[2].text, addend);
}

}  // namespace

void fuse_products(const ptx::Function& function, Edits& edits) {
  const std::vector<const ptx::Instruction*> instructions = function.instructions();
  std::map<std::string_view, int> writes;
  for (const ptx::Instruction* instruction : instructions) {
    for (const std::string_view name : instruction->names_written()) ++writes[name];
  }
  const auto is_fixed = [&](const ptx::Operand& operand) { return writes[operand.name] <= 1; };
  std::map<std::string_view, const ptx::Instruction*> products;
  for (const ptx::Instruction* instruction : instructions) {
    if (!may_be_fused(*instruction)) continue;
    if (instruction->is(Mnemonic::Mul) && std::ranges::all_of(instruction->operands, is_fixed))
      products[instruction->operands[0].name] = instruction;
    if (!instruction->is_one_of({Mnemonic::Add, Mnemonic::Sub})) continue;
    for (const std::size_t side : {1, 2}) {
      const auto product = products.find(instruction->operands[side].name);
      if (product == products.end()) continue;
      edits.replace(instruction->text, fused(*instruction, side, *product->second));
      break;
    }
  }
}

}  // namespace wg::twin

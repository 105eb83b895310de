#include "cuda_backend/cpu/arithmetic/families.h"

#include <algorithm>

#include "cuda_backend/cpu/arithmetic/mode.h"

namespace wg::engine::cpu {
namespace {

/// Removes the text up to and including the next `separator`, and returns what came before it.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

bool is_type(std::string_view modifier) { return data_type_named(modifier).has_value(); }

}  // namespace

Pattern::Pattern(std::initializer_list<std::string_view> pieces) {
  for (std::string_view piece : pieces) {
    if (mnemonic.empty()) mnemonic = take_until(piece, ' ');
    while (!piece.empty()) {
      std::string_view word = take_until(piece, ' ');
      Slot& slot = slots.emplace_back();
      slot.is_optional = word.ends_with('?');
      if (slot.is_optional) word.remove_suffix(1);
      while (!word.empty()) slot.choices.push_back(take_until(word, '|'));
    }
  }
}

bool Pattern::matches(std::span<const std::string_view> modifiers) const {
  std::vector<std::string_view> left(modifiers.begin(), modifiers.end());
  for (const Slot& slot : slots) {
    const auto found = std::ranges::find_first_of(left, slot.choices);
    if (found == left.end()) {
      if (!slot.is_optional) return false;
    } else if (is_type(*found) && std::any_of(left.begin(), found, is_type)) {
      return false;
    } else {
      left.erase(found);
    }
  }
  return left.empty();
}

void Families::add(std::initializer_list<std::string_view> pattern, std::string_view signature, Compute compute) {
  families_.push_back({pattern, signature, compute});
}

std::span<const Family> general_families() {
  static const Families kFamilies = [] {
    Families families;
    for (const auto add : {add_moves, add_integer_arithmetic, add_bit_operations, add_comparisons, add_float_arithmetic,
                           add_half_arithmetic, add_approximations, add_conversions})
      add(families);
    return families;
  }();
  return kFamilies.all();
}

}  // namespace wg::engine::cpu

#include "core/analysis/opcodes/vocabulary.h"

#include <array>
#include <span>
#include <unordered_map>

namespace wg {
namespace {

#define WG_SPELLING(name, spelling) spelling,
constexpr auto kMnemonicSpellings = std::to_array<std::string_view>({WG_MNEMONICS(WG_SPELLING)});
constexpr auto kModifierSpellings = std::to_array<std::string_view>({WG_MODIFIERS(WG_SPELLING)});
#undef WG_SPELLING

using Numbers = std::unordered_map<std::string_view, std::uint8_t>;

/// Never freed: the engines decode in the user's program, which may launch a kernel while it exits.
const Numbers& numbered(std::span<const std::string_view> spellings) {
  auto* numbers = new Numbers;
  for (const std::string_view spelling : spellings) numbers->emplace(spelling, numbers->size());
  return *numbers;
}

}  // namespace

Mnemonic mnemonic_named(std::string_view word) {
  static const Numbers& numbers = numbered(kMnemonicSpellings);
  const auto found = numbers.find(word);
  return found != numbers.end() ? static_cast<Mnemonic>(found->second) : Mnemonic::Unknown;
}

Modifier modifier_named(std::string_view word) {
  static const Numbers& numbers = numbered(kModifierSpellings);
  if (const auto found = numbers.find(word); found != numbers.end()) return static_cast<Modifier>(found->second);
  return word.starts_with("L1::") || word.starts_with("L2::") ? Modifier::CacheAdvice : Modifier::Unknown;
}

std::string_view spelling_of(Modifier modifier) {
  const auto index = static_cast<std::size_t>(modifier);
  return index < kModifierSpellings.size() ? kModifierSpellings[index] : std::string_view();
}

}  // namespace wg

#include "cuda_backend/cpu/decode/literals.h"

#include <bit>
#include <charconv>
#include <optional>
#include <string>

#include "core/trace/values.h"

namespace wg::engine::cpu {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

template <class Number, class... Format>
std::optional<Number> whole_number(std::string_view text, Format... format) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, format...);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

bool has_prefix(std::string_view text, char letter) {
  return text.size() > 2 && text[0] == '0' && (text[1] | ' ') == letter;
}

std::optional<std::uint64_t> integer(std::string_view text) {
  if (text.ends_with('U')) text.remove_suffix(1);
  if (has_prefix(text, 'x')) return whole_number<std::uint64_t>(text.substr(2), 16);
  if (has_prefix(text, 'b')) return whole_number<std::uint64_t>(text.substr(2), 2);
  return whole_number<std::uint64_t>(text, text.starts_with('0') ? 8 : 10);
}

std::optional<std::uint64_t> float_bits(std::string_view text, ptx::Type type) {
  const bool is_negated = text.starts_with('-');
  if (is_negated) text = trimmed(text.substr(1));
  std::optional<std::uint64_t> bits;
  std::uint32_t bytes = 8;
  if (has_prefix(text, 'f') || has_prefix(text, 'd')) {
    bytes = has_prefix(text, 'f') ? 4 : 8;
    bits = whole_number<std::uint64_t>(text.substr(2), 16);
  } else if (text.find('.') != text.npos || type.kind == ptx::Type::Kind::Float) {
    if (const std::optional<double> value = whole_number<double>(text)) bits = std::bit_cast<std::uint64_t>(*value);
  }
  if (!bits || type.bytes < 4) return std::nullopt;
  if (is_negated) *bits ^= std::uint64_t{1} << (8 * bytes - 1);
  if (bytes == type.bytes) return bits;
  if (bytes == 8) return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(*bits)));
  return std::bit_cast<std::uint64_t>(static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(*bits))));
}

class Sum {
 public:
  Sum(std::string_view text, const AddressOf& address_of) : text_(text), rest_(text), address_of_(address_of) {}

  std::uint64_t whole() {
    const std::uint64_t value = sum(false);
    if (!trimmed(rest_).empty()) fail();
    return value;
  }

 private:
  [[noreturn]] void fail() const { throw NotSupported("the expression " + std::string(text_)); }

  bool take_if(char symbol) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::uint64_t sum(bool generic) {
    for (std::uint64_t value = term(generic);;) {
      if (take_if('+')) {
        value += term(generic);
      } else if (take_if('-')) {
        value -= term(generic);
      } else {
        return value;
      }
    }
  }

  std::uint64_t rest_of_group(bool generic) {
    const std::uint64_t value = sum(generic);
    if (!take_if(')')) fail();
    return value;
  }

  std::uint64_t term(bool generic) {
    if (take_if('+')) return term(generic);
    if (take_if('-')) return 0 - term(generic);
    if (take_if('~')) return ~term(generic);
    if (take_if('(')) return rest_of_group(generic);
    const std::string_view word = rest_.substr(0, rest_.find_first_of("+-*/<>&|^() \t\r\n"));
    rest_.remove_prefix(word.size());
    if (word.empty()) fail();
    if (word == "WARP_SZ") return kWarpSize;
    if (word == "generic" && take_if('(')) return rest_of_group(true);
    if (word[0] < '0' || word[0] > '9') return address_of_(word, generic);
    const std::optional<std::uint64_t> number = integer(word);
    if (!number) fail();
    // `0xFF00(address)` is one byte of an address, which is how a packed struct holds a pointer.
    return *number != 0 && take_if('(') ? (rest_of_group(generic) & *number) >> std::countr_zero(*number) : *number;
  }

  std::string_view text_;
  std::string_view rest_;
  const AddressOf& address_of_;
};

}  // namespace

std::uint64_t evaluate(std::string_view text, ptx::Type type, const AddressOf& address_of) {
  text = trimmed(text);
  if (const std::optional<std::uint64_t> bits = float_bits(text, type)) return *bits;
  return Sum(text, address_of).whole();
}

}  // namespace wg::engine::cpu

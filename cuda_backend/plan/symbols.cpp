#include "cuda_backend/plan/symbols.h"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <utility>

namespace wg {
namespace {

std::string demangle(std::string_view symbol) {
  // With relocatable device code, nvcc puts the unit's identity in front of static names.
  const std::size_t mangled = symbol.find("__Z");
  if (symbol.starts_with("__nv_static_") && mangled != std::string_view::npos) symbol.remove_prefix(mangled + 1);
  if (!symbol.starts_with("_Z")) return std::string(symbol);
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : std::string(symbol);
}

/// The positions of `wanted` that are outside all brackets, or are an outermost opening bracket.
std::vector<std::size_t> outer_positions(std::string_view text, char wanted) {
  std::vector<std::size_t> positions;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (depth == 0 && text[i] == wanted) positions.push_back(i);
    if (std::string_view("(<[{").find(text[i]) != std::string_view::npos) ++depth;
    if (std::string_view(")>]}").find(text[i]) != std::string_view::npos) --depth;
  }
  return positions;
}

std::string_view after_last(std::string_view text, char separator) {
  const std::vector<std::size_t> positions = outer_positions(text, separator);
  return positions.empty() ? text : text.substr(positions.back() + 1);
}

std::uint32_t size_of_scalar(std::string_view type) {
  static constexpr std::array<std::pair<std::string_view, std::uint32_t>, 29> kSizes{{
      {"bool", 1},     {"char", 1},    {"uchar", 1},     {"int8_t", 1},   {"uint8_t", 1},       {"short", 2},
      {"ushort", 2},   {"int16_t", 2}, {"uint16_t", 2},  {"__half", 2},   {"half", 2},          {"__nv_bfloat16", 2},
      {"int", 4},      {"uint", 4},    {"unsigned", 4},  {"int32_t", 4},  {"uint32_t", 4},      {"float", 4},
      {"long", 8},     {"ulong", 8},   {"long long", 8}, {"longlong", 8}, {"ulonglong", 8},     {"int64_t", 8},
      {"uint64_t", 8}, {"size_t", 8},  {"double", 8},    {"long int", 8}, {"long long int", 8},
  }};
  for (const std::string_view prefix : {"std::", "unsigned ", "signed "}) {
    if (type.starts_with(prefix)) type.remove_prefix(prefix.size());
  }
  const auto* found = std::ranges::find(kSizes, type, &std::pair<std::string_view, std::uint32_t>::first);
  return found == kSizes.end() ? 0 : found->second;
}

}  // namespace

Signature signature_of(std::string_view symbol) {
  const std::string text = demangle(symbol);
  const std::vector<std::size_t> parentheses = outer_positions(text, '(');
  if (parentheses.empty() || !text.ends_with(')')) return {text, text, std::nullopt};

  const std::string_view name = after_last(std::string_view(text).substr(0, parentheses.back()), ' ');
  const std::string_view last = after_last(name, ':');
  const std::string list = text.substr(parentheses.back() + 1, text.size() - parentheses.back() - 2);
  std::vector<std::string> types;
  std::size_t start = 0;
  for (const std::size_t comma : outer_positions(list, ',')) {
    types.push_back(list.substr(start, comma - start));
    start = comma + 2;
  }
  if (start < list.size()) types.push_back(list.substr(start));
  return {std::string(name), std::string(last.substr(0, last.find('<'))), std::move(types)};
}

std::string variable_name_of(std::string_view symbol) { return std::string(after_last(demangle(symbol), ':')); }

std::string plain_type(std::string_view type) {
  std::string spaced;
  for (const char c : type) spaced += c == '*' ? std::string(" * ") : std::string(1, c);
  std::istringstream words(spaced);
  std::string plain;
  for (std::string word; words >> word;) {
    if (word == "const" || word == "volatile" || word == "restrict" || word.starts_with("__restrict")) continue;
    plain += plain.empty() || word == "*" ? word : " " + word;
  }
  return plain;
}

std::optional<std::string> pointee_of(std::string_view type) {
  std::string plain = plain_type(type);
  // A pointer to rows, "float (*) [16]", leads to floats.
  if (const std::size_t rows = plain.find(" (* ) ["); rows != std::string::npos) return plain.substr(0, rows);
  if (!plain.ends_with('*')) return std::nullopt;
  plain.pop_back();
  return plain;
}

std::uint32_t size_of_type(std::string_view type) {
  if (type.ends_with('*')) return sizeof(void*);
  if (!type.empty() && type.back() >= '1' && type.back() <= '4') {
    return size_of_scalar(type.substr(0, type.size() - 1)) * static_cast<std::uint32_t>(type.back() - '0');
  }
  return size_of_scalar(type);
}

}  // namespace wg

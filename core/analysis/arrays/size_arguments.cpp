#include "core/analysis/arrays/size_arguments.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string_view>

namespace wg {
namespace {

using Role = SizeArguments::Role;

Role role_of(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
  };
  if (has({"pitch", "stride"}) || name.starts_with("ld")) return Role::Pitch;
  if (has({"step", "offset", "shift", "chunk", "per", "radius", "iter", "half", "gap", "block", "tile", "thread",
           "seed", "factor", "value"})) {
    return Role::Step;
  }
  if (has({"width", "cols", "columns"}) || name == "w" || name == "nx") return Role::Width;
  return has({"height", "rows"}) || name == "h" || name == "ny" ? Role::Height : Role::Size;
}

bool is_length(Role role) { return role != Role::Pitch && role != Role::Step; }

}  // namespace

SizeArguments::SizeArguments(std::span<const std::string> arguments, std::span<const Parameter> parameters) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter parameter = i < parameters.size() ? parameters[i] : Parameter{};
    if (parameter.type.ends_with("float") || parameter.type.ends_with("double")) continue;
    std::int64_t number = 0;
    const char* end = arguments[i].data() + arguments[i].size();
    if (std::from_chars(arguments[i].data(), end, number).ptr == end && number > 1)
      arguments_.push_back({number, role_of(parameter.name)});
  }
}

bool SizeArguments::is_size(std::int64_t number) const {
  return std::ranges::any_of(arguments_, [&](Argument each) { return each.number == number && is_length(each.role); });
}

bool SizeArguments::has(std::int64_t number, Role role) const {
  return std::ranges::any_of(arguments_, [&](Argument each) { return each.number == number && each.role == role; });
}

std::vector<std::int64_t> SizeArguments::sizes() const {
  std::vector<std::int64_t> numbers;
  for (const Argument each : arguments_) {
    if (is_length(each.role)) numbers.push_back(each.number);
  }
  return numbers;
}

}  // namespace wg

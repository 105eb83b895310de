#include "cuda_backend/debug/debug_info.h"

#include <algorithm>
#include <charconv>

namespace wg::debug {
namespace {

const Variable* find_placed(const std::vector<Variable>& variables, std::string_view stable) {
  const auto found = std::ranges::find_if(variables, [&](const Variable& variable) {
    return !variable.places.empty() && variable.places.front().storage > Storage::Parameter &&
           stable_symbol(variable.places.front().name) == stable;
  });
  return found == variables.end() ? nullptr : &*found;
}

const Variable* find_placed(const Scope& scope, std::string_view stable) {
  if (const Variable* own = find_placed(scope.variables, stable)) return own;
  for (const Scope& inner : scope.scopes) {
    if (const Variable* found = find_placed(inner, stable)) return found;
  }
  return nullptr;
}

/// Removes each name that starts with `start`, together with the length that is written before it. The name before
/// may end in a digit, and no such name is as long as 1000.
void remove_names(std::string& symbol, std::string_view start) {
  for (std::size_t at = symbol.find(start); at != std::string::npos; at = symbol.find(start, at)) {
    std::size_t digits = 0;
    std::size_t length = 0;
    while (length < start.size() && digits < std::min<std::size_t>(at, 3)) {
      ++digits;
      std::from_chars(&symbol[at - digits], &symbol[at], length);
    }
    if (length < start.size()) return;
    at -= digits;
    symbol.erase(at, digits + length);
  }
}

/// With relocatable code, a static name has "__nv_static_N_", N characters and "_" before it.
std::string_view without_static_prefix(std::string_view symbol) {
  constexpr std::string_view kPrefix = "__nv_static_";
  if (!symbol.starts_with(kPrefix)) return symbol;
  std::size_t length = 0;
  const char* end = std::from_chars(symbol.data() + kPrefix.size(), symbol.end(), length).ptr;
  return symbol.substr(std::min<std::size_t>(symbol.size(), end - symbol.data() + length + 2));
}

}  // namespace

const Type& DebugInfo::plain(TypeId type) const {
  while (types[type].kind == TypeKind::Alias) type = types[type].inner;
  return types[type];
}

const Scope* DebugInfo::function(std::string_view symbol) const {
  if (const auto found = functions.find(symbol); found != functions.end()) return &found->second;
  const std::string stable = stable_symbol(symbol);
  const auto found =
      std::ranges::find_if(functions, [&](const auto& one) { return stable_symbol(one.first) == stable; });
  return found == functions.end() ? nullptr : &found->second;
}

const Variable* DebugInfo::variable(std::string_view symbol) const {
  const std::string stable = stable_symbol(symbol);
  if (const Variable* outside = find_placed(variables, stable)) return outside;
  for (const auto& [name, body] : functions) {
    if (const Variable* inside = find_placed(body, stable)) return inside;
  }
  return nullptr;
}

std::string stable_symbol(std::string_view symbol) {
  std::string stable(without_static_prefix(symbol));
  remove_names(stable, "_INTERNAL_");
  remove_names(stable, "_GLOBAL__N_");
  return stable;
}

}  // namespace wg::debug

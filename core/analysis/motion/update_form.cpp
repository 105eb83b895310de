#include "core/analysis/motion/update_form.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <ranges>
#include <set>
#include <string>

namespace wg {
namespace {

/// Without comments, blanks, subscripts and what is in parentheses: "if()x[]=x[]+1;".
std::string bare_statements(std::string_view source, std::uint32_t first_line, std::uint32_t last_line) {
  std::string bare;
  std::uint32_t number = 0;
  int depth = 0;
  for (const auto part : std::views::split(source, '\n')) {
    if (++number < first_line) continue;
    if (number > last_line) break;
    const std::string_view line(part.begin(), part.end());
    for (const char letter : line.substr(0, line.find("//"))) {
      if (letter == ')' || letter == ']') depth = std::max(0, depth - 1);
      if (depth == 0 && std::isspace(static_cast<unsigned char>(letter)) == 0)
        bare += letter == '{' || letter == '}' ? ';' : letter;
      if (letter == '(' || letter == '[') ++depth;
    }
  }
  return bare;
}

/// Empty for one that changes no value.
std::optional<UpdateForm> form_of_statement(std::string_view statement) {
  const std::size_t equals = statement.find('=');
  const auto has = [](std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
  };
  if (equals == std::string_view::npos || equals == 0)
    return has(statement, "++") || has(statement, "--") ? std::optional(UpdateForm::Adds) : std::nullopt;
  const char sign = statement[equals - 1];
  if (sign == '+' || sign == '-') return UpdateForm::Adds;
  if (sign == '*') return UpdateForm::Multiplies;
  if (has("/%&|^<>", {&sign, 1})) return UpdateForm::Unknown;
  std::string_view left = statement.substr(0, equals);
  if (const std::size_t guard = left.rfind("()"); guard != std::string_view::npos) left.remove_prefix(guard + 2);
  std::string_view right = statement.substr(equals + 1);
  if (!left.empty() && right.starts_with(left) && right.size() > left.size()) {
    const std::string_view rest = right.substr(left.size());
    if (has("+-", rest.substr(0, 1)) && rest.find_first_of("?<>&|^") == std::string_view::npos && !has(rest, left))
      return UpdateForm::Adds;
    if (rest[0] == '*' && rest.find_first_of("+-/%?<>&|^") == std::string_view::npos && !has(rest, left))
      return UpdateForm::Multiplies;
  }
  if (right.starts_with('*')) right.remove_prefix(1);
  if (right.find_first_of("-*/%(?<>&|^!~") != std::string_view::npos) return UpdateForm::Unknown;
  const std::size_t plus = right.find('+');
  if (plus == std::string_view::npos) return std::nullopt;
  return right.substr(0, plus) == right.substr(plus + 1) ? UpdateForm::Unknown : UpdateForm::Adds;
}

}  // namespace

UpdateForm update_form(std::string_view source, std::uint32_t load_line, std::uint32_t store_line) {
  const std::string bare = bare_statements(source, load_line, store_line);
  std::set<UpdateForm> forms;
  for (const auto part : std::views::split(bare, ';')) {
    if (const std::optional<UpdateForm> form = form_of_statement({part.begin(), part.end()})) forms.insert(*form);
  }
  return forms.size() == 1 ? *forms.begin() : UpdateForm::Unknown;
}

}  // namespace wg

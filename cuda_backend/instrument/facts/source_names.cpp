#include "cuda_backend/instrument/facts/source_names.h"

#include <algorithm>
#include <charconv>

#include "cuda_backend/plan/symbols.h"

namespace wg::instrument {
namespace {

struct Declarator {
  std::string_view name;
  std::string type;  ///< What stands before the name.
  std::uint32_t rank = 0;
};

bool is_specifier(std::string_view text) {
  return text == "extern" || text == "static" || text == "__shared__" || text == "__device__" ||
         text == "__constant__" || text == "__managed__" || text == "__grid_constant__" || text == "struct";
}

Declarator read_declarator(Words words) {
  std::vector<std::string_view> before;
  Declarator declarator;
  int depth = 0;
  for (std::size_t i = 0; i < words.size() && (depth > 0 || words[i].text != "="); ++i) {
    const std::string_view text = words[i].text;
    const bool is_attribute = i + 2 < words.size() && words[i + 1].text == "(" && words[i + 2].text != "*";
    if (text == "(" && i + 2 < words.size() && words[i + 1].text == "*" && depth == 0) {
      // A pointer to rows or to a function.
      before.insert(before.end(), {"*", words[i + 2].text});
      break;
    }
    if (text == "[" && depth == 0) ++declarator.rank;
    if (text == "(" || text == "[") ++depth;
    if (depth == 0 && !is_specifier(text) && !is_attribute) before.push_back(text);
    if (text == ")" || text == "]") --depth;
  }
  if (!before.empty() && is_name(before.back())) {
    declarator.name = before.back();
    before.pop_back();
  }
  for (const std::string_view text : before) {
    if (is_name(text) && !declarator.type.empty() && declarator.type.back() != ':' && declarator.type.back() != '<') {
      declarator.type += ' ';
    }
    declarator.type += text;
  }
  return declarator;
}

std::optional<Declared> find_variable(Words words, std::uint32_t from_line, std::string_view name) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view text = words[i].text;
    if (words[i].line < from_line || !is_specifier(text) || !text.starts_with("__")) continue;
    std::string type;
    for (const Words part : list_at(words.subspan(i))) {
      const Declarator declarator = read_declarator(part);
      if (type.empty()) type = plain_type(declarator.type);
      if (declarator.name == name) return Declared{type, declarator.rank};
    }
  }
  return std::nullopt;
}

}  // namespace

void Declared::describe(Array& array) const {
  array.type = type;
  array.rank = rank;
  array.element_bytes = size_of_type(type);
}

SourceNames::SourceNames(std::span<const SourceFile> files) {
  for (const SourceFile& file : files) files_.push_back(words_of(file.text));
}

std::vector<Parameter> SourceNames::parameters(std::int32_t file, std::uint32_t line,
                                               std::string_view identifier) const {
  constexpr std::uint32_t kSlackLines = 3;
  if (file < 0) return {};
  const Words words = files_[file];
  for (std::size_t i = 0; i + 1 < words.size() && words[i].line <= line + kSlackLines; ++i) {
    if (words[i].line < line || words[i].text != identifier) continue;
    // An explicit specialisation has its template arguments in between.
    Words rest = words.subspan(i + 1);
    if (rest.front().text == "<") rest = {std::ranges::find(rest, "(", &Word::text), rest.end()};
    if (rest.empty() || rest.front().text != "(") continue;
    std::vector<Parameter> parameters;
    for (const Words part : list_at(rest.subspan(1))) {
      const Declarator declarator = read_declarator(part);
      const bool is_unnamed = plain_type(declarator.type).empty() || size_of_type(declarator.name) > 0;
      Parameter& parameter = parameters.emplace_back();
      parameter.name = is_unnamed ? "" : declarator.name;
      parameter.type = is_unnamed ? declarator.name : declarator.type + (declarator.rank > 0 ? "*" : "");
    }
    return parameters;
  }
  return {};
}

std::optional<Declared> SourceNames::variable(std::int32_t file, std::uint32_t line, std::string_view name) const {
  if (file >= 0) {
    if (auto found = find_variable(files_[file], line, name)) return found;
  }
  for (const std::vector<Word>& words : files_) {
    if (auto found = find_variable(words, 0, name)) return found;
  }
  return std::nullopt;
}

std::optional<std::pair<std::string, Declared>> SourceNames::local_array(std::int32_t file, std::uint32_t line,
                                                                         std::uint64_t bytes) const {
  if (file < 0) return std::nullopt;
  const Words words = files_[file];
  std::optional<std::pair<std::string, Declared>> found;
  int depth = 0;
  for (auto word = std::ranges::lower_bound(words, line, {}, &Word::line); word != words.end(); ++word) {
    depth += word->text == "{" ? 1 : 0;
    if (word->text == "}" && --depth <= 0) break;
    if (depth == 0 || (word->text != "{" && word->text != "}" && word->text != ";")) continue;
    const std::vector<Words> parts = list_at({word + 1, words.end()});
    if (parts.empty() || is_specifier(parts[0][0].text)) continue;
    const Declarator declarator = read_declarator(parts[0]);
    const std::string type = plain_type(declarator.type);
    std::uint64_t size = size_of_type(type);
    for (std::size_t i = 0; i + 2 < parts[0].size() && parts[0][i].text != "="; ++i) {
      if (parts[0][i].text != "[") continue;
      std::uint64_t length = 0;
      if (parts[0][i + 2].text == "]")
        std::from_chars(parts[0][i + 1].text.begin(), parts[0][i + 1].text.end(), length);
      size *= length;
    }
    if (declarator.rank == 0 || size != bytes) continue;
    if (found) return std::nullopt;
    found = {std::string(declarator.name), {type, declarator.rank}};
  }
  return found;
}

}  // namespace wg::instrument

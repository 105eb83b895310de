#include "core/source/file_reader.h"

#include <algorithm>

#include "core/source/declaration_reader.h"
#include "core/source/function_reader.h"

namespace wg {
namespace {

bool has_token(SourceTokens tokens, std::string_view text) {
  return std::ranges::find(tokens, text, &SourceToken::text) != tokens.end();
}

/// `head` is what stands before a brace. Empty unless that is a function's.
std::optional<FunctionHead> function_head(SourceTokens head) {
  FunctionHead found{.all = head};
  if (head.size() > 1 && head[0].text == "template") {
    found.template_parameters = head.subspan(1, group_length(head.subspan(1)));
    head = head.subspan(1 + found.template_parameters.size());
  }
  for (std::size_t at = 1; at < head.size() && (head[at].text != "=" || head[at - 1].text == "operator"); ++at) {
    if (head[at].text != "(") continue;
    const std::string_view before = head[at - 1].text;
    const std::size_t length = group_length(head.subspan(at));
    // Attributes such as __launch_bounds__ have brackets too, and so has the name of operator().
    if (!before.ends_with("__") && before != "alignas" && before != "operator") {
      const auto name = std::find_if(head.rend() - static_cast<std::ptrdiff_t>(at), head.rend(),
                                     [&](const auto& token) { return before != ">" || token.text == "<"; });
      const auto named = static_cast<std::size_t>(head.rend() - name) - (before == ">" ? 2 : 1);
      if (named >= head.size()) return std::nullopt;
      found.name = head[named].text;
      found.result = head.first(named);
      found.parameters = head.subspan(at, length);
      return found;
    }
    at += length - 1;
  }
  return std::nullopt;
}

void add_globals(std::vector<NameDeclaration> declared, std::int32_t file, SourceProgram& program) {
  for (NameDeclaration& declaration : declared) {
    declaration.file = file;
    program.declarations.push_back(std::move(declaration));
  }
}

}  // namespace

void note_types(SourceTokens tokens, KnownNames& names) {
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    const std::string_view word = tokens[at].text;
    const bool names_next = word == "struct" || word == "class" || word == "enum" || word == "union" ||
                            (word == "typename" && tokens[at + 2].text != "::") ||
                            (word == "using" && tokens[at + 2].text == "=");
    if (names_next && tokens[at + 1].is_identifier()) names.types.insert(tokens[at + 1].text);
    if (word != "typedef") continue;
    std::size_t end = at;
    while (end < tokens.size() && tokens[end].text != ";")
      end += tokens[end].text == "{" ? group_length(tokens.subspan(end)) : 1;
    if (tokens[end - 1].is_identifier()) names.types.insert(tokens[end - 1].text);
  }
}

void read_file(SourceTokens tokens, std::int32_t file, const KnownNames& names, SourceProgram& program) {
  // For each open brace, whether it is a class's.
  std::vector<bool> in_class{false};
  for (std::size_t start = 0, at = 0; at < tokens.size();) {
    const std::string_view text = tokens[at].text;
    const SourceTokens head = tokens.subspan(start, at - start);
    const SourceTokens group = tokens.subspan(at, text == "{" || text == "(" ? group_length(tokens.subspan(at)) : 1);
    at += group.size();
    if (text == ";") {
      std::vector<NameDeclaration> declared = declarations_in(tokens.subspan(start, head.size() + 1), names);
      // Each object has a value of its own for a member.
      for (NameDeclaration& member : declared) member.type.is_const &= !in_class.back() || member.type.is_stored;
      add_globals(std::move(declared), file, program);
    } else if (text == "}") {
      if (in_class.size() > 1) in_class.pop_back();
    } else if (text != "{") {
      // `public:` is a declaration by itself.
      if (text != ":" || head.size() != 1) continue;
    } else if (has_token(head, "enum")) {
      add_globals(enumerators_in(group, names), file, program);
    } else if (const std::optional<FunctionHead> function = function_head(head)) {
      read_function(*function, group, file, names, program);
    } else if (const bool is_class = has_token(head, "struct") || has_token(head, "class") || has_token(head, "union");
               is_class || has_token(head, "namespace") || (head.size() == 2 && head[0].text == "extern")) {
      in_class.push_back(is_class);
      at -= group.size() - 1;
    } else {
      continue;
    }
    start = at;
  }
}

}  // namespace wg

#include "core/source/tokens.h"

#include <algorithm>
#include <array>

namespace wg {
namespace {

/// So that macros which double at each level cannot fill the memory.
constexpr std::size_t kMostExpansions = 50'000;
constexpr std::size_t kMostExpandedTokens = 4'000;
constexpr std::size_t kDeepestMacro = 24;

bool starts_with_digit(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }

bool touches(std::string_view left, std::string_view right) { return left.data() + left.size() == right.data(); }

/// Whether `next` goes on with the token `text`, which it touches.
bool continues(std::string_view text, std::string_view next) {
  constexpr std::array<std::string_view, 22> kLong{"++", "--", "<<", ">>", "<=", ">=", "==", "!=",  "&&",  "||", "+=",
                                                   "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "->", "::"};
  if (text == ".") return starts_with_digit(next);
  if (starts_with_digit(text) || (text.size() > 1 && text[0] == '.')) {
    const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
    const bool ends_in_exponent = !is_hex && (text.ends_with('e') || text.ends_with('E'));
    return ends_in_exponent ? next == "-" || next == "+" : text.ends_with('-') || text.ends_with('+');
  }
  return !is_name(text) && std::ranges::count(kLong, std::string_view(text.data(), text.size() + next.size())) != 0;
}

/// The directive that `tokens` start with, without its backslashes. Takes it from them.
std::vector<SourceToken> take_directive(SourceTokens& tokens) {
  std::vector<SourceToken> directive;
  for (std::uint32_t line = tokens.front().line; !tokens.empty() && tokens.front().line <= line;
       tokens = tokens.subspan(1)) {
    if (tokens.front().text == "\\") {
      ++line;
    } else {
      directive.push_back(tokens.front());
    }
  }
  return directive;
}

/// `call` starts at its bracket and ends with the partner.
std::vector<SourceTokens> arguments_of(SourceTokens call) {
  std::vector<SourceTokens> arguments;
  std::size_t start = 1;
  for (std::size_t at = 1; at < call.size(); at += call[at].text == "(" ? group_length(call.subspan(at)) : 1) {
    if (call[at].text != "," && at + 1 != call.size()) continue;
    arguments.push_back(call.subspan(start, at - start));
    start = at + 1;
  }
  return arguments;
}

enum class Taken { Yes, No, Perhaps };

}  // namespace

bool SourceToken::is_identifier() const {
  return !text.empty() && is_name(text) && !starts_with_digit(text) && !text.ends_with('"');
}

std::vector<SourceToken> tokens_of(Words words) {
  std::vector<SourceToken> tokens;
  for (const Word& word : words) {
    if (!tokens.empty() && touches(tokens.back().text, word.text) && continues(tokens.back().text, word.text)) {
      SourceToken& last = tokens.back();
      last.spelled = last.text = {last.text.data(), last.text.size() + word.text.size()};
    } else {
      tokens.push_back({.text = word.text, .spelled = word.text, .line = word.line});
    }
  }
  return tokens;
}

std::size_t group_length(SourceTokens tokens) {
  const std::string_view open = tokens.front().text;
  const std::string_view close = open == "(" ? ")" : open == "{" ? "}" : open == "[" ? "]" : ">";
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    depth += text == open ? 1 : text == close ? -1 : open == "<" && text == ">>" ? -2 : 0;
    if (depth <= 0) return at + 1;
  }
  return tokens.size();
}

struct MacroExpander::Expansion {
  std::size_t file = 0;
  /// The macros that are being expanded, which do not expand again.
  std::vector<std::string_view> open;
  std::uint32_t uses = 0;
};

MacroExpander::MacroExpander(std::span<const std::string_view> files) {
  for (const std::string_view text : files) read_file(text);
}

void MacroExpander::read_file(std::string_view text) {
  const std::vector<SourceToken> all = tokens_of(words_of(text, Quoted::Kept));
  std::vector<SourceToken> code;
  std::vector<Taken> conditions;
  std::string_view guard;
  for (SourceTokens rest = all; !rest.empty();) {
    const bool is_skipped = std::ranges::count(conditions, Taken::No) != 0;
    if (rest.front().text != "#") {
      if (!is_skipped && rest.front().text != "\\") code.push_back(rest.front());
      rest = rest.subspan(1);
      continue;
    }
    const std::vector<SourceToken> directive = take_directive(rest);
    const std::string_view word = directive.size() > 1 ? directive[1].text : "";
    const std::string_view only = directive.size() == 3 ? directive[2].text : "";
    if (word.starts_with("if")) {
      conditions.push_back(only == "0" ? Taken::No : only == "1" ? Taken::Yes : Taken::Perhaps);
    } else if (word.starts_with("el") && !conditions.empty()) {
      Taken& taken = conditions.back();
      taken = taken == Taken::Yes ? Taken::No : taken == Taken::No && word == "else" ? Taken::Yes : Taken::Perhaps;
    } else if (word == "endif" && !conditions.empty()) {
      conditions.pop_back();
    } else if ((word == "define" || word == "undef") && directive.size() > 2 && !is_skipped) {
      // What a header's guard encloses is always compiled.
      if (!guard.empty() && only == guard && code.empty()) conditions.back() = Taken::Yes;
      define(directive, std::ranges::count(conditions, Taken::Perhaps) != 0);
    }
    guard = word == "ifndef" ? only : "";
  }
  code_.push_back(std::move(code));
}

void MacroExpander::define(SourceTokens directive, bool is_doubtful) {
  const std::string_view name = directive[2].text;
  SourceTokens rest = directive.subspan(3);
  Macro macro{.file = code_.size(),
              .line = directive[0].line,
              .has_parameters = !rest.empty() && rest[0].text == "(" && touches(name, rest[0].text),
              .is_doubtful = is_doubtful,
              .is_undefined = directive[1].text == "undef"};
  if (macro.has_parameters) {
    const std::size_t length = group_length(rest);
    for (const SourceToken& token : rest.first(length)) {
      if (token.is_identifier()) macro.parameters.push_back(token.text);
    }
    rest = rest.subspan(length);
  }
  macro.body.assign(rest.begin(), rest.end());
  const auto [first, end] = macros_.equal_range(name);
  for (auto other = first; other != end; ++other) {
    if (other->second.file != macro.file) other->second.is_doubtful = macro.is_doubtful = true;
  }
  macros_.emplace(name, std::move(macro));
}

const MacroExpander::Macro* MacroExpander::find(std::string_view name, std::size_t file, std::uint32_t line) const {
  const Macro* found = nullptr;
  const auto [first, end] = macros_.equal_range(name);
  for (auto entry = first; entry != end; ++entry) {
    const Macro& macro = entry->second;
    if (macro.file == file ? macro.line <= line : found == nullptr) found = &macro;
  }
  return found != nullptr && !found->is_undefined ? found : nullptr;
}

void MacroExpander::expand(SourceTokens tokens, Expansion& expansion, std::vector<SourceToken>& out) const {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const SourceToken& use = tokens[at];
    const bool is_inner = !expansion.open.empty();
    const bool may_expand = use.is_identifier() && std::ranges::count(expansion.open, use.text) == 0 &&
                            expansion.open.size() < kDeepestMacro && expansion.uses < kMostExpansions &&
                            (!is_inner || out.size() < kMostExpandedTokens);
    const Macro* macro = may_expand ? find(use.text, expansion.file, use.line) : nullptr;
    if (macro == nullptr || (macro->has_parameters && (at + 1 == tokens.size() || tokens[at + 1].text != "("))) {
      out.push_back(use);
      continue;
    }
    const SourceTokens call = tokens.subspan(at + 1, macro->has_parameters ? group_length(tokens.subspan(at + 1)) : 0);
    at += call.size();
    SourceToken stamp = use;
    stamp.spelled = {use.spelled.begin(), tokens[at].spelled.end()};
    stamp.is_doubtful = use.is_doubtful || macro->is_doubtful;
    ++expansion.uses;
    if (!macro->has_parameters && use.macro_use == 0) {
      stamp.macro = use.text;
      stamp.macro_use = expansion.uses;
    }
    std::vector<std::vector<SourceToken>> arguments;
    expansion.open.emplace_back();
    for (const SourceTokens argument : arguments_of(call)) expand(argument, expansion, arguments.emplace_back());
    std::vector<SourceToken> body;
    for (const SourceToken& token : macro->body) {
      const auto index =
          static_cast<std::size_t>(std::ranges::find(macro->parameters, token.text) - macro->parameters.begin());
      if (index >= std::min(arguments.size(), macro->parameters.size())) {
        body.emplace_back(stamp).text = token.text;
        continue;
      }
      for (SourceToken passed : arguments[index]) {
        passed.spelled = stamp.spelled;
        passed.line = stamp.line;
        if (body.size() < kMostExpandedTokens) body.push_back(passed);
      }
    }
    expansion.open.back() = use.text;
    std::vector<SourceToken> result;
    expand(body, expansion, result);
    expansion.open.pop_back();
    out.insert(out.end(), result.begin(), result.end());
  }
}

std::vector<SourceToken> MacroExpander::expanded(std::size_t file) const {
  Expansion expansion{.file = file};
  std::vector<SourceToken> tokens;
  expand(code_[file], expansion, tokens);
  return tokens;
}

std::vector<SourceToken> MacroExpander::expanded(std::string_view name, std::size_t file, std::uint32_t line) const {
  Expansion expansion{.file = file};
  std::vector<SourceToken> tokens;
  expand(std::array{SourceToken{.text = name, .spelled = name, .line = line}}, expansion, tokens);
  return tokens;
}

}  // namespace wg

#include "cuda_backend/twin/statements.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/source/words.h"

namespace wg::twin {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> list) {
  return std::ranges::find(list, word) != list.end();
}

std::vector<Word> without_directives(std::string_view text) {
  std::vector<Word> kept;
  std::uint32_t directive = 0;
  for (const Word& word : words_of(text)) {
    if (word.text == "#" && word.line > directive) directive = word.line;
    if (word.line > directive) kept.push_back(word);
    if (word.line == directive && word.text == "\\") ++directive;
  }
  return kept;
}

/// Whether the brace that the words start with opens statements, and not a list of values.
bool opens_block(Words words) {
  int depth = 0;
  for (const Word& word : words) {
    if (word.text == ";") return true;
    if (word.text == "{") ++depth;
    if (word.text == "}" && --depth == 0) break;
  }
  return false;
}

class StatementCutter {
 public:
  explicit StatementCutter(std::map<std::uint32_t, Statements::Line>& lines) : lines_(lines) {}

  /// Takes the first of the words.
  void take(Words words) {
    const Word& word = words.front();
    const std::string_view next = words.size() > 1 ? words[1].text : ";";
    Statements::Line& line = lines_[word.line];
    if (word.text == "{" && (open_.line == 0 || opens_block(words))) {
      // The code on the line of a function's or lambda's brace is that of its body.
      if (open_.line != 0 && words.size() > 1 && words[1].line == word.line) line.first = 0;
      outer_.push_back(std::exchange(open_, {}));
    } else if (word.text == "}" && open_.brackets == 0) {
      open_ = outer_.empty() ? Open{} : outer_.back();
      if (!outer_.empty()) outer_.pop_back();
      if (open_.brackets == 0 && !is_among(next, {";", ",", "("})) open_ = {};
    } else if (open_.line != 0 || !is_among(word.text, {"else", "do", ";"})) {
      if (open_.line == 0 || (open_.word == "template" && word.line != open_.line)) open_ = {word.line, word.text};
      if (line.first == 0) line.first = open_.line;
      line.jumps = line.jumps || is_among(word.text, {"break", "continue", "return", "goto"});
      line.has_while = line.has_while || word.text == "while";
      if (is_among(word.text, {"(", "[", "{"})) ++open_.brackets;
      if (is_among(word.text, {")", "]", "}"}) && open_.brackets > 0) --open_.brackets;
      if (open_.brackets == 0 && is_last(word.text, next)) open_ = {};
    }
    previous_ = word.text;
  }

 private:
  struct Open {
    std::uint32_t line = 0;
    std::string_view word;
    int brackets = 0;
  };

  [[nodiscard]] bool is_last(std::string_view word, std::string_view next) const {
    if (word == ")") return is_among(open_.word, {"if", "for", "while", "switch"});
    if (word == "}") return is_name(next);
    if (word != ":") return word == ";";
    const bool is_label = previous_ == open_.word || open_.word == "case";
    return is_label && previous_ != ":" && next != ":";
  }

  std::map<std::uint32_t, Statements::Line>& lines_;
  Open open_;
  /// Those that the open blocks interrupt.
  std::vector<Open> outer_;
  std::string_view previous_;
};

}  // namespace

Statements::Statements(std::string_view text) {
  const std::vector<Word> words = without_directives(text);
  StatementCutter cutter(lines_);
  for (std::size_t at = 0; at < words.size(); ++at) cutter.take(Words(words).subspan(at));
}

Statements::Line Statements::at(std::uint32_t line) const {
  const auto found = lines_.find(line);
  return found == lines_.end() ? Line{line} : found->second;
}

}  // namespace wg::twin

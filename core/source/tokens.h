// C++ source as the compiler's parser gets it: whole operators and literals, no directives, and macros expanded.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "core/source/words.h"

namespace wg {

struct SourceToken {
  std::string_view text;
  /// What stands for it in the source: itself, or the whole use of the macro that it comes from.
  std::string_view spelled;
  std::uint32_t line = 0;
  /// The macro with no parameters that it comes from, and which use of one that is, from 1.
  std::string_view macro;
  std::uint32_t macro_use = 0;
  /// It comes from a macro that the compiler may have had another text for.
  bool is_doubtful = false;

  [[nodiscard]] bool is_identifier() const;
};

using SourceTokens = std::span<const SourceToken>;

/// Joins the words that make one operator or number.
[[nodiscard]] std::vector<SourceToken> tokens_of(Words words);

/// From the opening bracket that `tokens` start with through its partner; all of them if it has none.
[[nodiscard]] std::size_t group_length(SourceTokens tokens);

/// It does not know the compiler's options. So it keeps both sides of any condition but `#if 0` and `#if 1`, and doubts
/// the macros that are defined in one.
class MacroExpander {
 public:
  /// The texts must outlive this and its tokens.
  explicit MacroExpander(std::span<const std::string_view> files);

  [[nodiscard]] std::vector<SourceToken> expanded(std::size_t file) const;
  /// What a name at that place expands to.
  [[nodiscard]] std::vector<SourceToken> expanded(std::string_view name, std::size_t file, std::uint32_t line) const;

 private:
  struct Macro {
    std::size_t file = 0;
    std::uint32_t line = 0;
    bool has_parameters = false;
    bool is_doubtful = false;
    bool is_undefined = false;
    std::vector<std::string_view> parameters;
    std::vector<SourceToken> body;
  };
  struct Expansion;

  void read_file(std::string_view text);
  void define(SourceTokens directive, bool is_doubtful);
  [[nodiscard]] const Macro* find(std::string_view name, std::size_t file, std::uint32_t line) const;
  void expand(SourceTokens tokens, Expansion& expansion, std::vector<SourceToken>& out) const;

  std::multimap<std::string_view, Macro> macros_;
  /// By file.
  std::vector<std::vector<SourceToken>> code_;
};

}  // namespace wg

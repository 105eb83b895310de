// Regular expressions in ECMAScript's syntax. std::regex adds seconds to the build of each file that uses it, so only
// regex.cpp does.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wg {

/// Matching recurses once a character, so callers bound the length of text that is not their own.
class Regex {
 public:
  enum class Case { Matters, Ignored };
  /// The whole match, then each group in brackets; empty for one that took no part.
  using Groups = std::vector<std::string>;

  /// Throws std::runtime_error for a malformed pattern.
  explicit Regex(std::string_view pattern, Case letters = Case::Matters);

  /// These two need the pattern to cover all of the text.
  [[nodiscard]] bool matches(std::string_view text) const { return match(text).has_value(); }
  [[nodiscard]] std::optional<Groups> match(std::string_view text) const;

  [[nodiscard]] bool is_in(std::string_view text) const { return find(text).has_value(); }
  [[nodiscard]] std::optional<Groups> find(std::string_view text) const;
  [[nodiscard]] std::vector<Groups> find_all(std::string_view text) const;
  /// In `replacement`, $1 stands for the first group and $& for the whole match.
  [[nodiscard]] std::string replace_all(std::string_view text, const std::string& replacement) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace wg

// Reads C++ expressions and types from tokens.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <string_view>

#include "core/source/syntax.h"
#include "core/source/tokens.h"

namespace wg {

/// The source is not in the part of C++ that is read here.
class UnreadableSource : public std::runtime_error {
 public:
  UnreadableSource() : std::runtime_error("the source cannot be read") {}
};

/// What the names around an expression are.
struct KnownNames {
  /// The program's own types.
  std::set<std::string_view> types;
  /// May be empty.
  std::function<std::optional<std::uint32_t>(std::string_view)> declaration_of;
};

/// Takes tokens from the front. All that reads can throw UnreadableSource.
class ExpressionReader {
 public:
  /// Both must outlive this.
  ExpressionReader(SourceTokens tokens, const KnownNames& names) : tokens_(tokens), names_(&names) {}

  [[nodiscard]] Expression expression();
  /// One that a comma ends.
  [[nodiscard]] Expression assignment();
  /// What stands in brackets or braces, as a List.
  [[nodiscard]] Expression list();
  /// The words before a declarator, if a type can start here. Else it takes nothing.
  [[nodiscard]] std::optional<TypeName> specifiers();
  /// The type with the stars and ampersands that follow.
  [[nodiscard]] TypeName with_pointers(TypeName type);

  /// Empty past the end.
  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);
  void skip_group() { at_ += group_length(rest()); }
  [[nodiscard]] SourceTokens rest() const { return tokens_.subspan(at_); }
  [[nodiscard]] std::size_t position() const { return at_; }
  void go_to(std::size_t position) { at_ = std::min(position, tokens_.size()); }
  [[nodiscard]] bool is_at_identifier() const { return at_ < tokens_.size() && tokens_[at_].is_identifier(); }
  /// That of the next token, and of the last one that was taken.
  [[nodiscard]] std::uint32_t line() const;
  [[nodiscard]] std::uint32_t last_line() const { return at_ == 0 ? line() : tokens_[at_ - 1].line; }

 private:
  [[nodiscard]] Expression binary(int least_binding);
  [[nodiscard]] Expression prefixed();
  [[nodiscard]] Expression suffixed();
  [[nodiscard]] Expression primary();
  [[nodiscard]] Expression name();
  [[nodiscard]] std::optional<TypeName> bracketed_type();
  [[nodiscard]] bool is_type(std::string_view name) const;
  [[nodiscard]] std::size_t template_arguments_length() const;
  /// Of what was read since the token `first`.
  [[nodiscard]] Expression finished(Expression expression, std::size_t first) const;

  SourceTokens tokens_;
  const KnownNames* names_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

/// Empty unless the tokens are one expression.
[[nodiscard]] std::optional<Expression> expression_of(SourceTokens tokens, const KnownNames& names = {});

/// Of text such as "const float*".
[[nodiscard]] TypeName type_named(std::string_view text);

/// The type and number of the members of CUDA's vector type such as "float4".
[[nodiscard]] std::optional<std::pair<NumberType, std::uint32_t>> vector_type(std::string_view name);

}  // namespace wg

// Writes a function's statements as source lines, and gives for each what it does on the host.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "tests/engines/modelled/expressions.h"

namespace wg::test::modelled {

struct Source {
  std::string text;
  std::uint32_t lines = 0;
  /// Those with a statement or a condition. Whether a brace or a function's head has code is the compiler's affair.
  std::set<std::uint32_t> statement_lines;
  std::size_t places = 0;
};

struct Function {
  std::string name;
  Type result = Type::Int;
  std::vector<Name> parameters;
  Statement body;
};

[[nodiscard]] Statement in_turn(std::vector<Statement> statements);

class Statements {
 public:
  using Body = std::function<Statement()>;
  using Effect = std::function<void(Thread&)>;

  /// With a `result` they are those of a device function, and else of a kernel. They may call `functions`.
  Statements(Dice& dice, Source& source, std::vector<Function> functions, std::optional<Type> result)
      : dice_(&dice), source_(&source), functions_(std::move(functions)), result_(result) {}

  void plain_line(const std::string& text);
  /// Brings it into scope, with no line.
  Name add_name(std::string text, Type type, bool is_fixed);
  [[nodiscard]] const Name& named(const std::string& text) const;
  [[nodiscard]] Expression expression(Type type, int depth);

  /// A line of its own, which is one step.
  [[nodiscard]] Statement line(const std::string& text, Effect effect);
  [[nodiscard]] Statement declare(const std::string& name, Type type, const Expression& value, bool is_fixed);
  /// `otherwise` may be empty.
  [[nodiscard]] Statement branch(const Expression& test, const Body& body, const Body& otherwise = {});
  /// `for (int counter = first; counter < end; counter += step)`.
  [[nodiscard]] Statement count(const std::string& counter, const Expression& first, const Expression& end,
                                const Expression& step, const Body& body);
  [[nodiscard]] Statement give_back();
  /// `nesting` is how many more levels of ifs and loops they may have.
  [[nodiscard]] Statement random(int how_many, int nesting);

 private:
  /// The names in scope, without the hidden ones.
  [[nodiscard]] std::vector<Name> visible() const;
  /// Writes a line, and returns what notes a thread's step through it.
  [[nodiscard]] Effect noted_line(const std::string& text);
  [[nodiscard]] Statement nested(const Body& body);
  [[nodiscard]] Statement one_random(int nesting);
  [[nodiscard]] Statement random_declaration();
  [[nodiscard]] Statement random_assignment();
  [[nodiscard]] Statement random_call();
  [[nodiscard]] Statement random_jump();
  [[nodiscard]] Statement random_loop(int nesting);
  [[nodiscard]] std::string new_name(const char* stem) { return stem + std::to_string(source_->places); }

  Dice* dice_;
  Source* source_;
  std::vector<Function> functions_;
  std::optional<Type> result_;
  /// Outermost first.
  std::vector<std::vector<Name>> scopes_{1};
  /// How many random loops are open. Only those are left early, since the others may hold barriers.
  int random_loops_ = 0;
};

}  // namespace wg::test::modelled

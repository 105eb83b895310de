// A program's functions as flows of small parts, read from its source with no compiler.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/source/syntax.h"
#include "core/source/tokens.h"

namespace wg {

struct NameDeclaration {
  enum class Kind : std::uint8_t { Object, Argument, TemplateArgument, Alias };

  Kind kind = Kind::Object;
  std::string_view name;
  /// For an alias, what it stands for.
  TypeName type;
  std::uint32_t dimensions = 0;
  std::int32_t file = 0;
  /// Its name's line, and the lines of its whole statement.
  std::uint32_t line = 0;
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  std::uint32_t scope_end = 0;
  /// Empty outside functions.
  std::optional<std::uint32_t> function;
  /// What it starts as.
  std::optional<Expression> value;
  /// For a template's parameter, its place among them. For an enumerator, what is added to `value`, or to 0.
  std::uint32_t place = 0;
  bool is_enumerator = false;
};

/// The least that control can come to or leave.
struct FlowPart {
  enum class Kind : std::uint8_t {
    Evaluate,
    Declare,
    /// Goes to `next` if `expression` is true, and else to `otherwise`.
    Test,
    /// Goes to one of `cases`, or to `otherwise`.
    Switch,
    Return,
    Break,
    Continue,
    /// A statement that could not be read.
    Unread,
    /// These three have no code: `loop` starts, a turn of it starts, and the function is over.
    EnterLoop,
    Turn,
    End,
  };
  struct Case {
    Expression value;
    std::uint32_t part = 0;
  };
  /// Its place in the head of a `for`.
  enum class Clause : std::uint8_t { None, Start, Step };

  Kind kind = Kind::Evaluate;
  std::uint32_t function = 0;
  /// Statements that share a line count as one stretch of lines, and all have that stretch's first and last.
  std::uint32_t line = 0;
  std::uint32_t last_line = 0;
  std::optional<Expression> expression;
  std::uint32_t declaration = 0;
  /// Of a test: "if", "for" or "while".
  std::string_view keyword;
  std::uint32_t next = 0;
  std::uint32_t otherwise = 0;
  /// For a test: the parts that only run if it is true are those after it and before this one.
  std::uint32_t guarded_end = 0;
  std::vector<Case> cases;
  /// The innermost one that it is inside. A loop's test and EnterLoop are not inside it.
  std::optional<std::uint32_t> loop;
  /// The loop that it tests, or enters.
  std::optional<std::uint32_t> own_loop;
  Clause clause = Clause::None;
  /// Each turn of a loop comes here first.
  bool is_loop_head = false;
};

struct SourceLoop {
  std::uint32_t line = 0;
  std::uint32_t last_line = 0;
  std::optional<std::uint32_t> outer;
  /// The part that follows its body.
  std::uint32_t after_body = 0;
  bool tests_last = false;
};

struct SourceFunction {
  /// Empty for a lambda.
  std::string_view name;
  std::int32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t last_line = 0;
  TypeName result;
  std::uint32_t entry = 0;
  bool is_kernel = false;
};

/// It points into the texts that it was read from. Whatever cannot be read is passed over, a statement at a time.
struct SourceProgram {
  explicit SourceProgram(std::span<const std::string_view> files);

  /// The first part on the line, or on the stretch of lines that it belongs to.
  [[nodiscard]] std::optional<std::uint32_t> part_at(std::uint32_t function, std::uint32_t line) const;
  /// The innermost one there; where several share the line, that of this name.
  [[nodiscard]] std::optional<std::uint32_t> function_at(std::int32_t file, std::uint32_t line,
                                                         std::string_view name = {}) const;
  /// What is declared outside functions by this name, if just one thing is.
  [[nodiscard]] const NameDeclaration* global(std::string_view name) const;
  /// What the name means on that line.
  [[nodiscard]] const NameDeclaration* visible(std::string_view name, std::int32_t file, std::uint32_t line) const;

  MacroExpander macros;
  std::vector<NameDeclaration> declarations;
  std::vector<FlowPart> parts;
  std::vector<SourceLoop> loops;
  std::vector<SourceFunction> functions;

 private:
  void join_lines();

  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> first_parts_;
  std::multimap<std::string_view, std::uint32_t> globals_;
};

/// The source's text on one line, without its comments.
[[nodiscard]] std::string on_one_line(std::string_view source);

}  // namespace wg

// A parsed PTX module. Every string_view points into the text that was parsed, which must outlive it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace wg::ptx {

enum class StateSpace { Register, Parameter, Global, Shared, Local, Constant, Other };

/// A fundamental type, such as `.f32`, or a packed one, such as `.f16x2`.
struct Type {
  enum class Kind { Bits, Unsigned, Signed, Float, Predicate };

  Kind kind = Kind::Bits;
  std::uint32_t bytes = 0;

  bool operator==(const Type&) const = default;
};

/// `modifier` is one dotted part, without its dot.
[[nodiscard]] std::optional<Type> type_named(std::string_view modifier);
[[nodiscard]] std::optional<StateSpace> space_named(std::string_view modifier);
[[nodiscard]] std::optional<std::uint32_t> vector_length_named(std::string_view modifier);

/// A register, parameter or variable.
struct Variable {
  std::string_view name;
  StateSpace space = StateSpace::Other;
  Type type;
  std::uint32_t vector_length = 1;
  std::uint32_t alignment = 0;
  bool is_array = false;
  std::uint64_t elements = 1;  ///< 0 for `name[]`.
  bool is_numbered = false;    ///< `%r<9>` declares %r0 to %r8.
  bool is_extern = false;
  bool is_linkable = false;  ///< Other units can use it.
  bool is_managed = false;
  std::string_view initializer;                     ///< What follows the `=`.
  std::vector<std::string_view> initializer_names;  ///< The functions and variables whose addresses it starts with.

  [[nodiscard]] std::uint64_t bytes() const { return elements * vector_length * type.bytes; }
};

struct Operand {
  enum class Kind {
    Name,      ///< A register, variable, label, function or the sink `_`.
    Constant,  ///< A number or other expression.
    Address,   ///< `[name]`, `[name+offset]` or `[offset]`.
    Group,     ///< `{a, b}`, `(a, b)` or `a|b`.
  };

  Kind kind = Kind::Constant;
  std::string_view text;
  std::string_view name;    ///< Of a Name, or the base of an Address.
  std::string_view offset;  ///< Of an Address: an expression, with its sign. May be empty.
  std::vector<Operand> parts;

  /// The offset's value, if it is a plain number.
  [[nodiscard]] std::optional<std::int64_t> constant_offset() const;
  [[nodiscard]] bool mentions(std::string_view other_name) const;
};

/// A `.loc`. `inlined_at` is the index in Module::locations of the call that this code was inlined into.
struct Location {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::optional<std::size_t> inlined_at;
};

struct Guard {
  std::string_view predicate;
  bool negated = false;
};

struct Instruction {
  std::optional<Guard> guard;
  std::string_view mnemonic;                ///< `ld`
  std::vector<std::string_view> modifiers;  ///< `shared`, `f32`
  std::vector<Operand> operands;
  std::string_view text;  ///< From the opcode to the semicolon.
  std::uint32_t line = 0;
  std::optional<std::size_t> location;  ///< In Module::locations.

  [[nodiscard]] bool has(std::string_view modifier) const {
    return std::ranges::find(modifiers, modifier) != modifiers.end();
  }
  [[nodiscard]] std::string opcode() const;
  [[nodiscard]] std::optional<Type> type() const;
  [[nodiscard]] std::optional<StateSpace> space() const;
  [[nodiscard]] std::uint32_t vector_length() const;
  /// The first operand in brackets, or null.
  [[nodiscard]] const Operand* address() const;
};

struct Label {
  std::string_view name;
};

struct Declaration {
  std::vector<Variable> variables;
  std::string_view text;
};

/// A brace or a directive, such as `.pragma` or `.callprototype`, whose meaning is not modelled.
struct Verbatim {
  std::string_view text;
};

using Statement = std::variant<Instruction, Label, Declaration, Verbatim>;

/// A directive between a function's parameters and its body, such as `.maxntid 256, 1, 1`.
struct Tuning {
  std::string_view name;
  std::string_view text;
};

struct Function {
  std::string_view name;
  std::string_view text;  ///< The whole definition.
  bool is_kernel = false;
  bool is_linkable = false;  ///< Other units can call it.
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::string_view results_text;  ///< With its parentheses; empty if there are none.
  std::string_view parameters_text;
  std::vector<Tuning> tuning;
  std::vector<Statement> body;          ///< Without the outermost braces.
  std::optional<std::size_t> location;  ///< Its first `.loc`, which is where the source declares it.
};

struct Module {
  std::uint32_t architecture = 0;              ///< 90 for `.target sm_90`.
  std::map<std::uint32_t, std::string> files;  ///< By the number that `.file` and `.loc` use.
  std::vector<Location> locations;
  std::vector<Declaration> declarations;
  std::vector<Function> functions;  ///< Only those that are defined here.

  [[nodiscard]] const Function* function(std::string_view name) const;
  [[nodiscard]] const Variable* variable(std::string_view name) const;
};

}  // namespace wg::ptx

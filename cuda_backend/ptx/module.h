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

#include "cuda_backend/ptx/instruction.h"

namespace wg::ptx {

/// A register, parameter or variable.
struct Variable {
  std::string_view name;
  StateSpace space = StateSpace::Register;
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

/// A `.loc`. `inlined_at` is the index in Module::locations of the call that this code was inlined into.
struct Location {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::optional<std::size_t> inlined_at;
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

  /// By Instruction::index.
  [[nodiscard]] std::vector<const Instruction*> instructions() const;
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

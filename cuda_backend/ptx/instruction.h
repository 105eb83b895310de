// One instruction, as it is written and as it was decoded. Every string_view points into the text that was parsed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cuda_backend/ptx/effects.h"

namespace wg::ptx {

struct Operand {
  enum class Kind {
    Name,      ///< A register, variable, label, function or the sink `_`.
    Constant,  ///< A number or other expression.
    Address,   ///< `[name]`, `[name+offset]` or `[offset]`.
    Group,     ///< `{a, b}`, `(a, b)` or `a|b`.
  };
  /// What the instruction does with it, and with all its parts.
  enum class Role {
    Read,
    Written,
    ReadAndWritten,
    Address,  ///< The registers in it are read. The effects say what becomes of the memory.
    Label,    ///< It names a place in the code, a table of them, or a prototype.
  };

  Kind kind = Kind::Constant;
  Role role = Role::Read;
  std::string_view text;
  std::string_view name;    ///< Of a Name, or the base of an Address.
  std::string_view offset;  ///< Of an Address: an expression, with its sign. May be empty.
  std::vector<Operand> parts;

  [[nodiscard]] bool is_read() const { return role != Role::Written && role != Role::Label; }
  [[nodiscard]] bool is_written() const { return role == Role::Written || role == Role::ReadAndWritten; }
  /// Its value, if it is a plain decimal number.
  [[nodiscard]] std::optional<std::int64_t> number() const;
  /// The same of its offset.
  [[nodiscard]] std::optional<std::int64_t> constant_offset() const;
  [[nodiscard]] bool mentions(std::string_view other_name) const;
  /// Its own and those of its parts, in their order.
  [[nodiscard]] std::vector<std::string_view> names() const;
  /// Those of a Group, or else the operand itself.
  [[nodiscard]] std::span<const Operand> components() const {
    return kind == Kind::Group ? std::span(parts) : std::span(this, 1);
  }
};

struct Guard {
  std::string_view predicate;
  bool negated = false;
};

/// What the modifiers say of an instruction's data. Where several say it, the last one counts.
struct Data {
  std::optional<Type> type;
  StateSpace space = StateSpace::Generic;
  std::uint32_t vector_length = 1;
};

struct Instruction {
  std::optional<Guard> guard;
  /// `ld`, `shared`, `f32`. These are for messages, and for the CPU engine's table of arithmetic forms.
  std::vector<std::string_view> words;
  std::vector<Operand> operands;
  std::string_view text;  ///< From the opcode to the semicolon.
  std::uint32_t line = 0;
  std::size_t index = 0;                ///< Among the instructions of its function.
  std::optional<std::size_t> location;  ///< In Module::locations.

  // The rest, and the operands' roles, are from decode().
  Opcode form;
  Data data;
  /// Never empty. The first is what the instruction is for, and any others come with it.
  std::vector<Effect> effects;

  [[nodiscard]] bool is(Mnemonic mnemonic) const { return form.mnemonic == mnemonic; }
  [[nodiscard]] bool is_one_of(std::initializer_list<Mnemonic> mnemonics) const {
    return std::ranges::find(mnemonics, form.mnemonic) != mnemonics.end();
  }
  [[nodiscard]] bool has(Modifier modifier) const { return form.has(modifier); }
  /// As it is written.
  [[nodiscard]] std::string opcode() const;
  [[nodiscard]] std::optional<Type> type() const { return data.type; }
  [[nodiscard]] StateSpace space() const { return data.space; }
  [[nodiscard]] std::uint32_t vector_length() const { return data.vector_length; }

  /// Its first effect of that kind, or null.
  template <class Kind>
  [[nodiscard]] const Kind* effect() const {
    for (const Effect& each : effects) {
      if (const auto* found = std::get_if<Kind>(&each)) return found;
    }
    return nullptr;
  }
  /// That of a load, store or atomic which is done at once, or null.
  [[nodiscard]] const LaneAccess* access() const;
  /// The same, if it is of that kind.
  [[nodiscard]] const LaneAccess* access(LaneAccess::Kind kind) const;

  /// Null for no index.
  [[nodiscard]] const Operand* operand(std::optional<OperandIndex> at) const { return at ? &operands[*at] : nullptr; }
  /// The first operand in brackets, or null.
  [[nodiscard]] const Operand* address() const;
  /// The operand with the registers or parameters that it sets, or null.
  [[nodiscard]] const Operand* result() const;
  /// The names in the operands that it writes, and in those that it reads. Its guard is in neither.
  [[nodiscard]] std::vector<std::string_view> names_written() const;
  [[nodiscard]] std::vector<std::string_view> names_read() const;
};

}  // namespace wg::ptx

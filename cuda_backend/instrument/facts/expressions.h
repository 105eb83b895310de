// The integer arithmetic of a kernel as its source has it, read from unoptimised PTX.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "cuda_backend/plan/plan.h"
#include "cuda_backend/ptx/module.h"

namespace wg::instrument {

/// Equal expressions have the same.
using ExpressionId = std::uint32_t;

struct Expression {
  enum class Form : std::uint8_t {
    /// As `kind` says. Its operands may be of any form.
    Term,
    /// The address of the variable `name`.
    Address,
    /// threadIdx or blockIdx, by its register's `name`.
    Position,
    /// Anything else, such as a loop's counter or what was loaded. `value` tells these apart.
    Unknown,
  };

  Form form = Form::Term;
  TermKind kind = TermKind::Number;
  /// As in Term.
  std::int64_t value = 0;
  std::uint32_t offset = 0;
  std::uint8_t bytes = 0;
  std::string_view name;
  std::optional<ExpressionId> left;
  std::optional<ExpressionId> right;
  /// It is the same for all threads.
  bool is_uniform = false;

  auto operator<=>(const Expression&) const = default;

  [[nodiscard]] bool is(TermKind wanted) const { return form == Form::Term && kind == wanted; }
};

/// Follows calls. A variable that is assigned more than once is unknown, so the order of the code does not matter.
class Expressions {
 public:
  /// `module` must outlive this.
  Expressions(const ptx::Module& module, const ptx::Function& kernel);

  [[nodiscard]] const Expression& operator[](ExpressionId id) const { return all_[id]; }
  [[nodiscard]] ExpressionId count() const { return static_cast<ExpressionId>(all_.size()); }
  /// Of loads, stores and atomics outside the frame.
  [[nodiscard]] const std::vector<ExpressionId>& addresses() const { return addresses_; }
  /// What a function keeps at that offset of its frame, if it is assigned just once.
  [[nodiscard]] std::optional<ExpressionId> variable(std::string_view function, std::uint64_t offset) const;
  /// The kernel, and then those that it calls.
  [[nodiscard]] const std::vector<std::string_view>& functions() const { return functions_; }

  ExpressionId number(std::int64_t value);
  ExpressionId join(TermKind kind, ExpressionId left, ExpressionId right);
  /// Of a uniform one. Empty if it is too long.
  [[nodiscard]] std::vector<Term> formula_of(ExpressionId id) const;

 private:
  class Call;
  /// By a register's or parameter's name, and an offset in it.
  using Values = std::map<std::pair<std::string_view, std::int64_t>, ExpressionId>;

  ExpressionId keep(const Expression& expression);
  ExpressionId unknown();

  const ptx::Module* module_;
  std::vector<Expression> all_;
  std::map<Expression, ExpressionId> ids_;
  std::vector<ExpressionId> addresses_;
  /// By function and offset.
  Values variables_;
  std::vector<std::string_view> functions_;
  std::size_t instructions_read_ = 0;
};

}  // namespace wg::instrument

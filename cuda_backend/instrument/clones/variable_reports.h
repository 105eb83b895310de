// The PTX by which a clone tells the host where its shared, constant and local variables lie.
#pragma once

#include <string>
#include <vector>

#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

struct ReportedVariable {
  const ptx::Variable* variable = nullptr;
  ptx::SourcePosition near;
};

class VariableReports {
 public:
  /// A clone that leaves out local variables still numbers them.
  explicit VariableReports(bool reports_locals) : reports_locals_(reports_locals) {}

  /// For the start of a function: the variables of its unit that it uses.
  [[nodiscard]] std::string of_unit(const ptx::Module& unit, const ptx::Instance& instance);

  /// For after a declaration in a function. `frame` is the only local variable to report, or null.
  [[nodiscard]] std::string of_declaration(const ptx::Declaration& declaration, const ptx::Variable* frame,
                                           const ptx::Instance& instance);

  /// By their numbers.
  [[nodiscard]] const std::vector<ReportedVariable>& variables() const { return variables_; }

 private:
  std::string report(const ptx::Variable& variable, const ptx::Instance& instance);

  bool reports_locals_;
  std::vector<ReportedVariable> variables_;
};

}  // namespace wg::instrument

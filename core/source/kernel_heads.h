// Finds the kernels that a source defines. It expands no macros.
#pragma once

#include <string>
#include <vector>

#include "core/source/words.h"

namespace wg {

struct TemplateParameter {
  std::string name;
  /// Such as "int", "typename" or "class".
  std::string kind;
  /// Empty if it has no default.
  std::string preset;
};

struct KernelHead {
  std::string identifier;
  /// With its namespaces.
  std::string name;
  std::vector<TemplateParameter> template_parameters;
  /// From `__global__` through the end of the body.
  Words words;
};

[[nodiscard]] std::vector<KernelHead> kernels_in(Words words);

}  // namespace wg

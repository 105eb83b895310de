// Reads the statements of a function into parts, for SourceProgram.
#pragma once

#include "core/source/expression_reader.h"
#include "core/source/program.h"

namespace wg {

struct FunctionHead {
  SourceTokens all;
  std::string_view name;
  /// What stands before the name.
  SourceTokens result;
  /// Both with their brackets.
  SourceTokens template_parameters;
  SourceTokens parameters;
};

/// `body` has its braces. Lambdas in it become functions of their own.
void read_function(const FunctionHead& head, SourceTokens body, std::int32_t file, const KnownNames& names,
                   SourceProgram& program);

}  // namespace wg

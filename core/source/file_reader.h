// Finds the functions, constants and types of a file, for SourceProgram.
#pragma once

#include "core/source/expression_reader.h"
#include "core/source/program.h"

namespace wg {

/// Adds the names of the types that the tokens declare.
void note_types(SourceTokens tokens, KnownNames& names);

void read_file(SourceTokens tokens, std::int32_t file, const KnownNames& names, SourceProgram& program);

}  // namespace wg

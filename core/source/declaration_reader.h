// Reads declarations: of variables, parameters, aliases and enumerators.
#pragma once

#include <functional>
#include <vector>

#include "core/source/expression_reader.h"
#include "core/source/program.h"

namespace wg {

/// Whether a declaration starts where the reader is.
[[nodiscard]] bool is_at_declaration(ExpressionReader reader);

/// Reads up to its semicolon, and hands over each name before the next is read, which may use it.
/// Throws UnreadableSource.
void read_declaration(ExpressionReader& reader, const std::function<void(NameDeclaration)>& declare);

/// Of one statement; none if it is no declaration.
[[nodiscard]] std::vector<NameDeclaration> declarations_in(SourceTokens statement, const KnownNames& names);

/// These take a list with its brackets.
[[nodiscard]] std::vector<NameDeclaration> enumerators_in(SourceTokens list, const KnownNames& names);
[[nodiscard]] std::vector<NameDeclaration> parameters_in(SourceTokens list, const KnownNames& names);

}  // namespace wg

// Follows a function's control flow from statement to statement: where a thread arrives, and where it may come from.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "cuda_backend/twin/scopes.h"

namespace wg::twin {

/// An instruction, or several between braces, such as a call with its arguments. Nothing may be put inside one.
struct Piece {
  std::string_view text;
  std::vector<const ptx::Instruction*> instructions;
  FunctionScopes::BlockId block = 0;
  /// Whether a label that is jumped to, or a `.loc`, stands before it.
  bool is_target = false;
  bool has_own_location = false;

  /// Where a thread gets to before it runs the piece, in order. Glue has none.
  std::vector<Position> arrivals;
  /// It is a jump that starts another turn, so its line is a new step even for a thread that is on it already.
  bool starts_turn = false;
  /// Where a thread can be before those arrivals. Empty for code that is never reached.
  std::set<Position> origins;
};

[[nodiscard]] std::vector<Piece> itinerary_of(const ptx::Module& module, const ptx::Function& function,
                                              const FunctionScopes& scopes, const UnitSources& sources);

}  // namespace wg::twin

// Reads addresses as a start and an index, and finds the rows in indices that come from dividing a thread's number.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cuda_backend/instrument/facts/expressions.h"

namespace wg::instrument {

/// So many bytes into a variable, for all threads.
struct UniformAddress {
  std::string_view symbol;
  ExpressionId offset = 0;
};

[[nodiscard]] std::optional<UniformAddress> uniform_address(Expressions& expressions, ExpressionId address);

/// Traces cannot show these: `image[y * w + x]` with `y = i / w` and `x = i % w` is just `image[i]` to them. Each
/// `variable` is still a symbol.
[[nodiscard]] std::vector<IndexPlan> find_written_indices(Expressions& expressions);

}  // namespace wg::instrument

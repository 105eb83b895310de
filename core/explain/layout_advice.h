// Says how another layout of a shared array would remove a bank conflict. Each has been tried on the traced addresses.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/analysis/matrix/swizzle.h"

namespace wg {

/// "With rows of 72 halves: 4 wavefronts." Empty if no padding helps.
[[nodiscard]] std::string padding_sentence(const ArrayRequests& all, const Site& site, const Request& request);

/// That, and one on a swizzle. Each is left out if it does not help.
[[nodiscard]] std::vector<std::string> layout_sentences(const ArrayRequests& all, const Site& site,
                                                        const Request& request);

/// The index to use, as code: "column ^ (row % 8 * 8)", or "i ^ (i / 64 % 8 * 8)" where the array has no such rows.
[[nodiscard]] std::string swizzle_text(const Swizzle& swizzle, const Array& array);

}  // namespace wg

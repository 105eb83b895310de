// A program's own values in JSON, exactly. docs/reference/json.md gives the forms.
#pragma once

#include <cstdint>
#include <span>

#include "core/analysis/arrays/components.h"
#include "core/export/json_parts.h"

namespace wg {

/// A float is given as the double that equals it. What is not finite becomes "nan", "inf" or "-inf".
[[nodiscard]] Json number_json(Component component, std::uint64_t bits);

/// By what it points into, since addresses differ from run to run.
[[nodiscard]] Json pointer_json(std::span<const Array> arrays, std::uint64_t bits);

}  // namespace wg

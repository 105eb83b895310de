// Words for races with asynchronous copies and products.
#pragma once

#include <optional>
#include <string>

#include "core/analysis/races/hazards.h"

namespace wg::engine {

/// Of an access, a bulk copy or a product. `space` is that of its moment, which tells a copy's two ends apart.
[[nodiscard]] bool changes_memory(const Site& site, Space space);
/// Such as "starts a bulk copy into". Empty for an ordinary access.
[[nodiscard]] std::optional<std::string> async_verb(const Site& site, Space space);

[[nodiscard]] bool has_barriers_in_memory(const Kernel& kernel);

/// Why what `site` has started may still go on, and the cure.
[[nodiscard]] std::string lapse_text(Lapse lapse, const Site& site, Space space, Distance distance);
/// For a copy into a buffer that another thread may still be reading.
[[nodiscard]] std::string refill_text(Distance distance);

}  // namespace wg::engine

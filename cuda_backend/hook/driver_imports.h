// What the program itself calls of the driver API.
#pragma once

namespace wg::engine::hook {

/// Whether it calls some, and none of that can touch memory or give the GPU work, as when it only makes tensor maps.
[[nodiscard]] bool only_consults_driver();

}  // namespace wg::engine::hook

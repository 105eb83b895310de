// Runs programs through a link to warpglass-backend. Nothing that comes back is trusted.
#pragma once

#include <memory>

#include "app/remote/route.h"
#include "app/session/runner.h"

namespace wg::app::remote {

/// It connects at the first run, stays connected for later ones, and connects again after a loss. Throws as
/// Route::command() does.
[[nodiscard]] std::shared_ptr<Runner> make_runner(Route route);

}  // namespace wg::app::remote

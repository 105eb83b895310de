// The runner that has the toolkit and the engines. It is all that the rest of the program knows of this folder.
#pragma once

#include <memory>

#include "app/session/runner.h"

namespace wg::app {

[[nodiscard]] std::shared_ptr<LocalRunner> local_engines();

}  // namespace wg::app

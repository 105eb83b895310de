// The options of `render`.
#pragma once

#include "app/cli/shared_options.h"

namespace wg::app::cli {

void add_render_options(CLI::App& app, Arguments& arguments);
/// Deals with what depends on the format, before a run is spent.
void settle_render_options(const CLI::App& app, Arguments& arguments);

}  // namespace wg::app::cli

// Options that several commands take.
#pragma once

#include <CLI/CLI.hpp>

#include "app/cli/arguments.h"

namespace wg::app::cli {

/// An option that takes one word each time. It bypasses CLI11's lists, which split a word such as [1,2].
template <class Take>
CLI::Option* add_repeated(CLI::App& app, const char* name, const char* value_name, const char* help, Take take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(value_name)->trigger_on_parse();
}

void add_launch_option(CLI::App& app, PictureOptions& picture);
void add_place_options(CLI::App& app, PictureOptions& picture, const char* block_help);
void add_thread_option(CLI::App& app, PictureOptions& picture, const char* help);
void add_sweep_options(CLI::App& app, SweepOptions& sweep);
/// What goes into a recording.
void add_saving_options(CLI::App& app, Arguments& arguments);

}  // namespace wg::app::cli

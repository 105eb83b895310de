#include "app/cli/shared_options.h"

namespace wg::app::cli {

void add_launch_option(CLI::App& app, PictureOptions& picture) {
  app.add_option("--launch", picture.launch, "The launch, from 1 (default: 1)")->type_name("N");
}

void add_place_options(CLI::App& app, PictureOptions& picture, const char* block_help) {
  add_launch_option(app, picture);
  app.add_option_function<std::string>(
         "--block", [&picture](const std::string& text) { picture.block = parse_block("--block", text); }, block_help)
      ->type_name("X,Y,Z");
}

void add_thread_option(CLI::App& app, PictureOptions& picture, const char* help) {
  app.add_option_function<std::string>(
         "--thread", [&picture](const std::string& text) { picture.thread = parse_thread("--thread", text); }, help)
      ->type_name("X,Y,Z");
}

void add_sweep_options(CLI::App& app, SweepOptions& sweep) {
  add_repeated(app, "--blocks", "SHAPE,...", "The blocks to try, such as 64,16x16 (default: the sensible ones)",
               [&sweep](const std::string& text) { parse_shapes("--blocks", text, sweep.blocks); });
  app.add_option_function<std::string>(
         "--grid", [&sweep](const std::string& text) { sweep.grid = parse_shape("--grid", text); },
         "Hold the grid at this (default: it covers the launch's threads)")
      ->type_name("SHAPE");
  add_repeated(app, "--shared", "BYTES,...", "Dynamic shared memory to try (default: in proportion to the block)",
               [&sweep](const std::string& text) { parse_list("--shared", text, sweep.shared_bytes); });
}

void add_saving_options(CLI::App& app, Arguments& arguments) {
  app.add_flag_callback(
      "--no-data", [&arguments] { arguments.session.records_data = false; }, "Leave out whole arrays and variables");
  add_repeated(app, "--sweep", "N,...", "Also save a sweep of these launches",
               [&arguments](const std::string& text) { parse_list("--sweep", text, arguments.sweep.launches); });
  add_sweep_options(app, arguments.sweep);
}

}  // namespace wg::app::cli

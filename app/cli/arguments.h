// The command line, parsed.
#pragma once

#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "app/cli/option_values.h"
#include "app/cli/sweep.h"
#include "app/gui/gui.h"
#include "app/session/session.h"

namespace wg::app::cli {

enum class Action {
  Window,
  Record,
  Report,
  Trace,
  Variables,
  Array,
  Sweep,
  Render,
  Lessons,
  Lesson,
  Doctor,
  Calibrate
};

struct Arguments {
  Action action = Action::Window;
  SessionOptions session;
  /// For the commands that have --json. Empty for no JSON; "-" for stdout, in place of the text.
  std::filesystem::path json_file;
  /// For Sweep, likewise.
  std::filesystem::path csv_file;
  /// For Sweep and Record.
  SweepOptions sweep;
  /// For Render; the others take their launch, block and thread from it.
  PictureOptions picture;
  std::filesystem::path picture_file;
  /// For Array.
  std::string array_name;
  /// For Lesson: its name, or its file.
  std::string lesson;
};

/// `words` leave out the program's name. Empty if they only ask for help or the version, which is printed to `out`.
/// Throws UsageError, or another std::runtime_error for a bad profile, format, host or launcher.
[[nodiscard]] std::optional<Arguments> parse_arguments(std::vector<std::string> words, std::ostream& out,
                                                       std::shared_ptr<LocalRunner> local = no_engines());

}  // namespace wg::app::cli

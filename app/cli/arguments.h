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

/// Those from Record to Render take an INPUT.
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
  Site,
  Exercises,
  Exercise,
  Check,
  Doctor,
  Calibrate
};

struct Arguments {
  Action action = Action::Window;
  SessionOptions session;
  /// For the commands that have --json. Empty for no JSON; "-" for stdout, in place of the text.
  std::filesystem::path json_file;
  /// For Sweep and Check, likewise.
  std::filesystem::path csv_file;
  /// For Sweep and Record.
  SweepOptions sweep;
  /// For Render; the others take their launch, block and thread from it.
  PictureOptions picture;
  /// What -o names, for Render, Site and Exercise.
  std::filesystem::path output_file;
  /// For Array.
  std::string array_name;
  /// For Lesson, and for Render if its input is one: its name, or its file. `names` has those for Site.
  std::string lesson;
  std::vector<std::string> names;
  /// For Exercise and Check: its name or file, and the student's file or folder.
  std::string exercise;
  std::filesystem::path solution;
  std::filesystem::path handout_file;
};

[[nodiscard]] bool is_page(const std::filesystem::path& file);

/// `words` leave out the program's name. Empty if they only ask for help or the version, which is printed to `out`.
/// Throws UsageError, or another std::runtime_error for a bad profile, format, host or launcher.
[[nodiscard]] std::optional<Arguments> parse_arguments(std::vector<std::string> words, std::ostream& out,
                                                       std::shared_ptr<LocalRunner> local = no_engines());

}  // namespace wg::app::cli

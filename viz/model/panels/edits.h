// What the edit panel shows of the user's files, and what it asks of whoever holds them.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/explain/headline.h"
#include "core/source/constants.h"
#include "core/source/launch_form.h"

namespace wg::viz {

struct EditedFile {
  SourceFile source;
  bool is_unsaved = false;
  /// It has changed on disk too.
  bool has_conflict = false;
};

struct EditState {
  /// Empty if there is nothing to edit, as with a recording.
  std::vector<EditedFile> files;
  /// Their `file` is an index into `files`.
  std::vector<Constant> constants;
  std::optional<LaunchForm> form;
  /// Of the last build.
  std::vector<Diagnostic> diagnostics;
  /// What is going on, or how it ended, with a sentence on that.
  Headline status;
  std::string detail;
  /// Whether that sentence is one of `diagnostics`.
  bool is_detail_diagnostic = false;
  bool is_busy = false;
  /// Whether the picture is of the texts and the form as they are now.
  bool is_current = false;
  /// How a launch of the run on screen, and of the one before it, compares with the program before its constants
  /// changed.
  std::optional<Verdict> verdict;
  std::optional<Verdict> earlier_verdict;
};

namespace edit {

struct Type {
  std::size_t file = 0;
  std::string text;
};
struct Run {};
/// Saves every file, and runs them if they have not run yet.
struct Save {};
/// Drops the edits for what is on disk.
struct Revert {
  std::size_t file = 0;
};
/// Prefers the edits to what has changed on disk.
struct Keep {
  std::size_t file = 0;
};
struct SetConstant {
  Constant constant;
  std::string value;
};
struct Sweep {
  Constant constant;
  std::vector<std::int64_t> values;
};
struct ChooseKernel {
  std::string name;
};
struct SetField {
  std::string name;
  std::string value;
};
struct SetFill {
  std::string name;
  Fill fill = Fill::Zeros;
};
/// Gives up the build, run or sweep that is under way.
struct Stop {};

}  // namespace edit

using Edit = std::variant<edit::Type, edit::Run, edit::Save, edit::Revert, edit::Keep, edit::SetConstant, edit::Sweep,
                          edit::ChooseKernel, edit::SetField, edit::SetFill, edit::Stop>;

}  // namespace wg::viz

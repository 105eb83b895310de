// A small file browser for choosing source files, or a recording, and the program's arguments.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "viz/widgets/controls.h"

namespace wg::app {

struct OpenRequest {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> arguments;
};

/// Splits at spaces, except inside single or double quotes. Nothing is expanded.
[[nodiscard]] std::vector<std::string> split_arguments(std::string_view line);

class FileDialog {
 public:
  void show(const std::filesystem::path& folder);
  [[nodiscard]] bool visible() const { return visible_; }
  /// ImGui takes a few frames to hand the keyboard to the path field, and drops what is typed before.
  [[nodiscard]] bool ready() const { return visible_ && !awaits_focus_; }
  /// Returns the choice in the frame in which it is made.
  [[nodiscard]] std::optional<OpenRequest> draw(viz::Canvas& canvas);

 private:
  struct Entry {
    std::filesystem::path path;
    bool is_folder = false;
  };

  void enter(const std::filesystem::path& folder);
  void toggle(const std::filesystem::path& file);
  /// Each returns whether the choice is made.
  bool go_to_typed_path();
  bool draw_entries(viz::Canvas& canvas, viz::Rect area);

  bool visible_ = false;
  bool focus_path_ = false;
  bool awaits_focus_ = false;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::set<std::filesystem::path> chosen_;
  std::string typed_path_;
  std::string arguments_;
  std::string problem_;
  viz::Scroll scroll_;
};

}  // namespace wg::app

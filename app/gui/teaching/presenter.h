// Presenter mode: the settings that hold on every screen, and news shown over it.
#pragma once

#include <string>

#include "app/gui/settings.h"
#include "core/explain/headline.h"
#include "viz/views/panels/tools.h"

namespace wg::app {

class Presenter {
 public:
  /// With an empty name, nothing is stored.
  explicit Presenter(std::filesystem::path file) : file_(std::move(file)), settings_(read_settings(file_)) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] bool wants_full_screen() const { return wants_full_screen_; }
  [[nodiscard]] bool is_announcing() const { return seconds_left_ > 0; }
  void note_opened(const std::filesystem::path& file);
  /// Shows a line over any screen for a few seconds.
  void announce(Headline news);

  /// Ignores the tools that are no setting.
  void apply(viz::Tool tool);
  /// Gives the canvas its theme, and lets time pass for the news.
  void begin_frame(viz::Canvas& canvas, double seconds);
  void draw_announcement(viz::Canvas& canvas) const;

 private:
  std::filesystem::path file_;
  Settings settings_;
  bool wants_full_screen_ = false;
  Headline news_;
  double seconds_left_ = 0;
};

}  // namespace wg::app

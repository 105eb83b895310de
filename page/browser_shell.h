// The browser's shell around the player: the page's own file and those dropped on it, and links to a moment.
#pragma once

#include <string>
#include <vector>

#include "viz/player/player.h"

namespace wg::page {

/// What the page is to do after a frame.
struct PageState {
  std::string title;
  bool wants_frame = false;
  bool wants_file = false;
  bool wants_lessons = false;
  bool is_full_screen = false;
};

class BrowserShell final : private viz::Shell {
 public:
  /// Opens the page's own file.
  BrowserShell(const std::string& name, std::string bytes, std::vector<Device> profiles);

  void open(const std::string& name, std::string bytes);
  void announce(std::string problem) { player_.announce({std::move(problem), Tone::Error}); }
  /// In the page's own file, once that has been read. What is wrong with the link is told on screen.
  void go_to(std::string link);
  /// Empty where no link leads to what is on screen.
  [[nodiscard]] std::string link() const { return shows_own_file() ? player_.link() : ""; }
  [[nodiscard]] PageState frame(viz::Canvas& canvas, double seconds);

 private:
  [[nodiscard]] std::vector<viz::StartCard> start_cards() override;
  [[nodiscard]] bool open_card(const std::filesystem::path& file) override;
  [[nodiscard]] bool choose_file() override { return state_.wants_file = true; }
  void follow_run() override;

  [[nodiscard]] bool shows_own_file() const { return shown_ == cards_.front().file; }

  FilesInMemory files_;
  viz::Player player_;
  /// The page's own file comes first.
  std::vector<viz::StartCard> cards_;
  std::filesystem::path shown_;
  std::string wanted_;
  PageState state_;
  bool has_drawn_ = false;
};

}  // namespace wg::page

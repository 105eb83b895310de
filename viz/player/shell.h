// What the program around a player adds to it. As it is here, it adds nothing, and the player does without.
#pragma once

#include <filesystem>
#include <vector>

#include "viz/model/navigation/navigator.h"
#include "viz/player/display_settings.h"
#include "viz/views/lessons/start_screen.h"
#include "viz/views/panels/tools.h"

namespace wg::viz {

/// How much of the player a shell keeps from the user. Each includes those before it.
enum class Cover {
  None,
  /// The screen takes no input, but the presenter's keys work.
  Dialog,
  /// Nor do they.
  Question,
  /// Nothing is drawn over the screen.
  Export,
  /// No events are taken in.
  Capture,
};

/// The player calls these only during a tick.
class Shell {
 public:
  virtual ~Shell() = default;

  /// The start screen's cards. The player adds their pictures.
  [[nodiscard]] virtual std::vector<StartCard> start_cards() { return {}; }
  virtual void keep(const DisplaySettings& /*settings*/) {}

  /// What the user asks for. Each returns whether the shell sees to it. If not, the player opens the card's file
  /// itself, and says of the rest that it is not to be had.
  [[nodiscard]] virtual bool open_card(const std::filesystem::path& /*file*/) { return false; }
  [[nodiscard]] virtual bool choose_file() { return false; }
  [[nodiscard]] virtual bool use_tool(Tool /*tool*/) { return false; }
  [[nodiscard]] virtual bool run_unoptimised() { return false; }

  /// The steps of a tick, in their order. The first comes once the run has its new events, and may add more.
  virtual void follow_run() {}
  virtual void advance(Navigator& shown, double seconds) { shown.advance(seconds); }
  /// Under the list of keys, and over it.
  virtual void draw_dialogs(Canvas& /*canvas*/) {}
  virtual void draw_question(Canvas& /*canvas*/) {}
  [[nodiscard]] virtual Cover cover() const { return Cover::None; }
};

}  // namespace wg::viz

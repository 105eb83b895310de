// Lessons, exercises, examples and recent files to choose from, each with a picture.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "viz/render/canvas.h"

namespace wg::viz {

struct StartCard {
  enum class Shelf { Lessons, Exercises, Page, Examples, Recent };
  /// Draws in an area of about the size that a lesson gives its picture.
  using Picture = std::function<void(Canvas& canvas, Rect area)>;

  Shelf shelf = Shelf::Lessons;
  std::string title;
  std::filesystem::path file;
  bool is_done = false;
  Picture picture;  ///< Empty until it has been loaded.
};

struct StartChoice {
  std::optional<std::filesystem::path> file;
  bool closes = false;
  bool asks_for_file = false;
};

/// `selected` is the card that the keys are on.
[[nodiscard]] StartChoice draw_start_screen(Canvas& canvas, const std::vector<StartCard>& cards, std::size_t& selected,
                                            bool interactive);

/// A picture of a source file that has not been run: the outline of its code.
[[nodiscard]] StartCard::Picture code_picture(std::string_view source);

}  // namespace wg::viz

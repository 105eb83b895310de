// The start screen's cards, whose pictures are loaded one a frame.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "viz/views/lessons/start_screen.h"

namespace wg {

class StartCards {
 public:
  /// Throws LessonError.
  StartCards(const std::filesystem::path& data_folder, std::span<const std::filesystem::path> recent);

  [[nodiscard]] bool is_loading() const { return loaded_ < cards_.size(); }
  [[nodiscard]] StartChoice draw(Canvas& canvas, bool interactive);

 private:
  std::vector<StartCard> cards_;
  std::size_t loaded_ = 0;
  std::size_t selected_ = 0;
};

}  // namespace wg

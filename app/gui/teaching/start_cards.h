// The start screen's cards, whose pictures are loaded one a frame.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "viz/views/lessons/start_screen.h"

namespace wg::app {

class StartCards {
 public:
  /// Throws LessonError.
  StartCards(const std::filesystem::path& data_folder, std::span<const std::filesystem::path> recent);

  [[nodiscard]] bool is_loading() const { return loaded_ < cards_.size(); }
  [[nodiscard]] viz::StartChoice draw(viz::Canvas& canvas, bool interactive);

 private:
  std::vector<viz::StartCard> cards_;
  std::size_t loaded_ = 0;
  std::size_t selected_ = 0;
};

}  // namespace wg::app

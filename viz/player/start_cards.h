// The start screen's cards, whose pictures are loaded one a frame.
#pragma once

#include <utility>
#include <vector>

#include "core/format/file_source.h"
#include "viz/views/lessons/start_screen.h"

namespace wg::viz {

class StartCards {
 public:
  /// `files` must outlive this.
  StartCards(const FileSource& files, std::vector<StartCard> cards) : files_(&files), cards_(std::move(cards)) {}

  [[nodiscard]] bool is_loading() const { return loaded_ < cards_.size(); }
  [[nodiscard]] StartChoice draw(Canvas& canvas, bool interactive);

 private:
  const FileSource* files_;
  std::vector<StartCard> cards_;
  std::size_t loaded_ = 0;
  std::size_t selected_ = 0;
};

}  // namespace wg::viz

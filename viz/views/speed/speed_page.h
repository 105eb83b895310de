// The Speed view, as the Viewer knows it: why a launch takes as long as it does.
#pragma once

#include <optional>

#include "viz/model/speed/cache_film.h"
#include "viz/model/speed/roofline.h"
#include "viz/model/speed/scheduler_run.h"
#include "viz/model/speed/speed_picture.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class SpeedPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  void prepare(Navigator& navigator) override;
  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;
  void draw_facts(const Frame& frame, Rect& column) override;
  void note_look(const Navigator& navigator, Place& place) const override;
  void take_look(Navigator& navigator, const Place& place) override;
  bool take_setting(const std::string& name, const std::string& value) override;

 private:
  [[nodiscard]] SchedulerRun scheduler_run(const Device& device) const;
  [[nodiscard]] Headline cache_headline() const;
  void draw_warps(const Frame& frame, Rect area, float played);

  SpeedPicture picture_ = SpeedPicture::Traffic;
  /// Empty for as many as the launch has.
  std::optional<std::uint32_t> warps_;
  /// Of the selected launch; null if it has none.
  std::shared_ptr<const Speed> speed_;
  /// Of this frame, while it is the picture.
  std::optional<Roofline> roofline_;
  CacheFilm film_;
  const BlockTrace* filmed_ = nullptr;
};

}  // namespace wg::viz

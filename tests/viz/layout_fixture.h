// A screen, a mouse and a launch for the tests of layouts, which need no window.
#pragma once

#include <gmock/gmock.h>

#include <variant>

#include "tests/viz/sample_transpose.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"
#include "viz/views/view_list.h"

namespace wg::layouts {

using namespace viz;

inline constexpr Rect kArea{100, 50, 900, 600};

/// Each byte of text is 10 units wide, and each paragraph is two lines.
inline ScreenMetrics screen() {
  return {1, [](std::string_view text, Font /*font*/) { return 10.0F * static_cast<float>(text.size()); },
          [](std::string_view /*text*/, Font font, float /*width*/) { return 2 * font.size; }};
}

inline Mouse hover(Rect rect) { return {.position = rect.center()}; }
inline Mouse press(Rect rect) { return {.position = rect.center(), .clicked = true, .held_from = rect.center()}; }
inline Mouse drag(Rect from, Point to) { return {.position = to, .held_from = from.center()}; }

inline bool lies_in(Rect inner, Rect outer) {
  outer = outer.inset(-0.01F);
  return outer.contains({inner.x, inner.y}) && outer.contains({inner.right(), inner.bottom()});
}

inline bool is_silent(const Response& response) { return response.tooltip.empty() && response.actions.empty(); }

/// The one action of a response. Throws if it has none, or one of another kind.
template <typename Kind>
Kind asked(const Response& response) {
  EXPECT_EQ(response.actions.size(), 1);
  return std::get<Kind>(response.actions.at(0));
}

inline std::uint32_t asked_thread(const Response& response) {
  const auto choice = asked<action::SelectThread>(response);
  return choice.warp * kWarpSize + choice.lane;
}

/// The sample transpose with its traced block selected, half-way through the first wave.
class Transposed {
 public:
  explicit Transposed(const sample::Transpose& launch = {}) : recording_(recording_of(launch)) {
    navigator.sync();
    navigator.apply(action::Show{View::Gpu});
    navigator.apply(action::Seek{sample::kBlockNs / 2.0});
  }

  [[nodiscard]] const TracedBlock& block() const { return *navigator.block(); }
  [[nodiscard]] const Launch& launch() const { return *navigator.launch(); }

 private:
  static Recording recording_of(const sample::Transpose& launch) {
    Recording recording;
    sample::apply_all(recording, sample::preamble());
    sample::apply_all(recording, launch.events());
    return recording;
  }

  Recording recording_;

 public:
  Navigator navigator{recording_, false, built_in_views()};
};

}  // namespace wg::layouts

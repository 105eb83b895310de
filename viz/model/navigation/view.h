// Which view is meant. The set is open: a view makes its own id, in its own folder.
#pragma once

#include <string_view>

namespace wg::viz {

class View {
 public:
  /// `word` names the view in lessons and after --view. It must outlive the id, as a literal does.
  constexpr explicit View(std::string_view word) : word_(word) {}

  [[nodiscard]] constexpr std::string_view word() const { return word_; }
  constexpr bool operator==(const View&) const = default;

  /// For code that goes to a particular view, as a finding does. A view that nothing goes to needs no constant.
  static const View Map, Gpu, Block, Warps, Data, Memory, Code, Sizing, Compare, Calculator, Timeline, Speed;

 private:
  std::string_view word_;
};

inline constexpr View View::Map{"map"};
inline constexpr View View::Gpu{"gpu"};
inline constexpr View View::Block{"block"};
inline constexpr View View::Warps{"warps"};
inline constexpr View View::Data{"arrays"};
inline constexpr View View::Memory{"memory"};
inline constexpr View View::Code{"code"};
inline constexpr View View::Sizing{"sizing"};
inline constexpr View View::Compare{"compare"};
inline constexpr View View::Calculator{"occupancy"};
inline constexpr View View::Timeline{"timeline"};
inline constexpr View View::Speed{"speed"};

}  // namespace wg::viz

// Whether the drawer of details is open, and at which page.
#pragma once

#include <array>
#include <cstdint>

namespace wg::viz {

enum class DrawerPage : std::uint8_t { Costs, Time, Launches, Output };
/// On their tabs, and in the settings.
inline constexpr std::array kDrawerPageNames{"Costs", "Time", "Launches", "Output"};

struct DrawerState {
  bool is_open = false;
  DrawerPage page = DrawerPage::Costs;

  bool operator==(const DrawerState&) const = default;
};

}  // namespace wg::viz

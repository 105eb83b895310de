// What a lesson can say of the Map's moment: variables, the grid on its data, tiles and trees.
#pragma once

#include <string_view>

#include "viz/model/lessons/named_value.h"
#include "viz/model/navigation/navigator.h"

namespace wg::viz {

/// Adds those of the name's family, such as all that start with "tree.", if the Map is shown and has them.
void add_map_values(NamedValues& values, const Navigator& navigator, std::string_view name);

}  // namespace wg::viz

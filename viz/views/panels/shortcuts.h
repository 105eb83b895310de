// The keyboard: the keys of the whole window and those of the views, which are both obeyed and shown.
#pragma once

#include "viz/views/frame.h"
#include "viz/views/panels/tools.h"
#include "viz/views/panels/top_bar.h"
#include "viz/views/view_list.h"

namespace wg::viz {

/// Asks for what the keys pressed in this frame mean. Returns the dialog that one of them opens. `typed_launch`
/// collects digits until Enter. With a clicker, Page Up and Page Down take single steps.
[[nodiscard]] Dialog follow_keys(const Frame& frame, const ViewList& views, std::string& typed_launch,
                                 bool has_clicker);

[[nodiscard]] bool asks_for_keys();
/// Lists the keys. Returns whether the list should stay open, and sets `tool` if its button is clicked.
[[nodiscard]] bool draw_key_list(Canvas& canvas, Tool& tool, const ViewList& views = built_in_views());

/// Whether it is a capital letter that means nothing yet, apart from showing a view.
[[nodiscard]] bool is_free_letter(char letter, const ViewList& views);

}  // namespace wg::viz

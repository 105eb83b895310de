// The Code view: the kernel's PTX and SASS beside the source, linked by line.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "viz/views/view_page.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class CodePage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;

 private:
  /// A line of a listing, or as much of it as fits.
  struct Row {
    const LineOrigin* origin = nullptr;
    std::string_view text;
    bool continues = false;
  };
  struct Pane {
    const Listing* listing = nullptr;
    std::size_t columns = 80;
    std::vector<Row> rows;
    Scroll scroll;
    /// The rows of the last frame that were in sight and linked, each with its site.
    std::vector<std::pair<std::int32_t, Rect>> linked;
  };
  /// What is lit in both panes.
  struct Focus {
    std::optional<SourceLine> line;
    std::int32_t site = -1;

    bool operator==(const Focus&) const = default;
  };

  [[nodiscard]] static Focus focus_of(const Frame& frame);
  /// Does nothing unless the listing or the width is new.
  void lay_out(Pane& pane, const Kernel& kernel, const Listing& listing, std::size_t columns);
  void draw_pane(const Frame& frame, Pane& pane, Rect area, const Focus& focus, bool scrolls);
  void draw_links(const Frame& frame) const;

  Pane ptx_;
  Pane sass_;
  std::optional<Focus> followed_;
};

}  // namespace wg::viz

// What is known of the views without drawing them: their names, keys and time axes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "viz/model/navigation/view.h"

namespace wg::viz {

class TimeAxis;
struct NavigatorParts;

struct ViewInfo {
  View id;
  /// On its tab and in the window's title.
  const char* name;
  /// The capital letter that shows it.
  char key;
  /// What the list of keys calls it, such as "Code view (instructions)".
  const char* help;
  const TimeAxis* axis;
  /// Takes the place of `axis` while single requests are compared. Null for a view that compares none.
  const TimeAxis* request_axis = nullptr;
  /// Moves to where a still picture of the view says most. Null leaves that to the axis.
  void (*pose)(NavigatorParts& parts) = nullptr;
  /// For a view that has no tab of its own: the one whose tab is lit for it.
  std::optional<View> under_tab;
  /// Every letter is in use, so a further view shares one, with Shift.
  bool needs_shift = false;

  /// "G", or "Shift+S".
  [[nodiscard]] std::string key_text() const { return (needs_shift ? "Shift+" : "") + std::string(1, key); }
};

class ViewCatalog {
 public:
  /// Throws std::invalid_argument if there are none, or if two share a word or a key.
  explicit ViewCatalog(std::vector<ViewInfo> views);

  /// In the order in which users see them.
  [[nodiscard]] std::span<const ViewInfo> all() const { return views_; }
  /// The one that a program opens in.
  [[nodiscard]] const ViewInfo& first() const { return views_.front(); }
  /// Null if there is none.
  [[nodiscard]] const ViewInfo* find(std::string_view word) const;
  [[nodiscard]] std::vector<std::string_view> words() const;
  /// Those that have a tab of their own.
  [[nodiscard]] std::vector<const ViewInfo*> tabs() const;

 private:
  std::vector<ViewInfo> views_;
};

}  // namespace wg::viz

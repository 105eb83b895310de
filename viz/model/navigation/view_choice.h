// The part of the Navigator that knows which view is shown, and so which time axis the cursor is on.
#pragma once

#include "viz/model/navigation/actions.h"
#include "viz/model/navigation/view_catalog.h"

namespace wg::viz {

class ViewChoice {
 public:
  /// Starts in the first view. The catalog must outlive this.
  explicit ViewChoice(const ViewCatalog& catalog) : catalog_(&catalog), shown_(&catalog.first()) {}

  void on(action::Show action, NavigatorParts& parts);
  void on(action::Pose action, NavigatorParts& parts);
  void on(action::CompareRequests action, NavigatorParts& parts);

  /// Leaves the cursor alone. A view that the catalog lacks changes nothing.
  void switch_to(View view);

  [[nodiscard]] const ViewCatalog& catalog() const { return *catalog_; }
  [[nodiscard]] const ViewInfo& info() const { return *shown_; }
  [[nodiscard]] bool compares_requests() const { return wants_requests_ && shown_->request_axis != nullptr; }
  [[nodiscard]] const TimeAxis& axis() const { return compares_requests() ? *shown_->request_axis : *shown_->axis; }

 private:
  const ViewCatalog* catalog_;
  const ViewInfo* shown_;
  bool wants_requests_ = false;
};

}  // namespace wg::viz

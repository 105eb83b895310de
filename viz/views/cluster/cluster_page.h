// The Cluster view: the selected block's cluster on its SMs.
#pragma once

#include <tuple>

#include "viz/model/cluster/cluster_layout.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class ClusterPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  void prepare(Navigator& navigator) override;
  [[nodiscard]] Headline headline(const Frame& /*frame*/) override { return scene_.headline(); }
  void draw(const Frame& frame, Rect area) override;

 private:
  /// What the scene was made from: a launch, a block, and how many traces and whether a schedule had come.
  std::tuple<const Launch*, std::uint64_t, std::size_t, bool> source_;
  ClusterScene scene_;
};

}  // namespace wg::viz

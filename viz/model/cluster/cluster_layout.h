// The selected block's cluster: its blocks on their SMs, and whose shared memory each reaches.
#pragma once

#include <optional>
#include <vector>

#include "core/explain/headline.h"
#include "core/trace/recording.h"
#include "viz/model/response.h"

namespace wg::viz {

struct ClusterScene {
  /// From one block to the shared memory of one.
  struct Traffic {
    std::uint64_t requests = 0;
    std::uint64_t copied_bytes = 0;
    std::uint64_t arrivals = 0;

    [[nodiscard]] bool any() const { return requests != 0 || copied_bytes != 0 || arrivals != 0; }
  };

  struct Member {
    std::uint64_t block = 0;
    std::optional<std::uint32_t> sm;
    /// By the rank that it reaches. Empty if the block has no trace.
    std::vector<Traffic> traffic;
  };

  /// By rank. Empty for a launch that has no clusters.
  std::vector<Member> members;

  /// Takes a pass over the traces of the cluster of `block`.
  [[nodiscard]] static ClusterScene of(const Kernel& kernel, const Launch& launch, std::uint64_t block);

  /// How many different SMs its blocks are known to run on.
  [[nodiscard]] std::size_t sm_count() const;
  [[nodiscard]] Headline headline() const;
};

struct ClusterLayout {
  struct Card {
    Rect frame;
    Rect title;
    Rect threads;
    Rect memory;
    Rect traffic;
  };

  Rect chip_title;
  /// One for each SM of the GPU.
  std::vector<Rect> sms;
  Rect cards_title;
  /// By rank.
  std::vector<Card> cards;

  [[nodiscard]] static ClusterLayout of(const ClusterScene& scene, std::uint32_t sm_count, Rect area);
};

/// A click selects a block.
[[nodiscard]] Response respond(const ClusterLayout& layout, const ClusterScene& scene, Dim3 grid, const Mouse& mouse);

}  // namespace wg::viz

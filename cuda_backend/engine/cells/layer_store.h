// Makes Cells events, in which a layer has its bytes only the first time, and keeps a run's arrays within their limits.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_set>

#include "cuda_backend/engine/launch/executor.h"

namespace wg::engine {

class LayerStore {
 public:
  static constexpr std::uint64_t kBytes = std::uint64_t{320} << 20;
  /// The part of that which overviews may take, so that they leave room for the arrays that are kept exactly.
  static constexpr std::uint64_t kOverviewBytes = std::uint64_t{96} << 20;

  /// What an event counts against.
  enum class Account { Asked, Exact, Overview };

  /// The result must be sent. Its launch is the caller's to fill in.
  [[nodiscard]] Cells event_of(const CellRequest& request, const CellResult& result, Account account);

  [[nodiscard]] bool has_room() const { return spent_bytes_ < kBytes; }
  /// For the overviews of a kernel's next launch. 0 if there is no room for them.
  [[nodiscard]] std::uint64_t samples_after(std::uint32_t earlier_launches) const;

 private:
  /// Null for no bytes. Adds what it takes to `cost`.
  [[nodiscard]] std::unique_ptr<Layer> layer_of(std::span<const std::byte> bytes, std::uint64_t& cost);

  std::unordered_set<std::uint64_t> sent_;
  std::uint64_t spent_bytes_ = 0;
  std::uint64_t overview_bytes_ = 0;
};

}  // namespace wg::engine

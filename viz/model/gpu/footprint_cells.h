// The cells in which an array's footprint is drawn.
#pragma once

#include <cstdint>

#include "core/trace/events.h"

namespace wg::viz {

/// They are the array's parts, but no smaller than an element or than the kernel's widest global access, since an
/// access marks only the part where it begins.
class FootprintCells {
 public:
  FootprintCells(const Kernel& kernel, const Array& array);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// A bit for each cell, from a bit for each part.
  [[nodiscard]] std::uint64_t of(std::uint64_t parts) const;

 private:
  std::uint64_t part_bytes_;
  std::uint64_t cell_bytes_;
  std::uint64_t count_;
};

}  // namespace wg::viz

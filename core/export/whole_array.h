// One array before and after a launch, element by element, as JSON. docs/reference/json.md lists the keys.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/arrays/geometry.h"
#include "core/trace/recording.h"

namespace wg {

class WholeArray {
 public:
  /// `name` is as the source has it. Throws std::runtime_error, which says what there is, unless it names a global or
  /// constant array of the launch. The recording must outlive this.
  WholeArray(const Recording& recording, const Launch& launch, std::string name);

  /// In the launch's arrays.
  [[nodiscard]] std::uint32_t index() const { return index_; }
  [[nodiscard]] std::uint64_t count() const { return elements_.cells(); }
  /// What to ask an engine for, so as to know each element by itself. None if the launch has that already.
  [[nodiscard]] std::vector<CellWindow> missing_windows() const;
  /// How many of its elements the launch has kept.
  [[nodiscard]] std::uint64_t kept() const;

  /// All must be kept. The text comes in pieces.
  void write_json(const std::function<void(std::string_view)>& sink) const;

 private:
  /// Calls `use` with the CellFacts of each element that is kept, in order.
  template <class Use>
  void for_each_element(Use use) const;
  /// The element that `name_[0]` is.
  [[nodiscard]] std::int64_t origin() const;

  const Recording* recording_;
  const Launch* launch_;
  std::string name_;
  std::uint32_t index_ = 0;
  std::vector<Array> arrays_;
  std::vector<std::uint64_t> shape_;
  /// With each channel of a pixel as a cell of its own.
  Geometry elements_;
};

}  // namespace wg

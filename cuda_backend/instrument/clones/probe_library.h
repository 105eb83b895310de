// The probes' PTX, as it is appended to a unit.
#pragma once

#include <compare>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "cuda_backend/instrument/clones/ptx_text.h"
#include "cuda_backend/ptx/module.h"

namespace wg::instrument {

/// A copy of a quick probe for one shape.
struct QuickProbe {
  std::string_view kind;  ///< Such as "global".
  std::uint32_t shape = 0;

  /// As call_text() takes it.
  [[nodiscard]] std::string name() const;
  auto operator<=>(const QuickProbe&) const = default;
};

class ProbeLibrary {
 public:
  /// For units that are linked together.
  explicit ProbeLibrary(std::span<const ptx::Module> units);
  ProbeLibrary(const ProbeLibrary&) = delete;
  ProbeLibrary& operator=(const ProbeLibrary&) = delete;

  /// What the clones of a unit need ahead of them. The first unit defines what all of them share.
  [[nodiscard]] std::string functions(std::size_t unit, const std::set<QuickProbe>& quick,
                                      std::string_view clones) const;

  /// The body of an inline probe such as "event", as a block to paste.
  [[nodiscard]] std::string inlined(std::string_view kind, Renames names) const;

 private:
  std::string text_;
  ptx::Module module_;  ///< Points into the text.
};

}  // namespace wg::instrument

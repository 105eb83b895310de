// The kinds of finding. Recordings, JSON and lessons know each by its name.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace wg {

class FindingKind {
 public:
  /// finding_kind.cpp has their names.
  enum Known {
    OutOfBounds,
    Misaligned,
    Assert,
    Race,
    BarrierDivergence,
    UninitializedRead,
    UnwrittenOutput,
    InvalidLaunch,
    Timeout,
    Cancelled,
    Fault,
    ApiError,
    HostAccess,
    StreamRace,
    ShortCopy,
    // The rest are advice.
    Uncoalesced,
    BankConflict,
    Divergence,
    LocalMemory,
    LowOccupancy,
    Tail,
    PartialBarrier,
    IdleLanes,
    AtomicContention,
    DoublePrecision,
    /// Only a newer Warpglass knows it. This stays last.
    Unknown,
  };

  FindingKind() = default;
  FindingKind(Known kind);
  /// Reads a stored name. One that only a newer Warpglass knows is kept.
  FindingKind(const char* name, std::size_t length) : name_(name, length) {}

  /// Such as "out_of_bounds".
  [[nodiscard]] const std::string& name() const { return name_; }

  /// For a switch, so that the compiler asks about a new kind.
  [[nodiscard]] Known known() const;

  [[nodiscard]] bool operator==(Known kind) const;
  [[nodiscard]] auto operator<=>(const FindingKind&) const = default;
  [[nodiscard]] bool operator==(const FindingKind&) const = default;

  // FlatBuffers stores it as a string through these.
  [[nodiscard]] const char* data() const { return name_.data(); }
  [[nodiscard]] std::size_t length() const { return name_.size(); }
  [[nodiscard]] bool empty() const { return name_.empty(); }

 private:
  std::string name_;
};

/// Lets fmt print it.
[[nodiscard]] inline std::string_view format_as(const FindingKind& kind) { return kind.name(); }

}  // namespace wg

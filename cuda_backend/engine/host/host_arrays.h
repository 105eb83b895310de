// The memory that the program has got from CUDA, by the names and lines of its host code.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "core/analysis/costs/totals.h"
#include "cuda_backend/engine/memory/memory_map.h"

namespace wg::engine {

/// Registered memory is the host's own, and may share its first and last page with anything.
enum class ArrayHome { Device, Managed, Pinned, Registered };

struct HostArray {
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
  ArrayHome home = ArrayHome::Device;
  Pitch pitch;
  /// What the host's code calls it, or else a kernel. May be empty.
  std::string label;
  /// The call that has made it.
  std::uint32_t maker = 0;
  SourceLine made_at;
  SourceLine freed_at;
  /// These two are known once a kernel has had it.
  std::string type;
  std::uint32_t element_bytes = 0;
  /// As when a function makes several arrays.
  bool shares_label = false;

  /// It is taken if the array has none of its own.
  void offer_label(const std::string& offered);
  [[nodiscard]] bool is_on_host() const { return home >= ArrayHome::Pinned; }
  [[nodiscard]] std::string name() const { return label.empty() ? "an array" : label; }
  /// "a[3]", or "byte 12 of a".
  [[nodiscard]] std::string element_text(std::uint64_t address) const;
};

class HostArrays {
 public:
  /// Replaces what it overlaps: that was freed unseen.
  HostArray& add(HostArray array);
  /// Remembers it for a while.
  void remove(std::uint64_t base, SourceLine line);
  void clear(SourceLine line);

  /// Each is null if none holds the address.
  [[nodiscard]] HostArray* find(std::uint64_t address);
  [[nodiscard]] const HostArray* find(std::uint64_t address) const;
  [[nodiscard]] const HostArray* find_freed(std::uint64_t address) const;

 private:
  std::map<std::uint64_t, HostArray> live_;
  std::deque<HostArray> freed_;
  /// The base of an array that the line has made.
  std::map<SourceLine, std::uint64_t> first_by_line_;
};

}  // namespace wg::engine

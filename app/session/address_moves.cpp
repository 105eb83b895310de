#include "app/session/address_moves.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace wg::app {
namespace {

constexpr std::uint64_t kAccessReachBytes = std::uint64_t{1} << 32;
/// Shared and local memory have generic addresses that can be as near to an array as a bad access.
constexpr std::uint64_t kPointerReachBytes = std::uint64_t{1} << 24;
constexpr std::uint32_t kPointerWords = 2;

}  // namespace

std::optional<std::uint32_t> counterpart(std::span<const Array> arrays, std::uint32_t index,
                                         std::span<const Array> others) {
  const Array& array = arrays[index];
  const auto is_alike = [&](const Array& other) { return other.space == array.space && other.bytes == array.bytes; };
  const auto is_same = [&](const Array& other) { return is_alike(other) && other.name == array.name; };
  const bool has_place = index < others.size();
  if (has_place && is_same(others[index])) return index;
  if (const auto found = std::ranges::find_if(others, is_same); found != others.end())
    return static_cast<std::uint32_t>(found - others.begin());
  // Debug information may have given it a better name in one run only.
  return has_place && is_alike(others[index]) ? std::optional(index) : std::nullopt;
}

AddressMoves::AddressMoves(std::span<const Array> from, std::span<const Array> to) {
  for (std::uint32_t index = 0; index < from.size(); ++index) {
    const Array& array = from[index];
    if (const auto same = counterpart(from, index, to); same && array.space == Space::Global && array.bytes > 0)
      moves_.push_back({array.base, array.bytes, to[*same].base - array.base});
  }
}

std::uint64_t AddressMoves::moved(std::uint64_t address, std::uint64_t reach) const {
  const auto distance = [address](const Move& move) {
    return address < move.base ? move.base - address : address - std::min(address, move.base + move.bytes - 1);
  };
  const auto nearest = std::ranges::min_element(moves_, {}, distance);
  return nearest != moves_.end() && distance(*nearest) < reach ? address + nearest->by : address;
}

std::uint64_t AddressMoves::of_access(std::uint64_t address) const { return moved(address, kAccessReachBytes); }

std::uint64_t AddressMoves::of_pointer(std::uint64_t address) const { return moved(address, kPointerReachBytes); }

void AddressMoves::move(std::vector<Array>& arrays) const {
  for (Array& array : arrays) {
    if (array.space != Space::Global) continue;
    const std::uint64_t by = moved(array.base, 1) - array.base;
    array.base += by;
    array.origin += by;
  }
}

void AddressMoves::move(BlockTrace& trace, std::span<const Site> sites, const Twin* twin) const {
  // By site: how near to an array its value must be to move. Of the program's own values, only one that lies within an
  // array is taken for a pointer.
  std::vector<std::uint64_t> reaches(sites.size());
  std::ranges::transform(sites, reaches.begin(), [](const Site& site) {
    return is_access(site.kind) && site.bytes == sizeof(std::uint64_t) && site.value_type != ValueType::Float ? 1 : 0;
  });
  for (const Mark& mark : twin != nullptr ? std::span(twin->marks) : std::span<const Mark>()) {
    const bool is_pointer =
        mark.kind() == MarkKind::Value && twin->variables[mark.subject()].kind == VariableKind::Pointer;
    reaches[mark.site()] = is_pointer ? kPointerReachBytes : 0;
  }
  for (WarpTrace& warp : trace.warps) {
    for (const TraceEvent& event : warp.events) {
      const auto lanes = static_cast<std::size_t>(std::popcount(event.mask()));
      if (event.space() == Space::Global) {
        for (std::uint64_t& address : std::span(warp.addresses).subspan(event.first_address(), lanes))
          address = of_access(address);
      }
      if (reaches[event.site()] == 0) continue;
      const auto words = std::span(warp.values).subspan(event.first_value(), lanes * event.value_words());
      for (std::size_t at = 0; at + kPointerWords <= words.size(); at += kPointerWords) {
        std::uint64_t value = 0;
        std::memcpy(&value, &words[at], sizeof value);
        value = moved(value, reaches[event.site()]);
        std::memcpy(&words[at], &value, sizeof value);
      }
    }
  }
}

}  // namespace wg::app

#include "cuda_backend/engine/host/host_arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace wg::engine {

std::string HostArray::element_text(std::uint64_t address) const {
  if (element_bytes == 0 || label.empty() || pitch.row_bytes != 0)
    return fmt::format("byte {} of {}", address - base, name());
  return fmt::format("{}[{}]", label, (address - base) / element_bytes);
}

void HostArray::offer_label(const std::string& offered) {
  if (offered.empty() || offered == label || (!label.empty() && !shares_label)) return;
  label = offered;
  shares_label = false;
}

HostArray& HostArrays::add(HostArray array) {
  if (const HostArray* stale = find(array.base)) live_.erase(stale->base);
  live_.erase(live_.lower_bound(array.base), live_.lower_bound(array.base + array.bytes));
  const std::uint64_t base = array.base;
  if (const auto [earlier, is_first] = first_by_line_.try_emplace(array.made_at, base); !is_first) {
    HostArray* first = find(earlier->second);
    array.shares_label = first != nullptr;
    if (first == nullptr) earlier->second = base;
    if (first != nullptr && first->label == array.label) first->shares_label = true;
  }
  return live_[base] = std::move(array);
}

void HostArrays::remove(std::uint64_t base, SourceLine line) {
  constexpr std::size_t kRemembered = 4096;
  auto entry = live_.extract(base);
  if (!entry || entry.mapped().home == ArrayHome::Registered) return;
  if (freed_.size() == kRemembered) freed_.pop_front();
  freed_.emplace_back(std::move(entry.mapped())).freed_at = line;
}

void HostArrays::clear(SourceLine line) {
  while (!live_.empty()) remove(live_.begin()->first, line);
}

const HostArray* HostArrays::find(std::uint64_t address) const {
  const auto next = live_.upper_bound(address);
  if (next == live_.begin()) return nullptr;
  const HostArray& array = std::prev(next)->second;
  return address - array.base < array.bytes ? &array : nullptr;
}

HostArray* HostArrays::find(std::uint64_t address) {
  return const_cast<HostArray*>(std::as_const(*this).find(address));
}

const HostArray* HostArrays::find_freed(std::uint64_t address) const {
  for (const HostArray& array : std::views::reverse(freed_)) {
    if (address - array.base < array.bytes) return &array;
  }
  return nullptr;
}

}  // namespace wg::engine

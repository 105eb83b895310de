#include "cuda_backend/engine/cells/layer_store.h"

#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace wg::engine {
namespace {

constexpr std::uint32_t kFinelySampledLaunches = 4;
/// A layer that was sent before still takes time to read and hash, so each byte counts as this much less than one.
constexpr std::uint64_t kRepeatDiscount = 64;
constexpr std::uint64_t kEventBytes = 1024;

template <class Number>
std::span<const std::byte> unless_all_zero(const std::vector<Number>& numbers) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(numbers));
  const bool is_zero = bytes.empty() || (bytes.front() == std::byte{} &&
                                         std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
  return is_zero ? std::span<const std::byte>() : bytes;
}

}  // namespace

Cells LayerStore::event_of(const CellRequest& request, const CellResult& result, Account account) {
  std::uint64_t cost = kEventBytes;
  Cells cells;
  cells.array = request.array;
  cells.window = request.window;
  cells.before = layer_of(std::as_bytes(std::span(result.before)), cost);
  cells.after = result.after == result.before ? std::make_unique<Layer>(Layer{.hash = cells.before->hash})
                                              : layer_of(std::as_bytes(std::span(result.after)), cost);
  cells.states = layer_of(std::as_bytes(std::span(result.states)), cost);
  cells.writers = layer_of(unless_all_zero(result.writers), cost);
  cells.reads = layer_of(unless_all_zero(result.reads), cost);
  if (account != Account::Asked) spent_bytes_ += cost;
  if (account == Account::Overview) overview_bytes_ += cost;
  return cells;
}

std::unique_ptr<Layer> LayerStore::layer_of(std::span<const std::byte> bytes, std::uint64_t& cost) {
  if (bytes.empty()) return nullptr;
  auto layer = std::make_unique<Layer>(Layer{.hash = XXH3_64bits(bytes.data(), bytes.size())});
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  if (sent_.insert(layer->hash).second) layer->bytes.assign(first, first + bytes.size());
  cost += layer->bytes.empty() ? bytes.size() / kRepeatDiscount : bytes.size();
  return layer;
}

std::uint64_t LayerStore::samples_after(std::uint32_t earlier_launches) const {
  const bool is_half_full = overview_bytes_ >= kOverviewBytes / 2;
  if (overview_bytes_ >= kOverviewBytes && earlier_launches > 0) return 0;
  const std::uint64_t side = (earlier_launches < kFinelySampledLaunches ? 512 : 256) / (is_half_full ? 2 : 1);
  return side * side;
}

}  // namespace wg::engine

#include "cuda_backend/engine/steps/twin_difference.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "core/analysis/arrays/components.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/arrays/kept_cells.h"
#include "core/explain/wording.h"
#include "core/trace/lanes.h"
#include "cuda_backend/engine/cells/cell_windows.h"

namespace wg::engine {
namespace {

/// Floats that are nearer than this, as a share of their size, are taken to differ by rounding.
constexpr double kRoundingShare = 1e-3;

/// One component of what a lane has stored.
struct StoredValue {
  std::uint64_t block = 0;
  std::uint64_t address = 0;
  std::uint64_t bits = 0;
  const Site* site = nullptr;

  [[nodiscard]] std::uint32_t bytes() const { return std::clamp(site->component_bytes, 1U, 8U); }
};

struct ValueDifference {
  const Array* array = nullptr;
  std::uint64_t address = 0;
  Component component;
  std::uint64_t kernel_bits = 0;
  std::uint64_t twin_bits = 0;

  /// NaNs differ in their bits for no reason that a program could see.
  [[nodiscard]] bool is_real() const {
    return kernel_bits != twin_bits && !(component.is_float() && std::isnan(component.number(kernel_bits)) &&
                                         std::isnan(component.number(twin_bits)));
  }
};

bool reaches_its_end(const BlockTrace& trace) { return std::ranges::none_of(trace.warps, &WarpTrace::capped); }

/// Appends the block's stores to global memory, in their order.
void add_global_stores(std::vector<StoredValue>& stores, const BlockTrace& trace, std::span<const Site> sites) {
  std::vector<std::pair<const WarpTrace*, const TraceEvent*>> events;
  for (const WarpTrace& warp : trace.warps) {
    for (const TraceEvent& event : warp.events) {
      if (event.space() == Space::Global && sites[event.site()].kind == SiteKind::Store)
        events.emplace_back(&warp, &event);
    }
  }
  std::ranges::stable_sort(events, {}, [](const auto& entry) { return entry.second->clock(); });
  for (const auto& [warp, event] : events) {
    StoredValue stored{.block = trace.block, .site = &sites[event->site()]};
    for (LaneMask rest = event->mask() & ~event->detail(); rest != 0; rest &= rest - 1) {
      const auto lane = static_cast<std::uint32_t>(std::countr_zero(rest));
      for (std::uint32_t byte = 0; byte < stored.site->bytes; byte += stored.bytes()) {
        stored.address = address_of(*warp, *event, lane) + byte;
        stored.bits = bits_at(value_of(*warp, *event, lane), byte, stored.bytes());
        stores.push_back(stored);
      }
    }
  }
}

/// Holds the twin's stores against the Cells of one window.
class WindowComparison {
 public:
  /// `blocks` are those that the twin has run to their ends, and `stores` theirs.
  WindowComparison(const KernelResults& kernel, const SentWindow& sent, const std::set<std::uint64_t>& blocks,
                   std::span<const StoredValue> stores)
      : array_(kernel.arrays[sent.request.array]),
        window_(sent.request.window),
        cells_(sent.cells),
        threads_(kernel.block.volume()),
        stores_(stores),
        left_(cells_.after) {
    if (!cells_.writers.empty()) undo_stores_of(blocks);
    for (const StoredValue& stored : stores) make_store(stored);
  }

  [[nodiscard]] std::optional<ValueDifference> first_difference() const {
    if (left_ == cells_.after) return std::nullopt;
    std::map<std::uint64_t, const Site*> sites;
    for (const StoredValue& stored : stores_) sites[stored.address] = stored.site;
    for (std::size_t at = 0; at < left_.size(); ++at) {
      if (left_[at] == cells_.after[at]) continue;
      if (const ValueDifference found = difference_at(at, sites); found.is_real()) return found;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool is_plain(std::uint64_t cell) const {
    return (cells_.states[cell] & (cell_state::kAtomic | cell_state::kUsesUnknown)) == 0;
  }

  [[nodiscard]] std::optional<std::uint64_t> block_that_wrote(std::uint64_t cell) const {
    if (cells_.writers.empty() || cells_.writers[cell] == 0) return std::nullopt;
    return (cells_.writers[cell] - 1) / threads_;
  }

  void undo_stores_of(const std::set<std::uint64_t>& blocks) {
    const std::size_t bytes = window_.cell_bytes;
    for (std::uint64_t cell = 0; cell < cells_.states.size(); ++cell) {
      const std::optional<std::uint64_t> block = block_that_wrote(cell);
      if (block && is_plain(cell) && (cells_.states[cell] & cell_state::kManyWriters) == 0 && blocks.contains(*block))
        std::memcpy(&left_[cell * bytes], &cells_.before[cell * bytes], bytes);
    }
  }

  void make_store(const StoredValue& stored) {
    if (stored.address - array_.base >= array_.bytes) return;
    for (std::uint32_t done = 0; done < stored.bytes();) {
      const std::uint64_t byte = stored.address - array_.base + done;
      const std::optional<std::uint64_t> cell = index_in(window_, byte);
      const std::uint64_t within = cell ? byte - window_.byte_of(*cell) : 0;
      const std::uint64_t count = std::min<std::uint64_t>(stored.bytes() - done, window_.cell_bytes - within);
      if (cell && is_plain(*cell) && block_that_wrote(*cell).value_or(stored.block) == stored.block) {
        const std::uint64_t bits = stored.bits >> 8 * done;
        std::memcpy(&left_[*cell * window_.cell_bytes + within], &bits, count);
      }
      done += count;
    }
  }

  /// `at` counts the bytes of a layer. `sites` are those of the twin's stores, by address.
  [[nodiscard]] ValueDifference difference_at(std::size_t at, const std::map<std::uint64_t, const Site*>& sites) const {
    const std::size_t within = at % window_.cell_bytes;
    const std::uint64_t address = array_.base + window_.byte_of(at / window_.cell_bytes) + within;
    const std::uint32_t element = array_.element_bytes != 0 ? array_.element_bytes : window_.cell_bytes;
    const Site whole{.bytes = element, .component_bytes = std::gcd(element, 8U)};
    const auto store = sites.upper_bound(address);
    const Site* site = store != sites.begin() ? std::prev(store)->second : &whole;
    if (site != &whole && address - std::prev(store)->first >= site->component_bytes) site = &whole;
    Component component = component_of(*site, &array_);
    if (window_.cell_bytes % component.bytes != 0) component = {ValueType::Bits, std::gcd(window_.cell_bytes, 8U)};
    const std::size_t back = within % component.bytes;
    ValueDifference difference{&array_, address - back, component};
    std::memcpy(&difference.kernel_bits, &cells_.after[at - back], component.bytes);
    std::memcpy(&difference.twin_bits, &left_[at - back], component.bytes);
    return difference;
  }

  const Array& array_;
  const CellWindow& window_;
  const CellResult& cells_;
  std::uint64_t threads_;
  std::span<const StoredValue> stores_;
  /// As `after`, had the twin run these blocks.
  std::vector<std::uint8_t> left_;
};

/// For the arrays whose Cells are a sample, or missing: holds the twin's stores against those of the kernel's traces.
std::optional<ValueDifference> difference_from_traces(const KernelResults& kernel,
                                                      const std::set<std::uint64_t>& blocks,
                                                      std::span<const StoredValue> twin_stores) {
  std::vector<bool> is_compared(kernel.arrays.size());
  for (const SentWindow& sent : kernel.windows)
    is_compared[sent.request.array] = is_kept_exactly(kernel.arrays[sent.request.array]);
  const auto last_of = [&](std::span<const StoredValue> stores) {
    std::map<std::pair<std::uint64_t, std::uint64_t>, StoredValue> last;
    for (const StoredValue& stored : stores) {
      const std::optional<std::size_t> array = array_at(kernel.arrays, Space::Global, stored.address);
      if (array && !is_compared[*array]) last[{stored.block, stored.address}] = stored;
    }
    return last;
  };
  const auto twin_last = last_of(twin_stores);
  std::vector<StoredValue> own_stores;
  for (const BlockTrace& trace : kernel.traces) {
    if (!twin_last.empty() && blocks.contains(trace.block) && reaches_its_end(trace))
      add_global_stores(own_stores, trace, kernel.plan->kernel->sites);
  }
  for (const auto& [place, own] : last_of(own_stores)) {
    const auto twin = twin_last.find(place);
    if (twin == twin_last.end() || twin->second.bytes() != own.bytes()) continue;
    const Array& array = kernel.arrays[*array_at(kernel.arrays, Space::Global, own.address)];
    const Component component = component_of(*twin->second.site, &array);
    const ValueDifference found{&array, own.address, component, component.trimmed(own.bits),
                                component.trimmed(twin->second.bits)};
    if (found.is_real()) return found;
  }
  return std::nullopt;
}

/// With all the digits that tell it from its neighbours.
std::string exact_text(Component component, std::uint64_t bits) {
  if (!component.is_float()) return component_text(component, bits);
  const double number = component.number(bits);
  return component.bytes == sizeof(float) ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
}

std::string remark_on(const ValueDifference& difference) {
  const auto& [array, address, component, kernel_bits, twin_bits] = difference;
  const double own = component.number(kernel_bits);
  const bool is_rounding = component.is_float() &&
                           std::abs(own - component.number(twin_bits)) <= kRoundingShare * std::max(std::abs(own), 1.0);
  return fmt::format("The variables come from a debug twin, which leaves {} in {} where the kernel leaves {}. {}",
                     exact_text(component, twin_bits), element_text(*array, address, component.bytes),
                     exact_text(component, kernel_bits),
                     is_rounding ? "They may round differently, as when the kernel fuses a multiply and an add."
                                 : "A race, a value that nothing has set, or rounding can make them differ.");
}

}  // namespace

bool hears_of_order(const Site& site) {
  return site.kind == SiteKind::Atomic && !site.opcode.starts_with("red") && !site.machine_opcode.starts_with("RED") &&
         !site.machine_opcode.starts_with("ATOMS.POPC");
}

std::string twin_difference(const KernelResults& kernel, std::span<const Site> sites,
                            std::span<const BlockTrace> traces) {
  if (kernel.plan->hidden_writes || kernel.plan->uses_heap ||
      std::ranges::any_of(kernel.plan->kernel->sites, hears_of_order))
    return {};
  std::set<std::uint64_t> blocks;
  std::vector<StoredValue> stores;
  for (const BlockTrace& trace : traces) {
    if (!reaches_its_end(trace)) continue;
    blocks.insert(trace.block);
    add_global_stores(stores, trace, sites);
  }
  for (const SentWindow& sent : kernel.windows) {
    if (kernel.arrays[sent.request.array].space != Space::Global) continue;
    if (const std::optional<ValueDifference> found = WindowComparison(kernel, sent, blocks, stores).first_difference())
      return remark_on(*found);
  }
  const std::optional<ValueDifference> found = difference_from_traces(kernel, blocks, stores);
  return found ? remark_on(*found) : std::string();
}

}  // namespace wg::engine

#include "cuda_backend/engine/memory/carved_arrays.h"

#include <algorithm>
#include <utility>

namespace wg::engine {
namespace {

/// A lone pointer that is less than this share of the way into an array of its own type only skips a halo.
constexpr std::uint64_t kHaloShare = 4;

}  // namespace

std::vector<Array> carved_arrays(const Array& whole, std::string_view variable, const KernelPlan& plan,
                                 const FormulaInputs& inputs) {
  std::vector<Array> parts;
  for (const CarvePlan& carved : plan.carved) {
    const std::optional<std::int64_t> start =
        carved.variable == variable ? formula_value(carved.start, inputs) : std::nullopt;
    if (!start || *start < 0 || std::cmp_greater_equal(*start, whole.bytes)) continue;
    const std::uint64_t base = whole.base + static_cast<std::uint64_t>(*start);
    // Pointers into a declared matrix are its rows, and a wider type there only moves several elements at once.
    const bool is_view = whole.rank > 1 || (!variable.empty() && whole.element_bytes > 1 && whole.rank == 1 &&
                                            carved.array->fields.size() > 1);
    if (is_view || std::ranges::count(parts, base, &Array::base) != 0) continue;
    Array& part = parts.emplace_back(*carved.array);
    part.base = part.origin = base;
  }
  if (parts.empty()) return parts;
  std::ranges::sort(parts, {}, &Array::base);
  const std::uint64_t lead = parts.front().base - whole.base;
  if (parts.size() == 1 && parts.front().type == whole.type && parts.front().rank <= 1 &&
      lead * kHaloShare < whole.bytes)
    return {};
  if (lead != 0) {
    parts.insert(parts.begin(), whole);
    parts.front().extents.clear();
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Array& part = parts[i];
    const std::uint64_t room = (i + 1 < parts.size() ? parts[i + 1].base : whole.base + whole.bytes) - part.base;
    part.bytes = part.bytes != 0 ? std::min(part.bytes, room) : room;
    if (part.element_bytes != 0) part.bytes -= part.bytes % part.element_bytes;
  }
  std::erase_if(parts, [](const Array& part) { return part.bytes == 0; });
  return parts;
}

}  // namespace wg::engine

#include "cuda_backend/engine/host/launch_use.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

namespace wg::engine {
namespace {

std::optional<std::uint64_t> integer_argument(const KernelPlan& plan, void* const* arguments, std::size_t index) {
  const ParameterPlan& parameter = plan.parameters[index];
  std::uint64_t value = 0;
  if (!parameter.is_scalar || parameter.bytes > sizeof value ||
      (parameter.value_type != ValueType::Signed && parameter.value_type != ValueType::Unsigned)) {
    return std::nullopt;
  }
  std::memcpy(&value, arguments[index], parameter.bytes);
  return value;
}

}  // namespace

std::vector<ArrayUse> array_uses(const KernelPlan& plan, std::span<const Array> arrays, const Footprints* footprints,
                                 StoreEnds ends) {
  std::vector<ArrayUse> uses;
  for (std::uint32_t index = 0; index < arrays.size(); ++index) {
    const Array& array = arrays[index];
    if (array.space != Space::Global) continue;
    ArrayUse& use = uses.emplace_back(ArrayUse{.array = array});
    for (std::uint32_t site = 0; site < ends.size(); ++site) {
      const bool is_here = ends[site] > array.base && ends[site] - array.base <= array.bytes;
      if (is_here) use.write_end = std::max(use.write_end, ends[site] - array.base);
      // A site with no origin may have written to several arrays, and only its highest byte is known.
      if (plan.kernel->sites[site].kind == SiteKind::Atomic && ends[site] > array.base)
        use.has_atomics = use.has_atomics || is_here || plan.origins[site].space == Space::None;
    }
    if (footprints == nullptr) continue;
    const auto footprint = std::ranges::find(footprints->arrays, index, &Footprint::array);
    if (footprint == footprints->arrays.end()) continue;
    if (const std::uint64_t parts = std::ranges::max(footprint->loads); parts != 0)
      use.read_end = (std::bit_width(parts) - 1) * footprint_part_bytes(array.bytes) + 1;
  }
  return uses;
}

std::set<std::uint64_t> integer_arguments(const KernelPlan& plan, void* const* arguments) {
  std::set<std::uint64_t> values;
  for (std::size_t i = 0; i < plan.parameters.size(); ++i) {
    if (const std::uint64_t value = integer_argument(plan, arguments, i).value_or(0); value > 1) values.insert(value);
  }
  return values;
}

std::set<std::uint64_t> size_arguments(const KernelPlan& plan, void* const* arguments) {
  constexpr std::size_t kMostFactors = 8;
  const std::set<std::uint64_t> factors = integer_arguments(plan, arguments);
  std::set<std::uint64_t> sizes = factors;
  if (factors.size() > kMostFactors) return sizes;
  for (const std::uint64_t a : factors) {
    for (const std::uint64_t b : factors) {
      sizes.insert(a * b);
      for (const std::uint64_t c : factors) sizes.insert(a * b * c);
    }
  }
  return sizes;
}

std::vector<std::string> zero_arguments(const KernelPlan& plan, void* const* arguments) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(plan.parameters.size(), plan.kernel->parameters.size()); ++i) {
    const Parameter& parameter = plan.kernel->parameters[i];
    if (integer_argument(plan, arguments, i) == 0 && !parameter.type.ends_with('*')) names.push_back(parameter.name);
  }
  return names;
}

}  // namespace wg::engine

#include "cuda_backend/engine/findings/fault_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "core/analysis/arrays/element_names.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/analysis/races/hazards.h"
#include "core/trace/array_offset.h"
#include "core/trace/cluster_address.h"
#include "core/trace/site_traits.h"
#include "core/trace/traced_copy.h"
#include "cuda_backend/engine/host/host_watch.h"

namespace wg::engine {
namespace {

/// Farther from every array than this, an address is not described by one.
constexpr std::uint64_t kNearBytes = std::uint64_t{16} << 20;

const Array* nearest_array(std::span<const Array> arrays, Space space, std::uint64_t address) {
  const Array* nearest = nullptr;
  std::uint64_t best = kNearBytes;
  for (const Array& array : arrays) {
    const std::uint64_t end = array.base + array.bytes;
    const std::uint64_t distance = address < array.base ? array.base - address : address < end ? 0 : address - end + 1;
    if (array.space != space || distance >= best) continue;
    best = distance;
    nearest = &array;
  }
  return nearest;
}

/// The least that the site moves, of which its addresses must be multiples.
std::uint32_t width_of(const Site& site) {
  return site.kind == SiteKind::BulkCopy ? kBulkCopyUnit : std::max(site.bytes, 1U);
}

bool writes_there(const Site& site, Space space) {
  if (site.kind != SiteKind::BulkCopy) return traits_of(site).writes;
  return (space == Space::Global) == (copy_destination(site) == Space::Global);
}

/// The array that the thread meant to reach.
std::optional<Array> meant_array(const SiteFault& fault, const KernelPlan& plan, std::span<const Array> arrays) {
  const OriginPlan& origin = plan.origins[fault.site];
  if (fault.origin && origin.space == Space::Local) {
    const auto listed = std::ranges::find_if(plan.local_arrays, [&](const Array& array) {
      return array.base == origin.offset && array.bytes == origin.bytes;
    });
    Array array = listed != plan.local_arrays.end() ? *listed : Array{.name = "a local array", .bytes = origin.bytes};
    array.base = array.origin = *fault.origin;
    return array;
  }
  const Array* array = nearest_array(arrays, fault.space, fault.origin.value_or(fault.address));
  if (array == nullptr || (fault.origin && array->base != *fault.origin)) return std::nullopt;
  // Of the arrays that are carved from it, the last that starts before the address, or else the first.
  const std::ptrdiff_t whole = array->part_of >= 0 ? array->part_of : array - arrays.data();
  array = &arrays[whole];
  for (const Array& part : arrays) {
    if (part.part_of == whole && (array->part_of < 0 || offset_in(part, fault.address) >= 0)) array = &part;
  }
  return as_declared(*array);
}

std::string place_text(const SiteFault& fault, const KernelPlan& plan, std::span<const Array> arrays) {
  const Space space = fault.space;
  if (space == Space::Cluster) {
    const ClusterAddress remote = ClusterAddress::of(fault.address);
    SiteFault there = fault;
    there.space = Space::Shared;
    there.address = remote.offset;
    return fmt::format("into the block of rank {} in its cluster, at {}", remote.rank, place_text(there, plan, arrays));
  }
  const std::optional<Array> array = meant_array(fault, plan, arrays);
  if (!array) {
    const OriginPlan& origin = plan.origins[fault.site];
    const bool is_dynamic = origin.space == Space::Shared && origin.bytes == 0;
    if (space == Space::Shared && (is_dynamic || std::ranges::count(arrays, space, &Array::space) == 0))
      return "dynamic shared memory, but has none: the third argument in <<<>>> gives the bytes of an extern "
             "__shared__ array";
    if (space != Space::Global)
      return fmt::format("address {:#x}, which is outside its {} memory", fault.address,
                         space == Space::Shared  ? "shared"
                         : space == Space::Local ? "local"
                                                 : "constant");
    if (fault.address < kNearBytes) return fmt::format("address {:#x}, through a null pointer", fault.address);
    return fmt::format("address {:#x}, which is in no device allocation", fault.address);
  }
  const std::int64_t offset = offset_in(*array, fault.address);
  const std::uint64_t length = array->base + array->bytes - array->origin;
  const std::int64_t element = array->element_bytes;
  const std::uint32_t width = width_of(plan.kernel->sites[fault.site]);
  const std::int64_t inside = element != 0 ? (offset % element + element) % element : 0;
  const bool is_element =
      element != 0 && (inside == 0 || std::ranges::count(array->fields, inside, &Field::offset) != 0);
  // Without debug information, the names of a struct's members are not known.
  const bool is_member = std::ranges::any_of(plan.parameters, [&](const ParameterPlan& parameter) {
    return !parameter.is_scalar && parameter.pointee->name == array->name.substr(0, array->name.find(" ("));
  });
  std::string place = is_member && offset % width == 0
                          ? fmt::format("element {} (byte {}) of the array in {}", offset / width, offset, array->name)
                      : is_element ? declared_element_text(*array, fault.address, width)
                                   : fmt::format("byte {} of {}", offset, array->name);
  if (fault.problem != Problem::OutOfBounds) return place;
  if (!is_element) return fmt::format("{}, which has {} bytes", place, length);
  const std::string count = extents_text(*array);
  return fmt::format("{}, but {} has {} element{}", place, array->name, count, count == "1" ? "" : "s");
}

/// A sentence on why the access leaves its array, after a space; else nothing.
std::string overrun_cause(const SiteFault& fault, const KernelPlan& plan, std::span<const Array> arrays,
                          const FaultContext& context) {
  constexpr std::int64_t kInts = std::int64_t{1} << 32;
  const std::optional<Array> array = meant_array(fault, plan, arrays);
  if (!array) return {};
  const Site& site = plan.kernel->sites[fault.site];
  const std::int64_t element = array->element_bytes != 0 ? array->element_bytes : width_of(site);
  const std::int64_t index = offset_in(*array, fault.address) / element;
  const auto length = static_cast<std::int64_t>(array->bytes) / element;
  const std::string size = array->type.empty() ? "the size of an element" : "sizeof(" + array->type + ")";
  if (index < -kInts / 64 && index >= -kInts / 2) {
    return fmt::format(
        " An index so far below 0 comes from an int that has overflowed{}. Work it out in size_t or long long.",
        index + kInts < length ? fmt::format(": {} was meant, and an int ends at 2147483647", index + kInts) : "");
  }
  if (index < kInts && index >= kInts - kInts / 4096)
    return fmt::format(" That is {} as an unsigned number, which is what threadIdx and blockIdx are.", index - kInts);
  const OriginPlan& origin = plan.origins[fault.site];
  if (fault.space == Space::Shared && origin.space == Space::Shared && origin.bytes == 0 && index > 0) {
    return fmt::format(
        " Its size is the third argument in <<<>>>, which counts bytes: the number of elements times {}.", size);
  }
  const bool counts_elements = element > 1 && index > 0 && std::cmp_less(index, array->bytes) &&
                               (context.sizes.contains(array->bytes) || array->bytes % element != 0);
  if (fault.space != Space::Global || !counts_elements) return {};
  return fmt::format(" Its allocation{} asks for {} bytes, which looks like a number of elements: multiply it by {}.",
                     context.host != nullptr ? context.host->made_on_line(array->base, site.file) : "", array->bytes,
                     size);
}

std::string unwritten_cause(const SiteFault& fault, const KernelPlan& plan, std::span<const Array> arrays) {
  if (fault.space == Space::Shared) return "Shared memory starts with what another block left in it.";
  if (fault.space == Space::Local) return "A local array starts with whatever was there. Declare it with = {0}.";
  const std::optional<Array> array = meant_array(fault, plan, arrays);
  if (!array || !is_row_padding(*array, fault.address)) return "cudaMalloc does not clear memory.";
  return fmt::format(
      "That is the padding after a row. Rows are {} bytes apart: row y starts at (char*)pointer + y * pitch.",
      array->row_bytes);
}

}  // namespace

bool is_row_padding(const Array& array, std::uint64_t address) {
  return array.row_bytes != 0 && !array.extents.empty() &&
         (address - array.base) % array.row_bytes >= array.extents.back() * array.element_bytes * array.channels;
}

Finding error_finding(FindingKind kind, std::int32_t file, std::uint32_t line, std::string message) {
  Finding finding;
  finding.kind = std::move(kind);
  finding.severity = Severity::Error;
  finding.file = file;
  if (line != 0) finding.lines = {line};
  finding.message = std::move(message);
  return finding;
}

std::vector<Finding> fault_findings(std::span<const SiteFault> faults, const KernelPlan& plan, Dim3 grid, Dim3 block,
                                    std::span<const Array> arrays, const FaultContext& context) {
  std::vector<Finding> findings;
  std::set<std::tuple<std::int32_t, std::uint32_t, Problem>> seen;
  for (const SiteFault& fault : faults) {
    const Site& site = plan.kernel->sites[fault.site];
    if (!seen.emplace(site.file, site.line, fault.problem).second) continue;
    const std::string who =
        fmt::format("Thread {} of block {}", position_text(block, fault.thread), position_text(grid, fault.block));
    const std::string_view verb = writes_there(site, fault.space) ? "writes" : "reads";
    const auto add = [&](FindingKind::Known kind, std::string message) {
      findings.push_back(error_finding(kind, site.file, site.line, std::move(message)));
      findings.back().moments.push_back(as_own(
          {fault.block, fault.space != Space::None ? fault.address : 0, fault.thread, fault.site, -1, fault.space}));
    };
    if (fault.problem == Problem::Trap) {
      add(FindingKind::Assert, who + (is_failed_assert(site) ? " fails an assert." : " executes a trap."));
    } else if (fault.problem == Problem::AbsentLanes) {
      add(FindingKind::BarrierDivergence,
          fmt::format("{} waits at {} for lanes {:#010x} of its warp, which its mask names but which never come.", who,
                      site.opcode, fault.address));
    } else if (fault.problem == Problem::OutsideMask) {
      add(FindingKind::BarrierDivergence,
          fmt::format("{} passes the mask {:#010x} to {}, which leaves out its own lane, {}.", who, fault.address,
                      site.opcode, fault.thread % kWarpSize));
    } else if (fault.problem == Problem::Unwritten) {
      add(FindingKind::UninitializedRead,
          fmt::format("{} {} {}, which nothing has written. {}", who, traits_of(site).writes ? "updates" : "reads",
                      place_text(fault, plan, arrays), unwritten_cause(fault, plan, arrays)));
      findings.back().severity = Severity::Warning;
    } else if (fault.problem == Problem::Freed) {
      add(FindingKind::OutOfBounds,
          fmt::format("{} {} memory that has been freed{}.", who, verb,
                      context.host != nullptr ? context.host->freed_on_line(fault.address, site.file) : ""));
    } else if (fault.problem == Problem::HostMemory) {
      add(FindingKind::OutOfBounds,
          fmt::format("{} {} the host's own memory, which does not come from cudaMalloc or cudaMallocManaged.{}", who,
                      verb,
                      plan.origins[fault.site].space != Space::None
                          ? ""
                          : " Copying a table or struct copies its pointers, not what they point to: flatten the data "
                            "into one array, or give each pointer device memory of its own."));
    } else if (fault.problem == Problem::Misaligned && site.kind == SiteKind::BulkCopy) {
      add(FindingKind::Misaligned,
          fmt::format("{} starts a bulk copy that {} {}. Its addresses and its size must be multiples of {} bytes, and "
                      "a tensor's box must start at a multiple of {} bytes of shared memory.",
                      who, verb, place_text(fault, plan, arrays), kBulkCopyUnit, kBoxAlignment));
    } else if (fault.problem == Problem::Misaligned) {
      add(FindingKind::Misaligned,
          fmt::format("{} {} {} bytes at {}. That address is {} past a multiple of {}.", who, verb, width_of(site),
                      place_text(fault, plan, arrays), fault.address % width_of(site), width_of(site)));
    } else {
      add(FindingKind::OutOfBounds, fmt::format("{} {} {}.{}", who, verb, place_text(fault, plan, arrays),
                                                overrun_cause(fault, plan, arrays, context)));
    }
  }
  return findings;
}

}  // namespace wg::engine

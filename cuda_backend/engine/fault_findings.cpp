#include "cuda_backend/engine/fault_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace wg {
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

std::string place_text(const SiteFault& fault, std::span<const Array> arrays) {
  const Space space = fault.space;
  const Array* array = nearest_array(arrays, space, fault.address);
  if (array == nullptr) {
    if (space == Space::Shared && std::ranges::count(arrays, space, &Array::space) == 0)
      return "shared memory, but has none: the third argument in <<<>>> gives the bytes of an extern __shared__ array";
    if (space != Space::Global)
      return fmt::format("address {:#x}, which is outside its {} memory", fault.address,
                         space == Space::Shared  ? "shared"
                         : space == Space::Local ? "local"
                                                 : "constant");
    if (fault.address < kNearBytes) return fmt::format("address {:#x}, through a null pointer", fault.address);
    return fmt::format("address {:#x}, which is in no device allocation", fault.address);
  }
  const auto offset = static_cast<std::int64_t>(fault.address - array->origin);
  const std::uint64_t length = array->base + array->bytes - array->origin;
  const std::int64_t element = array->element_bytes;
  if (element == 0 || offset % element != 0 || array->rank > 1) {
    return fmt::format("byte {} of {}, which has {} bytes", offset, array->name, length);
  }
  return fmt::format("{}[{}], but {} has {} elements", array->name, offset / element, array->name, length / element);
}

}  // namespace

Finding error_finding(std::string kind, std::int32_t file, std::uint32_t line, std::string message) {
  Finding finding;
  finding.kind = std::move(kind);
  finding.severity = Severity::Error;
  finding.file = file;
  if (line != 0) finding.lines = {line};
  finding.message = std::move(message);
  return finding;
}

std::vector<Finding> fault_findings(std::span<const SiteFault> faults, const Kernel& kernel, Dim3 grid, Dim3 block,
                                    std::span<const Array> arrays) {
  std::vector<Finding> findings;
  std::set<std::tuple<std::int32_t, std::uint32_t, Problem>> seen;
  for (const SiteFault& fault : faults) {
    const Site& site = kernel.sites[fault.site];
    if (!seen.emplace(site.file, site.line, fault.problem).second) continue;
    const std::string who =
        fmt::format("Thread {} of block {}", position_text(block, fault.thread), position_text(grid, fault.block));
    const std::string_view verb = site.kind == SiteKind::Load ? "reads" : "writes";
    const auto add = [&](const char* kind, std::string message) {
      findings.push_back(error_finding(kind, site.file, site.line, std::move(message)));
    };
    if (fault.problem == Problem::Trap) {
      add("assert", who + (site.opcode == "trap" ? " executes a trap." : " fails an assert."));
    } else if (fault.problem == Problem::AbsentLanes) {
      add("barrier_divergence",
          fmt::format("{} waits at {} for lanes {:#010x} of its warp, which its mask names but which never come.", who,
                      site.opcode, fault.address));
    } else if (fault.problem == Problem::Freed) {
      add("out_of_bounds", fmt::format("{} {} memory that has been freed.", who, verb));
    } else if (fault.problem == Problem::HostMemory) {
      add("out_of_bounds",
          fmt::format("{} {} the host's own memory, which does not come from cudaMalloc or cudaMallocManaged.", who,
                      verb));
    } else if (fault.problem == Problem::Misaligned) {
      add("misaligned", fmt::format("{} {} {} bytes at an address that is {} past a multiple of {}.", who, verb,
                                    site.bytes, fault.address % site.bytes, site.bytes));
    } else {
      add("out_of_bounds", fmt::format("{} {} {}.", who, verb, place_text(fault, arrays)));
    }
  }
  return findings;
}

}  // namespace wg

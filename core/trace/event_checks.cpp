#include "core/trace/event_checks.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/trace/codec.h"
#include "core/trace/operands.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

constexpr std::uint32_t kMaxAccessBytes = 32;
constexpr std::uint32_t kMaxTracedThreads = 1024;
constexpr std::size_t kMaxRank = 3;
constexpr std::uint32_t kMaxChannels = 4;

void check_warp(const WarpTrace& warp, std::span<const Site> sites) {
  for (const TraceEvent& event : warp.events) {
    require(event.site() < sites.size() && event.mask() != 0, "a trace names an unknown instruction");
    const Site& site = sites[event.site()];
    const SiteKind kind = site.kind;
    const auto lanes = static_cast<std::size_t>(std::popcount(event.mask()));
    require(is_access(kind) ? is_concrete(event.space()) : event.space() == Space::None,
            "a trace names an unknown memory space");
    if (traits_of(kind).has_addresses) {
      require(event.first_address() + lanes * site.addresses_per_lane <= warp.addresses.size(),
              "a trace lacks addresses");
    }
    require(event.first_value() + lanes * event.value_words() <= warp.values.size(), "a trace lacks values");
    require(site.operand_words == 0 || event.value_words() == site.operand_words, "a trace lacks operands");
  }
}

bool is_scalar_size(std::uint32_t bytes) { return std::has_single_bit(bytes) && bytes <= sizeof(std::uint64_t); }

}  // namespace

[[gnu::noinline]] void refuse_event(const char* what) { throw MalformedData(what); }

bool fits_in(const CellWindow& window, std::uint64_t bytes) {
  if (window.cell_bytes == 0 || window.first_byte > bytes) return false;
  const std::uint64_t room = bytes - window.first_byte;
  std::uint64_t span = window.cell_bytes;
  const auto repeat = [&](std::uint32_t count, std::uint64_t step) {
    if (count == 0 || span > room) return false;
    if (count > 1 && (step < span || step > (room - span) / (count - 1))) return false;
    span += (count - 1) * step;
    return true;
  };
  return repeat(window.columns, window.column_step) && repeat(window.rows, window.row_step) &&
         repeat(window.slices, window.slice_step);
}

void check_site(const Site& site, std::span<const Site> sites) {
  require(site.kind <= SiteKind::MAX && site.space <= Space::Generic && site.value_type <= ValueType::MAX,
          "an instruction is of an unknown kind");
  require(!traced_words(site.kind) || site.operand_words == *traced_words(site.kind),
          "an instruction has the wrong operands");
  require(site.addresses_per_lane >= 1, "an instruction has no address");
  require(site.fused_into >= -1 && std::cmp_less(site.fused_into, sites.size()),
          "an access is fused into an unknown one");
  require(!is_access(site.kind) || (std::has_single_bit(site.bytes) && site.bytes <= kMaxAccessBytes),
          "an access has an impossible width");
  require(site.machine_bytes == 0 || (std::has_single_bit(site.machine_bytes) && site.machine_bytes <= kMaxAccessBytes),
          "a machine instruction has an impossible width");
  require(site.copies == -1 || (site.copies >= 0 && std::cmp_less(site.copies, sites.size()) &&
                                sites[site.copies].kind == SiteKind::Load),
          "a store copies an unknown load");
}

void check_arrays(std::span<const Array> arrays) {
  for (const Array& array : arrays) {
    require(is_concrete(array.space) && array.space != Space::Cluster, "an array is in an unknown memory space");
    require(array.extents.size() <= kMaxRank && std::ranges::count(array.extents, 0) == 0 && array.channels >= 1 &&
                array.channels <= kMaxChannels,
            "an array has an impossible shape");
    require(array.part_of >= -1 && std::cmp_less(array.part_of, arrays.size()), "an array is part of an unknown one");
    for (const Field& field : array.fields) {
      require(field.value_type <= ValueType::MAX && is_scalar_size(field.bytes) &&
                  std::uint64_t{field.offset} + field.bytes <= array.element_bytes,
              "a field lies outside its element");
    }
  }
}

void check_trace(const BlockTrace& trace, const LaunchBegin& launch, std::span<const Site> sites) {
  require(trace.block < launch.grid.volume(), "a trace names a block outside its grid");
  require(!trace.warps.empty() && launch.block.volume() <= kMaxTracedThreads &&
              trace.warps.size() == warps_in(launch.block),
          "a trace does not fit its block");
  for (const WarpTrace& warp : trace.warps) check_warp(warp, sites);
}

void check_marks(const Twin& twin) {
  for (const Mark& mark : twin.marks) {
    require(mark.site() < twin.sites.size() && mark.kind() <= MarkKind::MAX &&
                (mark.kind() != MarkKind::Line || mark.subject() < twin.lines.size()) &&
                (mark.kind() != MarkKind::Value || mark.subject() < twin.variables.size()),
            "a mark names an unknown line or variable");
  }
  const auto is_known = [&](std::uint32_t variable) { return variable < twin.variables.size(); };
  for (const TwinLine& line : twin.lines) require(std::ranges::all_of(line.scope, is_known), "a scope is impossible");
  for (const Variable& variable : twin.variables) {
    require(
        variable.kind <= VariableKind::MAX && variable.value_type <= ValueType::MAX && is_scalar_size(variable.bytes),
        "a variable is of an unknown kind");
  }
}

}  // namespace wg

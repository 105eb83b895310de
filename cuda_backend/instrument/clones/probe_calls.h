// The calls of general probes, and what comes before and after them. The text works with the registers %wg_present,
// %wg_guard, %wg_address, %wg_start, %wg_size, %wg_slot, %wg_proceed and %wg_traced, which probed_sites() declares.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cuda_backend/instrument/clones/site_probe.h"

namespace wg::instrument {

/// As probes::shape has it.
[[nodiscard]] std::uint32_t shape_of(const ProbedSite& probed);

/// Sets %wg_present.
[[nodiscard]] std::string take_lanes();
/// Sets %wg_start and %wg_size.
[[nodiscard]] std::string bounds_values(const OriginPlan& origin);
/// Sets %wg_address, in the terms of the site that reaches that place.
[[nodiscard]] std::string address_value(const ProbedSite& probed, ptx::Place place);
/// Sets %wg_address to the ClusterAddress of a place in shared memory.
[[nodiscard]] std::string cluster_address_value(const ProbedSite& probed, ptx::Place place);

/// Checks, counts or traces one request of the lanes that have %wg_guard, at %wg_address. `used` has a bit for each
/// byte that counts as accessed. Sets %wg_slot, %wg_proceed and %wg_traced.
[[nodiscard]] std::string access_call(const ProbedSite& probed, std::string_view used);
[[nodiscard]] std::string access_call(const ProbedSite& probed);
/// The same for a site that is no access. `operand` is the event's detail. Sets %wg_slot.
[[nodiscard]] std::string event_call(const ProbedSite& probed, std::string_view guard, std::string_view operand,
                                     std::string_view address = "0");
/// Splits a probe's result in %wg_slot into that and %wg_proceed, and sets %wg_traced.
[[nodiscard]] std::string read_result();

/// Gives the result registers a value for when the access is suppressed. Without it ptxas would also have to keep
/// them alive from the start of the function.
[[nodiscard]] std::string cleared_result(const ptx::Instruction& instruction, const ptx::Operand& result,
                                         const ptx::Scope& scope);

/// Where `slot` is not 0, writes the bytes at an address of that space into the trace.
[[nodiscard]] std::string trace_memory(Space space, std::string_view slot, std::string_view address,
                                       std::string_view bytes);

}  // namespace wg::instrument

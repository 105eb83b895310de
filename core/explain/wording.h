// Numbers, shapes, elements and values as people read them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/analysis/arrays/components.h"
#include "core/analysis/arrays/element_names.h"
#include "core/trace/recording.h"

namespace wg {

/// "262,144".
[[nodiscard]] std::string grouped(std::uint64_t number);
/// "950", "262k", "1.1M".
[[nodiscard]] std::string abbreviated(std::uint64_t number);
/// "1 sector", "4 sectors", "2 addresses".
[[nodiscard]] std::string counted(std::uint64_t number, std::string_view noun);
[[nodiscard]] std::string plural(std::string_view noun);
[[nodiscard]] std::string capitalised(std::string text);
/// "8", "1.3": at most one decimal, and none from 10 up.
[[nodiscard]] std::string short_number(double number);
/// A sum over the tally's requests, as the short_number() for one.
[[nodiscard]] std::string each_request(std::uint64_t sum, const Tally& tally);
/// "512 B", "1.5 MiB".
[[nodiscard]] std::string bytes_text(std::uint64_t bytes);
/// "640 ns", "9.1 µs".
[[nodiscard]] std::string duration_text(double ns);
/// A stretch of a schedule: as duration_text(). A simulation has no time, but one block's "1,234 warp instructions".
[[nodiscard]] std::string schedule_time_text(const Device& device, double time);
/// "256", "16 × 16": without the trailing dimensions of 1.
[[nodiscard]] std::string shape_text(Dim3 shape);
/// "3 lanes".
[[nodiscard]] std::string lanes_text(LaneMask lanes);

/// "global".
[[nodiscard]] std::string_view space_name(Space space);
[[nodiscard]] constexpr bool has_banks(Space space) { return space == Space::Shared || space == Space::Cluster; }
/// What a request to the space is paid in: "sector", "wavefront" or "address".
[[nodiscard]] std::string_view cost_unit(Space space);
/// "reads", "writes" or "updates".
[[nodiscard]] std::string_view access_verb(SiteKind kind);

/// The name in quotes, which keep a name such as "in" or "as" from reading as a word of the sentence.
[[nodiscard]] std::string array_label(const Array& array);
[[nodiscard]] std::string component_text(Component component, std::uint64_t bits);
/// To about four digits, so that it fits in a cell.
[[nodiscard]] std::string short_component_text(Component component, std::uint64_t bits);
/// The same for one of a cell's fields_of(), and for several: "1.5, 2".
[[nodiscard]] std::string field_text(const Field& field, std::span<const std::uint8_t> cell);
[[nodiscard]] std::string cell_text(std::span<const Field> fields, std::span<const std::uint8_t> cell);
/// A traced value, read as the array's element type where that is known. `array` may be null.
[[nodiscard]] std::string value_text(const Site& site, const Array* array, std::span<const std::uint32_t> words);

/// "shared load", "barrier".
[[nodiscard]] std::string event_name(const Site& site, const TraceEvent& event);
/// "blocks 0, 128 and 255". The launch must have a trace.
[[nodiscard]] std::string traced_blocks_text(const Launch& launch);

}  // namespace wg

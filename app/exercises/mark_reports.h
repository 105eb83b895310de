// Marks as text for people, as JSON and as CSV. docs/reference/json.md lists the keys.
#pragma once

#include <span>
#include <string>

#include "app/exercises/marker.h"

namespace wg::app {

/// Every goal of one solution, or a line for one among many.
[[nodiscard]] std::string marks_text(const Marks& marks);
[[nodiscard]] std::string marks_line(const Marks& marks);
[[nodiscard]] std::string marks_json(const Exercise& exercise, const Marks& marks);
[[nodiscard]] std::string marks_json(const Exercise& exercise, std::span<const Marks> folder);
[[nodiscard]] std::string marks_csv(const Exercise& exercise, std::span<const Marks> all);

}  // namespace wg::app

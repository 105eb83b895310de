// What a lesson can say of the whole arrays of a launch, such as `array.c[9].after` or `array.c.written`.
#pragma once

#include <optional>
#include <string_view>

#include "core/trace/recording.h"
#include "viz/model/lessons/named_value.h"

namespace wg::viz {

/// Empty unless the name starts with "array.". Throws LessonError for what the recording does not hold exactly.
[[nodiscard]] std::optional<NamedValue> array_value(const Recording& recording, const Launch& launch,
                                                    std::string_view name);

}  // namespace wg::viz

// Links to a moment: what follows the # in a page's address, such as launch=2&view=block or step=3.
#pragma once

#include <string>
#include <string_view>

#include "core/lesson/lesson.h"

namespace wg {

/// For any part of an address.
[[nodiscard]] std::string percent_encoded(std::string_view text);

/// The keys are those of a lesson's step, with a dot into a table.
[[nodiscard]] std::string link_to(const Place& place);
/// Steps count from 0 here, and from 1 in a link.
[[nodiscard]] std::string link_to_step(std::size_t index);

/// Throws LessonError, whose message is a phrase.
[[nodiscard]] Place place_of_link(std::string_view link);
/// Throws LessonError, with a sentence.
[[nodiscard]] std::size_t step_of_link(std::string_view link, const Lesson& lesson);
/// Throws the sentence for such a phrase.
[[noreturn]] void refuse_link(const LessonError& cause);

}  // namespace wg

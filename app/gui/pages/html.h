// The pieces of HTML that pages are made of. Whatever is passed in stays text.
#pragma once

#include <string>
#include <string_view>

#include "app/slides/image.h"
#include "viz/model/lessons/lesson_page.h"

namespace wg::app::html {

/// For an element's content, or an attribute in double quotes.
[[nodiscard]] std::string text(std::string_view plain);
[[nodiscard]] std::string text(const viz::RichText& rich);
[[nodiscard]] std::string picture(const Image& image, std::string_view description);
/// Bytes for the page's script to read.
[[nodiscard]] std::string data(std::string_view kind, std::string_view bytes);

}  // namespace wg::app::html

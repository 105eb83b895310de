#include "app/gui/pages/html.h"

#include <fmt/format.h>

#include "core/system/encodings.h"

namespace wg::app::html {

std::string text(std::string_view plain) {
  std::string escaped;
  for (const char letter : as_utf8(std::string(plain))) {
    const bool is_markup = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return escaped;
}

std::string text(const viz::RichText& rich) {
  std::string marked;
  for (const viz::Phrase& phrase : rich) {
    const char* element = phrase.style == viz::Phrase::Style::Code ? "code" : "strong";
    marked += phrase.style == viz::Phrase::Style::Plain ? text(phrase.text)
                                                        : fmt::format("<{0}>{1}</{0}>", element, text(phrase.text));
  }
  return marked;
}

std::string picture(const Image& image, std::string_view description) {
  return fmt::format("<img loading=\"lazy\" alt=\"{}\" src=\"data:image/png;base64,{}\">\n", text(description),
                     base64_of(png_of(image)));
}

std::string data(std::string_view kind, std::string_view bytes) {
  return fmt::format("<script class=\"{}\" type=\"application/octet-stream\">{}</script>\n", kind, base64_of(bytes));
}

}  // namespace wg::app::html

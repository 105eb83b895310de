// Reads the values of options. Each function throws a UsageError that names the option and shows a good value.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "app/cli/sweep.h"
#include "app/gui/gui.h"
#include "viz/model/navigation/view_catalog.h"

namespace wg::app::cli {

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// X,Y,Z. What is left out is 0.
[[nodiscard]] Dim3 parse_block(const char* option, const std::string& text);
[[nodiscard]] Dim3 parse_thread(const char* option, const std::string& text);
/// Its place among `words`.
[[nodiscard]] std::size_t parse_word(const char* option, std::string_view text, std::span<const char* const> words);
/// A level of action::ZoomMap, as a number or by its name.
[[nodiscard]] double parse_zoom(std::string_view text);
/// XxYxZ. What is left out is 1.
[[nodiscard]] Dim3 parse_shape(const char* option, std::string_view text);
/// Above 0 unless `zero_is_allowed`.
[[nodiscard]] double parse_amount(const char* option, std::string_view text, double most, bool zero_is_allowed = true);

/// Both append the items between the commas.
void parse_shapes(const char* option, const std::string& text, std::vector<Dim3>& shapes);
void parse_list(const char* option, const std::string& text, std::vector<std::uint32_t>& list);

void parse_size(const std::string& text, PictureOptions& picture);
void parse_views(const std::string& text, const viz::ViewCatalog& views, PictureOptions& picture);
/// NAME=V1,V2,… or NAME alone, where NAME may end in @LINE.
void parse_constant(const std::string& text, SweepOptions& sweep);

}  // namespace wg::app::cli

// Pixels in memory, and as a PNG file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/file/output_file.h"
#include "viz/render/theme.h"

namespace wg::app {

struct Image {
  int width = 0;
  int height = 0;
  std::vector<viz::Color> pixels;  ///< Row by row, from the top.
};

/// Each pixel is the mean of the area that it covers.
[[nodiscard]] Image resized(Image image, int width, int height);

/// Both throw SaveError.
[[nodiscard]] std::string png_of(const Image& image);
void write_png(const Image& image, const std::filesystem::path& file);

}  // namespace wg::app

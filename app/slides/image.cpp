#include "app/slides/image.h"

#include <png.h>

#include <algorithm>
#include <cmath>

namespace wg::app {
namespace {

/// Gives the rows another length and makes them the columns, so that two calls resize both ways.
Image stretched_and_turned(const Image& image, int length) {
  Image turned{image.height, length, std::vector<viz::Color>(static_cast<std::size_t>(image.height) * length)};
  const float step = static_cast<float>(image.width) / static_cast<float>(length);
  for (int row = 0; row < image.height; ++row) {
    for (int at = 0; at < length; ++at) {
      const float from = static_cast<float>(at) * step;
      std::array<float, 3> sum{};
      for (int x = static_cast<int>(from); x < image.width && static_cast<float>(x) < from + step; ++x) {
        const float share = (std::min<float>(x + 1, from + step) - std::max<float>(x, from)) / step;
        const viz::Color color = image.pixels[static_cast<std::size_t>(row) * image.width + x];
        sum = {sum[0] + share * color.r, sum[1] + share * color.g, sum[2] + share * color.b};
      }
      const auto channel = [&](int i) { return static_cast<std::uint8_t>(std::min(255.0F, std::rint(sum[i]))); };
      turned.pixels[static_cast<std::size_t>(at) * image.height + row] = {channel(0), channel(1), channel(2)};
    }
  }
  return turned;
}

}  // namespace

Image resized(Image image, int width, int height) {
  if (image.width == width && image.height == height) return image;
  return stretched_and_turned(stretched_and_turned(image, width), height);
}

std::string png_of(const Image& image) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width;
  png.height = image.height;
  png.format = PNG_FORMAT_RGBA;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0)
    throw SaveError(std::string("Cannot make a PNG: ") + png.message + ".");
  bytes.resize(size);
  return bytes;
}

void write_png(const Image& image, const std::filesystem::path& file) { save_file(file, png_of(image)); }

}  // namespace wg::app

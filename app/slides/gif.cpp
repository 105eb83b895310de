// Each frame of a GIF holds only the pixels that changed, in a palette of its own. There is no dithering, which would
// spoil both the flat colours and the compression.
#include <gif_lib.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <unordered_map>

#include "app/slides/encoders.h"

namespace wg::app {
namespace {

constexpr GifPixelType kUnchanged = 0;
constexpr std::size_t kMaxColors = 256;
/// A colour gets no entry of its own if its pixels' squared errors add up to less.
constexpr std::uint64_t kUnseenError = 600;
constexpr int kTicksPerSecond = 100;
constexpr int kMaxDelayTicks = 65535;

struct Shade {
  viz::Color color;
  std::uint64_t pixels = 0;
  /// The nearest entry of the palette, and the square of its distance.
  GifPixelType entry = 0;
  std::uint32_t error = 3 * 256 * 256;
};

/// Takes the shade that is served worst, by area, until all are served well. So large areas get their exact colour.
std::vector<GifColorType> choose_palette(std::span<Shade> shades) {
  std::vector<GifColorType> palette(kUnchanged + 1);
  const auto total_error = [](const Shade& shade) { return shade.pixels * shade.error; };
  while (palette.size() < kMaxColors) {
    const Shade worst = *std::ranges::max_element(shades, {}, total_error);
    if (total_error(worst) < kUnseenError) break;
    for (Shade& shade : shades) {
      const auto square = [](int a, int b) { return static_cast<std::uint32_t>((a - b) * (a - b)); };
      const std::uint32_t error = square(shade.color.r, worst.color.r) + square(shade.color.g, worst.color.g) +
                                  square(shade.color.b, worst.color.b);
      if (error >= shade.error) continue;
      shade.error = error;
      shade.entry = static_cast<GifPixelType>(palette.size());
    }
    palette.push_back({worst.color.r, worst.color.g, worst.color.b});
  }
  palette.resize(std::bit_ceil(palette.size()));
  return palette;
}

struct Patch {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
  std::vector<GifColorType> palette;
  std::vector<GifPixelType> pixels;
};

/// Empty if nothing changed. `before` is empty for the first frame.
std::optional<Patch> patch_for(const Image& image, const std::vector<viz::Color>& before) {
  constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();
  std::vector<Shade> shades;
  std::unordered_map<std::uint32_t, std::uint32_t> shade_by_color;
  std::vector<std::uint32_t> shade_at(image.pixels.size(), kNone);
  Patch patch{.left = image.width, .top = image.height};
  int right = 0;
  int bottom = 0;
  for (int y = 0, at = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x, ++at) {
      const viz::Color color = image.pixels[at];
      if (!before.empty() && before[at] == color) continue;
      const auto [entry, is_new] = shade_by_color.try_emplace(std::bit_cast<std::uint32_t>(color), shades.size());
      if (is_new) shades.push_back({color});
      ++shades[shade_at[at] = entry->second].pixels;
      patch.left = std::min(patch.left, x);
      patch.top = std::min(patch.top, y);
      right = std::max(right, x);
      bottom = y;
    }
  }
  if (shades.empty()) return std::nullopt;
  patch.width = right + 1 - patch.left;
  patch.height = bottom + 1 - patch.top;
  patch.palette = choose_palette(shades);
  for (int y = patch.top; y <= bottom; ++y) {
    for (const std::uint32_t shade : std::span(shade_at).subspan(y * image.width + patch.left, patch.width))
      patch.pixels.push_back(shade == kNone ? kUnchanged : shades[shade].entry);
  }
  return patch;
}

class GifStream {
 public:
  GifStream(int width, int height, OutputFile& file) : file_(file), gif_(EGifOpen(&bytes_, append, nullptr), close) {
    if (!gif_) throw std::bad_alloc();
    EGifSetGifVersion(gif_.get(), true);
    check(EGifPutScreenDesc(gif_.get(), width, height, 8, 0, nullptr));
    constexpr std::string_view kLooping = "NETSCAPE2.0";
    constexpr std::array<GifByteType, 3> kForever{1, 0, 0};
    check(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
    check(EGifPutExtensionBlock(gif_.get(), kLooping.size(), kLooping.data()));
    check(EGifPutExtensionBlock(gif_.get(), kForever.size(), kForever.data()));
    check(EGifPutExtensionTrailer(gif_.get()));
  }

  void add(Patch& patch, int delay_ticks) {
    const GraphicsControlBlock control{.DisposalMode = DISPOSE_DO_NOT,
                                       .DelayTime = std::min(delay_ticks, kMaxDelayTicks),
                                       .TransparentColor = kUnchanged};
    std::array<GifByteType, 4> extension{};
    EGifGCBToExtension(&control, extension.data());
    check(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));
    const ColorMapObject colors{.ColorCount = static_cast<int>(patch.palette.size()),
                                .BitsPerPixel = std::countr_zero(patch.palette.size()),
                                .Colors = patch.palette.data()};
    check(EGifPutImageDesc(gif_.get(), patch.left, patch.top, patch.width, patch.height, false, &colors));
    check(EGifPutLine(gif_.get(), patch.pixels.data(), static_cast<int>(patch.pixels.size())));
    flush();
  }

  void finish() {
    gif_.reset();
    flush();
  }

 private:
  /// A failed write throws, which must not pass through giflib. So that only writes to memory.
  static int append(GifFileType* gif, const GifByteType* bytes, int count) {
    auto& all = *static_cast<std::vector<GifByteType>*>(gif->UserData);
    all.insert(all.end(), bytes, bytes + count);
    return count;
  }
  static void close(GifFileType* gif) { EGifCloseFile(gif, nullptr); }

  void check(int status) const {
    if (status == GIF_ERROR) throw SaveError(std::string("Cannot make a GIF: ") + GifErrorString(gif_->Error) + ".");
  }

  void flush() {
    file_.write(std::as_bytes(std::span(bytes_)));
    bytes_.clear();
  }

  OutputFile& file_;
  std::vector<GifByteType> bytes_;
  std::unique_ptr<GifFileType, decltype(&close)> gif_;
};

}  // namespace

void write_gif(const NextFrame& next, int frames_per_second, OutputFile& file) {
  const Image* image = next();
  GifStream gif(image->width, image->height, file);
  std::vector<viz::Color> before;
  // A patch is held back until the next change tells how long it stays.
  std::optional<Patch> held;
  int frames = 0;
  int written_ticks = 0;
  const auto write_held = [&] {
    const int ticks = frames * kTicksPerSecond / frames_per_second;
    if (held) gif.add(*held, ticks - written_ticks);
    written_ticks = ticks;
  };
  for (; image != nullptr; image = next(), ++frames) {
    std::optional<Patch> patch = patch_for(*image, before);
    if (!patch) continue;
    write_held();
    held = std::move(patch);
    before = image->pixels;
  }
  write_held();
  gif.finish();
}

}  // namespace wg::app

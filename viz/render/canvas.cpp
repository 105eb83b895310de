#include "viz/render/canvas.h"

#include <imgui.h>
#include <imgui_impl_opengl3.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>

#include "viz/render/gl.h"

namespace wg::viz {
namespace {

constexpr Point kDesignSize{1920, 1080};
constexpr float kMinScale = 0.25F;
/// A camera can ask for any size, but a larger glyph would fill the font's texture.
constexpr float kMaxFontPixels = 512;
constexpr float kLineSpacing = 1.25F;
constexpr float kMinVisibleShare = 0.85F;
constexpr float kMostTapSlide = 10;
constexpr std::string_view kEllipsis = "…";

struct LayerCall {
  const ShapeRenderer* shapes;
  std::size_t layer;
};

ImFont* load_font(const std::filesystem::path& file) {
  std::error_code ignored;
  ImFont* font = std::filesystem::is_regular_file(file, ignored)
                     ? ImGui::GetIO().Fonts->AddFontFromFileTTF(file.string().c_str())
                     : nullptr;
  if (font == nullptr) throw std::runtime_error("cannot read the font " + file.string());
  return font;
}

/// As std::rint() up to four million. The baseline processor has no instruction for that, and a frame rounds thousands.
float nearest_whole(float value) {
  constexpr float kHasNoFraction = 1.5F * (1 << 23);
  return (value + kHasNoFraction) - kHasNoFraction;
}

/// As std::round(), which is a call, for a size.
float rounded_size(float size) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): a size is not negative.
  return static_cast<float>(static_cast<std::int64_t>(size + 0.5));
}

Rect scaled(Rect rect, float factor) { return {rect.x * factor, rect.y * factor, rect.w * factor, rect.h * factor}; }

Rect moved(Rect rect, Point by) { return {rect.x + by.x, rect.y + by.y, rect.w, rect.h}; }

std::array<float, 4> edges_of(Rect rect) { return {rect.x, rect.y, rect.right(), rect.bottom()}; }

/// Enlarges about (0, 0), and shows all of `bounds`.
Camera magnifier(Rect bounds, double factor) { return {bounds, {bounds.x / factor, bounds.y / factor}, factor}; }

}  // namespace

class Canvas::Context {
 public:
  Context() {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplOpenGL3_Init(kGlslVersion);
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext();
  }
};

Canvas::Canvas(const std::filesystem::path& font_folder)
    : context_(std::make_unique<Context>()),
      faces_{load_font(font_folder / "Ubuntu-R.ttf"), load_font(font_folder / "Ubuntu-M.ttf"),
             load_font(font_folder / "SourceCodePro-Medium.ttf")} {
  ImGui::GetStyle().WindowPadding = {0, 0};
  ImGui::GetStyle().WindowBorderSize = 0;
}

Canvas::~Canvas() = default;

void Canvas::begin_frame() {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  design_scale_ = std::max(kMinScale, std::min(window.x / kDesignSize.x, window.y / kDesignSize.y));
  density_ = std::max(1.0F, ImGui::GetIO().DisplayFramebufferScale.x);
  transform_ = {.scale = design_scale_,
                .bounds = {0, 0, std::max(kDesignSize.x, window.x / design_scale_),
                           std::max(kDesignSize.y, window.y / design_scale_)}};
  set_clip(bounds());
  transform_.window_viewport = transform_.window_clip;
  read_mouse();
  // ImGui does this only for its current font, which would leave the others blurred on a dense screen.
  for (ImFont* each : faces_) each->CurrentRasterizerDensity = density_;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(window);
  ImGui::Begin("canvas", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoSavedSettings);
  shapes_.clear();
  textures_.drop_unused();
  drawn_texts_.clear();
  tooltip_.clear();
  interactive_ = true;
  begin_layer();
}

void Canvas::begin_layer() {
  layer_ = shapes_.begin_layer();
  LayerCall call{&shapes_, layer_};
  ImDrawList* list = ImGui::GetWindowDrawList();
  list->AddCallback(
      [](const ImDrawList* /*list*/, const ImDrawCmd* command) {
        const auto* stored = static_cast<const LayerCall*>(command->UserCallbackData);
        stored->shapes->draw_layer(stored->layer);
      },
      &call, sizeof call);
  list->AddCallback(ImDrawCallback_ResetRenderState, nullptr);  // NOLINT(performance-no-int-to-ptr): ImGui's macro.
}

void Canvas::end_frame() {
  ImGui::End();
  ImGui::Render();
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  shapes_.upload({window.x, window.y});
  const ImVec4 background = ImGui::ColorConvertU32ToFloat4(std::bit_cast<ImU32>(theme_.background));
  glClearColor(background.x, background.y, background.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

Point Canvas::window_point(Point point) const {
  return {point.x * transform_.scale + transform_.offset.x, point.y * transform_.scale + transform_.offset.y};
}

Rect Canvas::to_window(Rect rect) const {
  // The nudge keeps edges that lie on a half pixel from rounding differently from cell to cell.
  const auto snap = [this](float units) { return nearest_whole(units * density_ + 0.02F); };
  const Point first = window_point({rect.x, rect.y});
  const Point last = window_point({rect.right(), rect.bottom()});
  const float left = snap(first.x);
  const float top = snap(first.y);
  const Rect pixels{left, top, std::max(1.0F, snap(last.x) - left), std::max(1.0F, snap(last.y) - top)};
  return density_ == 1 ? pixels : scaled(pixels, 1 / density_);
}

ScreenMetrics Canvas::metrics() const {
  return {pixel(), [this](std::string_view text, Font font) { return text_width(text, font); },
          [this](std::string_view text, Font font, float width) { return paragraph_height(text, font, width); }};
}

void Canvas::set_clip(Rect area) {
  transform_.clip = area;
  transform_.window_clip = to_window(area);
}

void Canvas::box(Rect rect, Color color, float radius, float outline_width, float hatch_pitch) {
  if (rect.clipped_to(transform_.clip).empty()) return;
  const Rect at = to_window(rect);
  // Small cells stay square: rounding would only blur them.
  const float corner = std::min(at.w, at.h) * density_ < 6 ? 0 : radius * transform_.scale;
  const float width = outline_width == 0 ? 0 : std::max(1.0F, rounded_size(outline_width / pixel())) / density_;
  shapes_.add(ShapeKind::Box,
              {edges_of(at), edges_of(transform_.window_clip), {corner, width, hatch_pitch * transform_.scale}, color});
}

void Canvas::curve(Point from, Point to, Color color, float width, std::optional<float> pulse) {
  from = window_point(from);
  to = window_point(to);
  shapes_.add(ShapeKind::Curve, {{from.x, from.y, to.x, to.y},
                                 edges_of(transform_.window_viewport),
                                 {std::max(1.0F, width * transform_.scale), pulse.value_or(-1)},
                                 color});
}

void Canvas::bridge(Point from, Point to, Color color, float width) {
  const float middle = window_point({(from.x + to.x) / 2, 0}).x;
  from = window_point(from);
  to = window_point(to);
  ImGui::GetWindowDrawList()->AddBezierCubic({from.x, from.y}, {middle, from.y}, {middle, to.y}, {to.x, to.y},
                                             std::bit_cast<ImU32>(color), width * transform_.scale);
}

void Canvas::arrow_head(Point tip, Color color, float length) {
  const Point left = window_point({tip.x - length / 2, tip.y - length});
  const Point right = window_point({tip.x + length / 2, tip.y - length});
  tip = window_point(tip);
  ImGui::GetWindowDrawList()->AddTriangleFilled({left.x, left.y}, {right.x, right.y}, {tip.x, tip.y},
                                                std::bit_cast<ImU32>(color));
}

template <typename Draw>
void Canvas::with_draw_list(Draw draw) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const Rect& clip = transform_.window_clip;
  list.PushClipRect({clip.x, clip.y}, {clip.right(), clip.bottom()}, true);
  draw(list, [this](Point point) {
    point = window_point(point);
    return ImVec2{point.x, point.y};
  });
  list.PopClipRect();
}

void Canvas::line(Point from, Point to, Color color, float width) {
  with_draw_list([&](ImDrawList& list, auto at) {
    list.AddLine(at(from), at(to), std::bit_cast<ImU32>(color), std::max(1.0F, width * transform_.scale));
  });
}

void Canvas::lines(std::span<const Point> through, Color color, float width) {
  with_draw_list([&](ImDrawList& list, auto at) {
    // One path would grow spikes at its sharp corners.
    for (std::size_t i = 1; i < through.size(); ++i) {
      list.PathLineTo(at(through[i - 1]));
      list.PathLineTo(at(through[i]));
      list.PathStroke(std::bit_cast<ImU32>(color), 0, std::max(1.0F, width * transform_.scale));
    }
  });
}

void Canvas::shade(std::span<const Point> through, float floor, Color color) {
  with_draw_list([&](ImDrawList& list, auto at) {
    // Soft edges would show as seams between the strips.
    const ImDrawListFlags flags = std::exchange(list.Flags, list.Flags & ~ImDrawListFlags_AntiAliasedFill);
    for (std::size_t i = 1; i < through.size(); ++i) {
      list.AddQuadFilled(at(through[i - 1]), at(through[i]), at({through[i].x, floor}), at({through[i - 1].x, floor}),
                         std::bit_cast<ImU32>(color));
    }
    list.Flags = flags;
  });
}

void Canvas::arrow(Point from, Point tip, Color color, float width) {
  constexpr float kHeadWidths = 4.5F;
  const float length = std::hypot(tip.x - from.x, tip.y - from.y);
  if (length <= 0) return;
  const float share = std::min(1.0F, kHeadWidths * width / length);
  const Point back{(from.x - tip.x) * share, (from.y - tip.y) * share};
  const Point neck{tip.x + back.x, tip.y + back.y};
  line(from, neck, color, width);
  with_draw_list([&](ImDrawList& list, auto at) {
    list.AddTriangleFilled(at({neck.x - back.y / 2, neck.y + back.x / 2}),
                           at({neck.x + back.y / 2, neck.y - back.x / 2}), at(tip), std::bit_cast<ImU32>(color));
  });
}

void Canvas::quad(const std::array<Point, 4>& corners, Color color) {
  with_draw_list([&](ImDrawList& list, auto at) {
    list.AddQuadFilled(at(corners[0]), at(corners[1]), at(corners[2]), at(corners[3]), std::bit_cast<ImU32>(color));
  });
}

void Canvas::image(const std::array<Point, 4>& corners, const std::shared_ptr<const Bitmap>& bitmap, Rect part) {
  with_draw_list([&](ImDrawList& list, auto at) {
    list.AddImageQuad(ImTextureID{textures_.name_of(bitmap)}, at(corners[0]), at(corners[1]), at(corners[2]),
                      at(corners[3]), {part.x, part.y}, {part.right(), part.y}, {part.right(), part.bottom()},
                      {part.x, part.bottom()});
  });
}

float Canvas::font_pixels(Font font) const {
  return std::clamp(rounded_size(font.size * transform_.scale), 1.0F, kMaxFontPixels);
}

void Canvas::push_font(Font font) const { ImGui::PushFont(face(font), font_pixels(font)); }

float Canvas::text_width(std::string_view text, Font font) const {
  if (text.empty()) return 0;
  return face(font)->CalcTextSizeA(font_pixels(font), FLT_MAX, 0, &text.front(), &text.back() + 1).x / transform_.scale;
}

float Canvas::text(Rect rect, std::string_view text, Font font, Color color, Align align) {
  if (text.empty() || rect.w <= 0) return 0;
  // In a thumbnail it would be a smear.
  const bool is_thumbnail = bounds().w > 2 * kDesignSize.x && bounds().h > 2 * kDesignSize.y;
  if (is_thumbnail && std::round(font.size * transform_.scale / design_scale_) < font::kTiny.size)
    return text_width(text, font);
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  const float pixels = font_pixels(font);
  float width = text_width(shown, font);
  const bool shortened = width > rect.w + window_unit();
  if (shortened) {
    const float room = (rect.w - text_width(kEllipsis, font)) * transform_.scale;
    if (room <= 0) return 0;
    const char* rest = nullptr;
    face(font)->CalcTextSizeA(pixels, room, 0, shown.data(), shown.data() + shown.size(), &rest);
    shown.resize(rest - shown.data());
    shown += kEllipsis;
    width = text_width(shown, font);
  }
  Rect place = rect.centered(width, pixels / transform_.scale);
  if (align != Align::Center) place.x = align == Align::Left ? rect.x : rect.right() - width;
  const Rect visible = place.clipped_to(transform_.clip);
  // Half a line at the edge of a scrolling panel would look like a fault.
  if (visible.empty() || visible.h < kMinVisibleShare * place.h) return width;
  const Rect at = to_window(place);
  const Rect& clip = transform_.window_clip;
  const ImVec4 limits{clip.x, clip.y, clip.right(), clip.bottom()};
  ImGui::GetWindowDrawList()->AddText(face(font), pixels, {at.x, at.y}, std::bit_cast<ImU32>(color), shown.data(),
                                      shown.data() + shown.size(), 0, &limits);
  drawn_texts_.push_back({std::move(shown), visible, layer_, shortened, font});
  return width;
}

std::vector<std::string_view> Canvas::wrap(std::string_view text, Font font, float width) const {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    std::size_t bytes = line.size();
    if (!line.empty()) {
      const char* rest = nullptr;
      face(font)->CalcTextSizeA(font_pixels(font), width * transform_.scale, 0, &line.front(), &line.back() + 1, &rest);
      bytes = std::max<std::size_t>(1, rest - &line.front());
    }
    const std::size_t space = bytes < line.size() ? line.rfind(' ', bytes) : std::string_view::npos;
    if (space != std::string_view::npos && space > 0) bytes = space;
    lines.push_back(line.substr(0, bytes));
    text.remove_prefix(bytes);
    if (text.starts_with(' ') || text.starts_with('\n')) text.remove_prefix(1);
  }
  return lines;
}

void Canvas::paragraph(Rect& area, std::string_view text, Font font, Color color, Align align) {
  for (const std::string_view line : wrap(text, font, area.w)) {
    this->text(area.cut_top(font.size * kLineSpacing), line, font, color, align);
  }
}

float Canvas::paragraph_height(std::string_view text, Font font, float width) const {
  return static_cast<float>(wrap(text, font, width).size()) * font.size * kLineSpacing;
}

Canvas::Clip::Clip(Canvas& canvas, Rect area) : canvas_(canvas), outer_(canvas.transform_.clip) {
  canvas_.set_clip(area.clipped_to(outer_));
}

Canvas::Clip::~Clip() { canvas_.set_clip(outer_); }

Canvas::ThroughCamera::ThroughCamera(Canvas& canvas, const Camera& camera)
    : canvas_(canvas),
      camera_(camera),
      origin_{std::floor(camera.visible().x), std::floor(camera.visible().y)},
      shift_(camera.to_screen(origin_)),
      factor_(static_cast<float>(camera.scale())),
      outer_(canvas.transform_),
      first_text_(canvas.drawn_texts_.size()) {
  const Rect clip = camera.viewport().clipped_to(outer_.clip);
  const Rect viewport = canvas.to_window(camera.viewport()).clipped_to(outer_.window_viewport);
  canvas.transform_ = {.scale = outer_.scale * factor_,
                       .offset = canvas.window_point(shift_),
                       .bounds = from_outer(outer_.bounds),
                       .clip = from_outer(clip),
                       .window_clip = canvas.to_window(clip),
                       .window_viewport = viewport};
  // For what ImGui paints: bridges and arrow heads.
  ImGui::PushClipRect({viewport.x, viewport.y}, {viewport.right(), viewport.bottom()}, true);
}

Canvas::ThroughCamera::~ThroughCamera() {
  ImGui::PopClipRect();
  canvas_.transform_ = outer_;
  for (DrawnText& text : std::span(canvas_.drawn_texts_).subspan(first_text_)) {
    text.bounds = moved(scaled(text.bounds, factor_), shift_);
    text.font.size *= factor_;
  }
}

Point Canvas::ThroughCamera::local(WorldPoint point) const {
  return {static_cast<float>(point.x - origin_.x), static_cast<float>(point.y - origin_.y)};
}

Rect Canvas::ThroughCamera::local(WorldRect rect) const {
  rect = camera_.within_reach(rect);
  const Point corner = local(WorldPoint{rect.x, rect.y});
  return {corner.x, corner.y, static_cast<float>(rect.w), static_cast<float>(rect.h)};
}

std::optional<WorldPoint> Canvas::ThroughCamera::hovered() const {
  const std::optional<Point> point = canvas_.mouse().point();
  return point ? std::optional(world(*point)) : std::nullopt;
}

Rect Canvas::ThroughCamera::from_outer(Rect rect) const {
  return scaled(moved(rect, {-shift_.x, -shift_.y}), 1 / factor_);
}

Canvas::Zoom::Zoom(Canvas& canvas, Rect area, float factor)
    : through_(canvas, magnifier(canvas.bounds(), factor)), area_(through_.from_outer(area)) {}

void Canvas::read_mouse() {
  const ImGuiIO& io = ImGui::GetIO();
  window_mouse_ = {.clicked = io.MouseClicked[0],
                   .double_clicked = io.MouseDoubleClicked[0],
                   .wheel = io.MouseWheel,
                   .pinch = std::exchange(next_pinch_, 1)};
  // A finger that comes down may be about to scroll, so it clicks when it lifts where it landed.
  if (io.MouseSource == ImGuiMouseSource_TouchScreen) {
    window_mouse_.clicked = io.MouseReleased[0] && io.MouseDragMaxDistanceSqr[0] < kMostTapSlide * kMostTapSlide;
    window_mouse_.double_clicked = window_mouse_.clicked && io.MouseClickedLastCount[0] == 2;
    window_mouse_.has_landed = io.MouseClicked[0];
    window_mouse_.swipe = io.MouseDown[0] && !io.MouseClicked[0] ? io.MouseDelta.y : 0;
  }
  if (ImGui::IsMousePosValid()) window_mouse_.position = {io.MousePos.x, io.MousePos.y};
  if (io.MouseDown[0]) window_mouse_.held_from = {io.MouseClickedPos[0].x, io.MouseClickedPos[0].y};
}

Mouse Canvas::mouse() const {
  if (!interactive_ || !window_mouse_.position) return {};
  const auto from_window = [this](Point point) {
    return Point{(point.x - transform_.offset.x) / transform_.scale,
                 (point.y - transform_.offset.y) / transform_.scale};
  };
  Mouse mouse = window_mouse_;
  mouse.position = from_window(*mouse.position);
  if (mouse.held_from) mouse.held_from = from_window(*mouse.held_from);
  mouse.swipe /= transform_.scale;
  mouse.clip = transform_.clip;
  return mouse;
}

}  // namespace wg::viz

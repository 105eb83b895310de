#include "viz/render/canvas.h"

#include <glad/glad.h>
#include <imgui.h>
#include <imgui_impl_opengl3.h>
#include <implot.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>

namespace wg::viz {
namespace {

constexpr Point kDesignSize{1920, 1080};
constexpr float kMinScale = 0.25F;
constexpr float kHatchPitch = 9;
constexpr float kLineSpacing = 1.25F;
constexpr float kMinVisibleShare = 0.85F;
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

Rect scaled(Rect rect, float factor) { return {rect.x * factor, rect.y * factor, rect.w * factor, rect.h * factor}; }

}  // namespace

class Canvas::Contexts {
 public:
  Contexts() {
    ImGui::CreateContext();
    ImPlot::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplOpenGL3_Init("#version 330 core");
  }
  Contexts(const Contexts&) = delete;
  Contexts& operator=(const Contexts&) = delete;
  ~Contexts() {
    ImGui_ImplOpenGL3_Shutdown();
    ImPlot::DestroyContext();
    ImGui::DestroyContext();
  }
};

Canvas::Canvas(const std::filesystem::path& font_folder)
    : contexts_(std::make_unique<Contexts>()),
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
  scale_ = std::max(kMinScale, std::min(window.x / kDesignSize.x, window.y / kDesignSize.y));
  density_ = std::max(1.0F, ImGui::GetIO().DisplayFramebufferScale.x);
  bounds_ = {0, 0, std::max(kDesignSize.x, window.x / scale_), std::max(kDesignSize.y, window.y / scale_)};
  set_clip(bounds_);
  has_mouse_ = ImGui::IsMousePosValid();
  io_ = &ImGui::GetIO();
  // ImGui does this only for its current font, which would leave the others blurred on a dense screen.
  for (ImFont* each : faces_) each->CurrentRasterizerDensity = density_;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(window);
  ImGui::Begin("canvas", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoSavedSettings);
  shapes_.clear();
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

Rect Canvas::to_window(Rect rect) const {
  // The nudge keeps edges that lie on a half pixel from rounding differently from cell to cell.
  const auto snap = [this](float units) { return std::rint(units * scale_ * density_ + 0.02F); };
  const float left = snap(rect.x);
  const float top = snap(rect.y);
  return scaled({left, top, std::max(1.0F, snap(rect.right()) - left), std::max(1.0F, snap(rect.bottom()) - top)},
                1 / density_);
}

void Canvas::set_clip(Rect area) {
  clip_ = area;
  window_clip_ = to_window(area);
}

void Canvas::box(Rect rect, Color color, float radius, float outline_width, float hatch_pitch) {
  if (rect.clipped_to(clip_).empty()) return;
  const Rect at = to_window(rect);
  const Rect& clip = window_clip_;
  // Small cells stay square: rounding would only blur them.
  const float corner = std::min(at.w, at.h) * density_ < 6 ? 0 : radius * scale_;
  const float width = outline_width == 0 ? 0 : std::max(1.0F, std::round(outline_width / pixel())) / density_;
  shapes_.add(ShapeKind::Box, {{at.x, at.y, at.right(), at.bottom()},
                               {clip.x, clip.y, clip.right(), clip.bottom()},
                               {corner, width, hatch_pitch * scale_},
                               color});
}

void Canvas::hatch(Rect rect, Color color, float radius) { box(rect, color, radius, 0, kHatchPitch); }

void Canvas::curve(Point from, Point to, Color color, float width, std::optional<float> pulse) {
  shapes_.add(ShapeKind::Curve, {{from.x * scale_, from.y * scale_, to.x * scale_, to.y * scale_},
                                 {},
                                 {std::max(1.0F, width * scale_), pulse.value_or(-1)},
                                 color});
}

void Canvas::bridge(Point from, Point to, Color color, float width) {
  const float middle = (from.x + to.x) / 2 * scale_;
  ImGui::GetWindowDrawList()->AddBezierCubic({from.x * scale_, from.y * scale_}, {middle, from.y * scale_},
                                             {middle, to.y * scale_}, {to.x * scale_, to.y * scale_},
                                             std::bit_cast<ImU32>(color), width * scale_);
}

void Canvas::arrow_head(Point tip, Color color, float length) {
  const float top = (tip.y - length) * scale_;
  ImGui::GetWindowDrawList()->AddTriangleFilled({(tip.x - length / 2) * scale_, top},
                                                {(tip.x + length / 2) * scale_, top}, {tip.x * scale_, tip.y * scale_},
                                                std::bit_cast<ImU32>(color));
}

float Canvas::font_pixels(Font font) const { return std::max(1.0F, std::round(font.size * scale_)); }

void Canvas::push_font(Font font) const { ImGui::PushFont(face(font), font_pixels(font)); }

float Canvas::text_width(std::string_view text, Font font) const {
  if (text.empty()) return 0;
  return face(font)->CalcTextSizeA(font_pixels(font), FLT_MAX, 0, &text.front(), &text.back() + 1).x / scale_;
}

float Canvas::text(Rect rect, std::string_view text, Font font, Color color, Align align) {
  if (text.empty() || rect.w <= 0) return 0;
  // In a thumbnail it would be a smear.
  if (bounds_.w > 2 * kDesignSize.x && bounds_.h > 2 * kDesignSize.y) return text_width(text, font);
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  float width = text_width(shown, font);
  const bool shortened = width > rect.w + window_unit();
  if (shortened) {
    const float room = (rect.w - text_width(kEllipsis, font)) * scale_;
    if (room <= 0) return 0;
    const char* rest = nullptr;
    face(font)->CalcTextSizeA(font_pixels(font), room, 0, shown.data(), shown.data() + shown.size(), &rest);
    shown.resize(rest - shown.data());
    shown += kEllipsis;
    width = text_width(shown, font);
  }
  Rect place = rect.centered(width, font_pixels(font) / scale_);
  if (align != Align::Center) place.x = align == Align::Left ? rect.x : rect.right() - width;
  const Rect visible = place.clipped_to(clip_);
  // Half a line at the edge of a scrolling panel would look like a fault.
  if (visible.empty() || visible.h < kMinVisibleShare * place.h) return width;
  const Rect at = to_window(place);
  const Rect& clip = window_clip_;
  const ImVec4 limits{clip.x, clip.y, clip.right(), clip.bottom()};
  ImGui::GetWindowDrawList()->AddText(face(font), font_pixels(font), {at.x, at.y}, std::bit_cast<ImU32>(color),
                                      shown.data(), shown.data() + shown.size(), 0, &limits);
  drawn_texts_.push_back({std::move(shown), visible, layer_, shortened});
  return width;
}

std::vector<std::string_view> Canvas::wrap(std::string_view text, Font font, float width) const {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    std::size_t bytes = line.size();
    if (!line.empty()) {
      const char* rest = nullptr;
      face(font)->CalcTextSizeA(font_pixels(font), width * scale_, 0, &line.front(), &line.back() + 1, &rest);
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

Canvas::Clip::Clip(Canvas& canvas, Rect area) : canvas_(canvas), outer_(canvas.clip_) {
  canvas_.set_clip(area.clipped_to(outer_));
}

Canvas::Clip::~Clip() { canvas_.set_clip(outer_); }

Canvas::Zoom::Zoom(Canvas& canvas, Rect area, float factor)
    : canvas_(canvas),
      area_(scaled(area, 1 / factor)),
      factor_(factor),
      outer_scale_(std::exchange(canvas.scale_, canvas.scale_ * factor)),
      outer_bounds_(std::exchange(canvas.bounds_, scaled(canvas.bounds_, 1 / factor))),
      outer_clip_(std::exchange(canvas.clip_, scaled(canvas.clip_, 1 / factor))),
      first_text_(canvas.drawn_texts_.size()) {}

Canvas::Zoom::~Zoom() {
  canvas_.scale_ = outer_scale_;
  canvas_.bounds_ = outer_bounds_;
  canvas_.clip_ = outer_clip_;
  for (DrawnText& text : std::span(canvas_.drawn_texts_).subspan(first_text_))
    text.bounds = scaled(text.bounds, factor_);
}

Pointer Canvas::pointer(Rect rect) const {
  if (!interactive_ || !has_mouse_) return {};
  const ImGuiIO& io = *io_;
  rect = rect.clipped_to(clip_);
  Pointer result{{io.MousePos.x / scale_, io.MousePos.y / scale_}};
  result.hovered = rect.contains(result.position);
  result.clicked = result.hovered && io.MouseClicked[0];
  result.double_clicked = result.hovered && io.MouseDoubleClicked[0];
  result.dragging =
      io.MouseDown[0] && rect.contains({io.MouseClickedPos[0].x / scale_, io.MouseClickedPos[0].y / scale_});
  result.wheel = result.hovered ? io.MouseWheel : 0;
  return result;
}

}  // namespace wg::viz

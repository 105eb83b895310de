// What page.js and input.js call: the viewer on the page's canvas.
#include <emscripten/bind.h>
#include <emscripten/html5.h>
#include <imgui.h>

#include <cfloat>
#include <cmath>

#include "core/trace/codec.h"
#include "page/browser_shell.h"
#include "viz/player/frame_pacer.h"

namespace wg::page {
namespace {

/// Current while it lives.
class WebGl {
 public:
  WebGl() {
    EmscriptenWebGLContextAttributes attributes;
    emscripten_webgl_init_context_attributes(&attributes);
    attributes.majorVersion = 2;
    // Asking for them all has browsers warn of those that they are about to drop.
    attributes.enableExtensionsByDefault = false;
    context_ = emscripten_webgl_create_context("#screen", &attributes);
    emscripten_webgl_make_context_current(context_);
  }
  WebGl(const WebGl&) = delete;
  WebGl& operator=(const WebGl&) = delete;
  ~WebGl() { emscripten_webgl_destroy_context(context_); }

 private:
  EMSCRIPTEN_WEBGL_CONTEXT_HANDLE context_;
};

class Viewer {
 public:
  /// Only this comes before start().
  void add_profile(const std::string& bytes) {
    profiles_.push_back(std::get<Device>(decode_event(std::vector<std::uint8_t>(bytes.begin(), bytes.end()))));
  }
  void start(const std::string& name, std::string bytes) {
    shell_.emplace(name, std::move(bytes), std::move(profiles_));
  }

  void open(const std::string& name, std::string bytes) { shell_->open(name, std::move(bytes)); }
  void announce(std::string problem) { shell_->announce(std::move(problem)); }
  void go_to(std::string link) { shell_->go_to(std::move(link)); }
  [[nodiscard]] std::string link() const { return shell_->link(); }

  void set_key(const std::string& name, bool is_down) {
    for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_GamepadStart; ++key) {
      if (name == ImGui::GetKeyName(static_cast<ImGuiKey>(key))) io_.AddKeyEvent(static_cast<ImGuiKey>(key), is_down);
    }
  }
  void set_modifiers(bool has_ctrl, bool has_shift, bool has_alt) {
    io_.AddKeyEvent(ImGuiMod_Ctrl, has_ctrl);
    io_.AddKeyEvent(ImGuiMod_Shift, has_shift);
    io_.AddKeyEvent(ImGuiMod_Alt, has_alt);
  }
  void type(const std::string& text) { io_.AddInputCharactersUTF8(text.c_str()); }
  void point_at(float x, float y, bool is_finger) {
    io_.AddMouseSourceEvent(is_finger ? ImGuiMouseSource_TouchScreen : ImGuiMouseSource_Mouse);
    io_.AddMousePosEvent(x, y);
  }
  void set_button(bool is_down) { io_.AddMouseButtonEvent(ImGuiMouseButton_Left, is_down); }
  /// A button that is still down is let go outside, where it clicks nothing.
  void leave() {
    io_.AddMousePosEvent(-FLT_MAX, -FLT_MAX);
    set_button(false);
  }
  void turn_wheel(float notches) { io_.AddMouseWheelEvent(0, notches); }
  void pinch(float factor) { canvas_.add_pinch(factor); }

  void wake() { pacer_.wake(); }
  /// The size is in the screen's pixels.
  PageState draw(float width, float height, float density, double seconds) {
    io_.DisplaySize = {in_units(width, density), in_units(height, density)};
    io_.DisplayFramebufferScale = {density, density};
    io_.DeltaTime = std::max(static_cast<float>(seconds), FLT_EPSILON);
    PageState state = shell_->frame(canvas_, viz::FramePacer::step_for(seconds));
    state.wants_frame = pacer_.take_frame(state.wants_frame);
    return state;
  }

 private:
  /// ImGui multiplies back and rounds down, which must lose no pixel.
  static float in_units(float pixels, float density) {
    const float units = pixels / density;
    return units * density < pixels ? std::nextafter(units, FLT_MAX) : units;
  }

  WebGl graphics_;
  viz::Canvas canvas_{"/fonts"};
  ImGuiIO& io_ = ImGui::GetIO();
  viz::FramePacer pacer_;
  std::vector<Device> profiles_;
  std::optional<BrowserShell> shell_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(viewer) {
  emscripten::value_object<PageState>("PageState")
      .field("title", &PageState::title)
      .field("wants_frame", &PageState::wants_frame)
      .field("wants_file", &PageState::wants_file)
      .field("wants_lessons", &PageState::wants_lessons)
      .field("is_full_screen", &PageState::is_full_screen);
  emscripten::class_<Viewer>("Viewer")
      .constructor()
      .function("add_profile", &Viewer::add_profile)
      .function("start", &Viewer::start)
      .function("open", &Viewer::open)
      .function("announce", &Viewer::announce)
      .function("go_to", &Viewer::go_to)
      .function("link", &Viewer::link)
      .function("set_key", &Viewer::set_key)
      .function("set_modifiers", &Viewer::set_modifiers)
      .function("type", &Viewer::type)
      .function("point_at", &Viewer::point_at)
      .function("set_button", &Viewer::set_button)
      .function("leave", &Viewer::leave)
      .function("turn_wheel", &Viewer::turn_wheel)
      .function("pinch", &Viewer::pinch)
      .function("wake", &Viewer::wake)
      .function("draw", &Viewer::draw);
}

}  // namespace wg::page

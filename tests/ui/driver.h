// Runs the window's real frame code without a display: a scripted or real session behind it, ImGuiIO input in front.
#pragma once

#include <glad/glad.h>
#include <gmock/gmock.h>
#include <imgui.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "app/gui/offscreen/offscreen.h"
#include "app/gui/shell/desktop_shell.h"
#include "app/session/local/local_engines.h"

namespace wg {

using namespace app;
using namespace viz;

/// The windows in which every layout must hold.
inline constexpr std::array<std::pair<int, int>, 2> kSizes{{{1920, 1080}, {1280, 720}}};

/// Both ends of the sessions that the window opens.
struct Script {
  bool live = true;
  std::vector<Event> events;
  std::vector<Command> commands;
  std::vector<SessionOptions> opened;
};

class ScriptedSession : public Session {
 public:
  explicit ScriptedSession(Script& script) : script_(script) {}

  std::vector<Event> take_events() override { return std::exchange(script_.events, {}); }
  void wait() override {}
  void send(const Command& command) override { script_.commands.push_back(command); }
  [[nodiscard]] bool is_live() const override { return script_.live; }

 private:
  Script& script_;
};

class Driver {
 public:
  static constexpr Rect kEverywhere{0, 0, 1e6, 1e6};

  explicit Driver(bool live, int width = 1280, int height = 720)
      : script{.live = live},
        offscreen_(width, height),
        canvas_(WG_FONT_DIR),
        workbench_({}, [this](SessionOptions options) {
          script.opened.push_back(std::move(options));
          return std::make_unique<ScriptedSession>(script);
        }) {
    frame();
  }

  /// Runs a real program, or opens a recording or a lesson.
  Driver(SessionOptions options, int width, int height, const DesktopFiles& files = {})
      : offscreen_(width, height),
        canvas_(WG_FONT_DIR),
        workbench_(
            with_engines(std::move(options)), [](SessionOptions chosen) { return open_session(std::move(chosen)); }, {},
            files) {
    frame();
  }

  /// Draws frames until the text is on screen, in more than an outline. The limit only ends a test that has already
  /// failed.
  void wait_for(const std::string& text) {
    for (int attempt = 0; screen().find(text) == std::string::npos || workbench_.shows_outline(); ++attempt) {
      const bool has_failed = workbench_.end() && workbench_.end()->outcome != Outcome::Exited;
      if (attempt == 300 || has_failed)
        throw std::runtime_error("'" + text + "' never came. The screen has: " + screen());
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      frame();
    }
  }

  /// Draws frames until a recording has been read to its end.
  void wait_read() {
    while (!workbench_.end()) frame();
    frame();
  }

  /// Checks the layout, and saves the picture if $WG_SCREENSHOTS names a folder.
  void look(const std::string& name, bool all_text_fits = true) {
    frame();
    std::vector<std::string> faults = layout_faults();
    if (!all_text_fits) std::erase_if(faults, [](const std::string& fault) { return fault.starts_with("shortened"); });
    EXPECT_THAT(faults, testing::IsEmpty()) << name << " at " << ImGui::GetIO().DisplaySize.x * density;
    if (const char* folder = std::getenv("WG_SCREENSHOTS")) {
      const Image image = picture();
      write_png(image, std::filesystem::path(folder) / (name + "-" + std::to_string(image.height) + ".png"));
    }
  }

  /// Makes every call to OpenGL, but fills in pixels only for an export: in software that takes most of a test's time.
  void frame(double seconds = 0) {
    if (!workbench_.title().starts_with("exporting")) glEnable(GL_RASTERIZER_DISCARD);
    draw(seconds);
    glDisable(GL_RASTERIZER_DISCARD);
  }

  void draw(double seconds) {
    offscreen_.prepare_frame(input_seconds);
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {io.DisplaySize.x / density, io.DisplaySize.y / density};
    io.DisplayFramebufferScale = {density, density};
    io.KeyRepeatDelay = 1000;
    workbench_.frame(canvas_, seconds);
  }

  void feed(std::vector<Event> events) {
    for (Event& event : events) script.events.push_back(std::move(event));
    frame();
  }

  /// As on an English keyboard, digits and punctuation also type themselves.
  void press(ImGuiKey key, int times = 1, ImGuiKey modifier = ImGuiMod_None) {
    for (int edge = 0; edge < 2 * times; ++edge) {
      if (modifier != ImGuiMod_None) ImGui::GetIO().AddKeyEvent(modifier, edge % 2 == 0);
      ImGui::GetIO().AddKeyEvent(key, edge % 2 == 0);
      if (edge % 2 == 0 && modifier == ImGuiMod_None) ImGui::GetIO().AddInputCharacter(character_of(key));
      frame();
    }
  }

  void type(const std::string& text) {
    ImGui::GetIO().AddInputCharactersUTF8(text.c_str());
    frame();
  }

  void click(Point at) {
    ImGui::GetIO().AddMousePosEvent(at.x / canvas_.window_unit(), at.y / canvas_.window_unit());
    for (const bool down : {true, false}) {
      ImGui::GetIO().AddMouseButtonEvent(0, down);
      frame();
    }
    ImGui::GetIO().AddMousePosEvent(0, 0);
    frame();
  }

  void click(const std::string& text) { click(place_of(text).center()); }

  /// Opens the drawer at a page.
  void show_details(const std::string& page = "Costs") {
    if (!has_drawer()) click("Details");
    click(place_of(page, drawer_tabs()).center());
  }
  void hide_details() {
    if (has_drawer()) click("Details");
  }
  /// Goes from the Map to the GPU view, with the costs in sight.
  void study_costs() {
    press(ImGuiKey_G);
    show_details();
  }
  /// All text on screen while the drawer is open at the page. It is then left as it was, if that was closed or at
  /// Costs.
  [[nodiscard]] std::string screen_with(const std::string& page) {
    const bool was_open = has_drawer();
    show_details(page);
    const std::string all = screen();
    show_details();
    if (!was_open) hide_details();
    return all;
  }
  void choose_from_more(const std::string& item) {
    click("More");
    click(item);
  }

  /// Leaves the mouse there, and returns the tooltip.
  std::string point_at(Point at) {
    ImGui::GetIO().AddMousePosEvent(at.x / canvas_.window_unit(), at.y / canvas_.window_unit());
    frame();
    return canvas_.tooltip();
  }

  /// Turns the wheel away from the user, or spreads two fingers by a factor.
  void zoom_at(Point at, float notches, float pinch = 1) {
    point_at(at);
    ImGui::GetIO().AddMouseWheelEvent(0, notches);
    canvas_.add_pinch(pinch);
    frame();
    point_at({});
  }

  /// To the lesson that is being made.
  void add_step(const std::string& text) {
    press(ImGuiKey_F6);
    for (int wait = 0; wait < 3; ++wait) frame();
    type(text);
    click("Add step");
  }

  void drag(Point from, Point to) {
    for (const auto& [at, down] : {std::pair{from, false}, {from, true}, {to, true}, {to, false}, {Point{}, false}}) {
      ImGui::GetIO().AddMousePosEvent(at.x / canvas_.window_unit(), at.y / canvas_.window_unit());
      ImGui::GetIO().AddMouseButtonEvent(0, down);
      frame();
    }
  }

  /// Clicks the place in `area` whose tooltip starts with `tip`.
  void click_tooltip(const std::string& tip, Rect area) {
    constexpr int kPitch = 6;
    for (int y = 0; y < area.h; y += kPitch) {
      for (int x = 0; x < area.w; x += kPitch) {
        const Point at{area.x + x, area.y + y};
        ImGui::GetIO().AddMousePosEvent(at.x / canvas_.window_unit(), at.y / canvas_.window_unit());
        frame();
        if (canvas_.tooltip().starts_with(tip)) return click(at);
      }
    }
    ADD_FAILURE() << "nothing has the tooltip '" << tip << "'";
  }

  /// Where the topmost text within `area` that equals `text` is.
  [[nodiscard]] Rect place_of(const std::string& text, Rect area = kEverywhere) const {
    const auto& texts = canvas_.drawn_texts();
    const auto found = std::find_if(texts.rbegin(), texts.rend(), [&](const DrawnText& drawn) {
      return drawn.text == text && area.contains(drawn.bounds.center());
    });
    if (found != texts.rend()) return found->bounds;
    ADD_FAILURE() << "'" << text << "' is not in: " << screen();
    return {};
  }

  /// All text on screen, with a space between pieces, so that a wrapped sentence reads whole.
  [[nodiscard]] std::string screen(Rect area = kEverywhere) const {
    std::string all;
    for (const DrawnText& drawn : canvas_.drawn_texts())
      all += area.contains(drawn.bounds.center()) ? drawn.text + " " : "";
    return all;
  }

  [[nodiscard]] std::ptrdiff_t pixels_of(Color color, Rect area = kEverywhere) {
    const Image image = picture();
    const Rect place = canvas_.to_window(area.clipped_to(canvas_.bounds()));
    const Rect at{place.x * density, place.y * density, place.w * density, place.h * density};
    std::ptrdiff_t count = 0;
    for (int y = static_cast<int>(at.y); y < std::min<float>(at.bottom(), image.height); ++y) {
      const auto row = image.pixels.begin() + y * image.width;
      count +=
          std::count(row + static_cast<int>(at.x), row + std::min(static_cast<int>(at.right()), image.width), color);
    }
    return count;
  }

  /// Text that was cut short, lies outside the window or lies over other text.
  [[nodiscard]] std::vector<std::string> layout_faults() const {
    std::vector<std::string> faults;
    const auto& texts = canvas_.drawn_texts();
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const Rect ink = texts[i].bounds.inset(canvas_.window_unit());
      if (texts[i].shortened) faults.push_back("shortened: " + texts[i].text);
      if (ink.right() > canvas_.bounds().w || ink.bottom() > canvas_.bounds().h)
        faults.push_back("outside: " + texts[i].text);
      for (std::size_t j = 0; j < i; ++j) {
        if (texts[i].layer != texts[j].layer || ink.clipped_to(texts[j].bounds.inset(canvas_.window_unit())).empty())
          continue;
        faults.push_back("overlap: " + texts[i].text + " / " + texts[j].text);
      }
    }
    return faults;
  }

  [[nodiscard]] const Canvas& canvas() const { return canvas_; }
  [[nodiscard]] DesktopShell& workbench() { return workbench_; }

  Script script;
  /// The screen's pixels to each of the window's.
  float density = 1;
  /// What ImGui is told has passed with each frame. At a second, two clicks are never a double click.
  float input_seconds = 1;

 private:
  [[nodiscard]] Rect drawer_tabs() const { return {canvas_.bounds().w - 620, 70, 620, 100}; }
  [[nodiscard]] bool has_drawer() const { return screen(drawer_tabs()).find("Launches") != std::string::npos; }

  static SessionOptions with_engines(SessionOptions options) {
    options.local = local_engines();
    return options;
  }

  /// Draws the same moment again, with its pixels.
  [[nodiscard]] Image picture() {
    draw(0);
    return offscreen_.read();
  }

  /// 0 for none.
  static unsigned character_of(ImGuiKey key) {
    if (key >= ImGuiKey_0 && key <= ImGuiKey_9) return '0' + (key - ImGuiKey_0);
    const bool is_sign = key >= ImGuiKey_Apostrophe && key <= ImGuiKey_GraveAccent;
    return is_sign ? "',-./;=[\\]`"[key - ImGuiKey_Apostrophe] : 0;
  }

  Offscreen offscreen_;
  Canvas canvas_;
  DesktopShell workbench_;
};

}  // namespace wg

// Runs the window's real frame code without a display: a scripted session behind it, ImGuiIO input in front.
#pragma once

#include <gmock/gmock.h>
#include <imgui.h>

#include <string>
#include <utility>
#include <vector>

#include "app/gui/offscreen.h"
#include "app/gui/workbench.h"

namespace wg {

/// Both ends of the sessions that a workbench opens.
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

  void frame(double seconds = 0) {
    // ImGui is told that a second has passed, so that two clicks are never a double click.
    offscreen_.prepare_frame(1);
    ImGui::GetIO().KeyRepeatDelay = 1000;
    workbench_.frame(canvas_, seconds);
  }

  void feed(std::vector<Event> events) {
    for (Event& event : events) script.events.push_back(std::move(event));
    frame();
  }

  void press(ImGuiKey key) {
    for (const bool down : {true, false}) {
      ImGui::GetIO().AddKeyEvent(key, down);
      frame();
    }
  }

  void type(const std::string& text) {
    ImGui::GetIO().AddInputCharactersUTF8(text.c_str());
    frame();
  }

  void click(Point at) {
    ImGui::GetIO().AddMousePosEvent(at.x / canvas_.pixel(), at.y / canvas_.pixel());
    for (const bool down : {true, false}) {
      ImGui::GetIO().AddMouseButtonEvent(0, down);
      frame();
    }
    ImGui::GetIO().AddMousePosEvent(0, 0);
    frame();
  }

  void click(const std::string& text) { click(place_of(text).center()); }

  /// Where the topmost text that equals `text` is.
  [[nodiscard]] Rect place_of(const std::string& text) const {
    const auto& texts = canvas_.drawn_texts();
    const auto found = std::ranges::find(texts.rbegin(), texts.rend(), text, &DrawnText::text);
    if (found != texts.rend()) return found->bounds;
    ADD_FAILURE() << "'" << text << "' is not in: " << screen();
    return {};
  }

  /// All text on screen, with a space between pieces, so that a wrapped sentence reads whole.
  [[nodiscard]] std::string screen() const {
    std::string all;
    for (const DrawnText& drawn : canvas_.drawn_texts()) all += drawn.text + " ";
    return all;
  }

  [[nodiscard]] std::ptrdiff_t pixels_of(Color color) const {
    return std::ranges::count(offscreen_.read().pixels, color);
  }

  /// Text that was cut short, lies outside the window or lies over other text.
  [[nodiscard]] std::vector<std::string> layout_faults() const {
    std::vector<std::string> faults;
    const auto& texts = canvas_.drawn_texts();
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const Rect ink = texts[i].bounds.inset(canvas_.pixel());
      if (texts[i].shortened) faults.push_back("shortened: " + texts[i].text);
      if (ink.right() > canvas_.bounds().w || ink.bottom() > canvas_.bounds().h)
        faults.push_back("outside: " + texts[i].text);
      for (std::size_t j = 0; j < i; ++j) {
        if (texts[i].layer != texts[j].layer || ink.clipped_to(texts[j].bounds.inset(canvas_.pixel())).empty())
          continue;
        faults.push_back("overlap: " + texts[i].text + " / " + texts[j].text);
      }
    }
    return faults;
  }

  [[nodiscard]] const Canvas& canvas() const { return canvas_; }
  [[nodiscard]] Workbench& workbench() { return workbench_; }

  Script script;

 private:
  Offscreen offscreen_;
  Canvas canvas_;
  Workbench workbench_;
};

}  // namespace wg

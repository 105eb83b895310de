// A window on the Map of a real run that has kept its arrays and variables.
#pragma once

#include <algorithm>
#include <sstream>
#include <string>

#include "core/analysis/steps/launch_steps.h"
#include "tests/ui/driver.h"
#include "tests/ui/real_run.h"

namespace wg {

/// Both lie between the bars.
inline constexpr Rect kMapSource{0, 70, 630, 930};
inline constexpr Rect kMapStage{630, 70, 1290, 860};

/// `program` is in tests/ui/programs.
inline Recording run_with_data(const std::string& program, std::vector<std::string> arguments = {}) {
  return run_on_cpu("ui/programs/" + program, std::move(arguments),
                    {.keep_arrays = true, .steps = UnaskedSteps::Always});
}

class MapWindow : public Driver {
 public:
  explicit MapWindow(const Recording& run, int width = 1366, int height = 768) : Driver(false, width, height) {
    feed(events_of(run));
  }

  /// Runs the program live, up to its first launch.
  MapWindow(const std::string& program, std::vector<std::string> arguments)
      : Driver({.inputs = {WG_SOURCE_DIR "/tests/ui/programs/" + program},
                .engine = EngineChoice::Cpu,
                .program_arguments = std::move(arguments),
                .stdin_file = "/dev/null"},
               1366, 768) {
    wait_for("Stopped at launch 1");
  }

  [[nodiscard]] Navigator& navigator() { return workbench().navigator(); }
  [[nodiscard]] const MapCursor& map() { return navigator().map(); }
  [[nodiscard]] std::string stage() const { return screen(kMapStage); }
  [[nodiscard]] std::string source() const { return screen(kMapSource); }

  void act(const Action& action) {
    navigator().apply(action);
    frame();
  }

  /// Goes to the kernel's first launch.
  void open(const std::string& kernel, std::uint64_t block = 0, std::uint32_t thread = 0) {
    const Recording& run = navigator().recording();
    const auto found =
        std::ranges::find_if(run.launches(), [&](const Launch& each) { return run.kernel_of(each).name == kernel; });
    ASSERT_NE(found, run.launches().end());
    act(action::SelectLaunch{found->begin.launch});
    act(action::SelectBlock{block});
    act(action::SelectThread{thread / kWarpSize, thread % kWarpSize});
  }

  /// Steps on until the selected thread has run the first line that holds the text.
  void step_to(const std::string& code) {
    std::istringstream source(navigator().recording().files()[navigator().kernel().file].text);
    std::uint32_t line = 1;
    for (std::string text; std::getline(source, text) && text.find(code) == std::string::npos;) ++line;
    do {
      press(ImGuiKey_RightArrow);
      ASSERT_FALSE(map().moment().is_end) << code;
    } while (map().steps()->rounds()[map().moment().round].line != line);
  }

  /// The texts of the picture that are level with this one, from left to right.
  [[nodiscard]] std::string row_of(Rect label) const {
    std::vector<DrawnText> texts = canvas().drawn_texts();
    std::ranges::stable_sort(texts, {}, [](const DrawnText& drawn) { return drawn.bounds.x; });
    std::string row;
    for (const DrawnText& drawn : texts) {
      const Point middle = drawn.bounds.center();
      if (kMapStage.contains(middle) && std::abs(middle.y - label.center().y) < size::kGap) row += drawn.text + " ";
    }
    return row;
  }
  [[nodiscard]] std::string row_of(const std::string& label) const { return row_of(place_of(label, kMapStage)); }
};

}  // namespace wg

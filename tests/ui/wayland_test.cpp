// The real program's window under Weston, whose two monitors are windows on the test's X server. The tests read the
// Wayland library's log of what the program and Weston say to each other.

#include "core/system/files.h"
#include "core/text/regex.h"
#include "tests/needed_tool.h"
#include "tests/ui/real_window.h"

namespace wg {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

/// GLFW draws a window's borders in three ways, and Weston judges the window's size differently with each.
enum class Borders { Libdecor, LibdecorWithNoPlugin, Plain };

class Weston : public RealWindow, public testing::WithParamInterface<Borders> {
 protected:
  void SetUp() override {
    RealWindow::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    WG_NEED_TOOL("Weston", run({"weston", "--version"}).succeeded());
    compositor.emplace(on_path({"weston", "--backend=x11-backend.so", "--use-pixman", "--no-config", "--idle-time=0",
                                "--output-count=2", "--width=1024", "--height=640", "--socket=wayland",
                                "--log=" + (home.path() / "weston.log").string()}));
    ASSERT_TRUE(comes_true([&] {
      return exists(home.path() / "wayland") &&
             read_file(home.path() / "weston.log").find("launching") != std::string::npos;
    }));
    environment["WAYLAND_DISPLAY"] = "wayland";
    if (GetParam() == Borders::LibdecorWithNoPlugin) environment["LIBDECOR_PLUGIN_DIR"] = home.path();
    if (GetParam() == Borders::Plain) {
      write_file(home.path() / "libdecor-0.so.0", "");
      environment["LD_LIBRARY_PATH"] = home.path();
    }
  }

  /// Reads on to a line of the log that matches, and returns its first group. Throws if the program ends first.
  std::string hear(const std::string& pattern) {
    const Regex wanted(pattern);
    while (true) {
      const std::size_t end = unread_.find('\n');
      if (end == std::string::npos) {
        if (!read_some(program->stderr_pipe(), unread_))
          throw std::runtime_error("It ended before " + pattern + ":\n" + errors_ +
                                   read_file(home.path() / "weston.log"));
        continue;
      }
      const std::string line = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      if (!line.starts_with('[')) errors_ += line + "\n";
      if (const auto match = wanted.find(line)) return match->size() > 1 ? match->at(1) : "";
    }
  }

  void hear_frames() {
    for (int frame = 0; frame < 10; ++frame) hear(R"(wl_buffer.\d+\.release)");
  }

  /// Weston has then accepted frames of that size.
  void hear_size(const std::string& size) {
    hear(R"(xdg_toplevel.\d+\.configure\()" + size);
    hear_frames();
  }

  std::optional<Process> compositor;

 private:
  std::string unread_;
  std::string errors_;
};

TEST_P(Weston, TheWindowFillsItsOwnMonitorAndSaysWhenWestonGoes) {
  // The second monitor lies on top. A window opens on the one that the mouse has last entered.
  xdotool({"mousemove", "1200", "700", "mousemove", "300", "300"});
  environment["WAYLAND_DEBUG"] = "client";
  open({kRecording});
  const std::string first_monitor = hear(R"(wl_output.(\d+)\.mode\()");
  hear("set_maximized");
  hear("set_title.*launch 1: naive");
  hear_frames();
  for (int turn = 0; turn < 2; ++turn) {
    xdotool({"key", "F5"});
    EXPECT_NE(hear(R"(\.set_fullscreen\(wl_output.(\d+))"), first_monitor);
    hear_size("1024, 640,");
    xdotool({"key", "F5"});
    hear("unset_fullscreen");
    hear_size("1024, 608,");
  }
  compositor.reset();
  expect_lost_display();
}

TEST_P(Weston, DoctorTriesARealWindow) {
  environment["WAYLAND_DEBUG"] = "client";
  const ToolResult result = run({WG_PROGRAM, "doctor"});
  EXPECT_THAT(result.out, ContainsRegex("ok +GL, window"));
  EXPECT_THAT(result.err, HasSubstr("set_maximized"));
}

INSTANTIATE_TEST_SUITE_P(, Weston, testing::Values(Borders::Libdecor, Borders::LibdecorWithNoPlugin, Borders::Plain));

}  // namespace
}  // namespace wg

// Drives the real program's window with xdotool, on an X server of the test's own.
#pragma once

#include <gmock/gmock.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <thread>

#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "tests/needed_tool.h"

namespace wg {

class RealWindow : public testing::Test {
 protected:
  static constexpr const char* kRecording = WG_SOURCE_DIR "/assets/recordings/transpose.wgr";

  void SetUp() override {
    WG_NEED_TOOL("Xvfb", run({"Xvfb", "-help"}).succeeded());
    server.emplace(on_path({"Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"}));
    std::string number;
    while (!number.ends_with('\n')) ASSERT_TRUE(read_some(server->stdout_pipe(), number)) << "Xvfb did not start";
    environment["DISPLAY"] = ":" + number.substr(0, number.size() - 1);
  }

  [[nodiscard]] ProcessOptions on_path(std::vector<std::string> words) const {
    return {.executable = "/usr/bin/env", .arguments = std::move(words), .environment = environment};
  }
  ToolResult run(std::vector<std::string> words) const { return run_to_end(on_path(std::move(words))); }

  void open(std::vector<std::string> arguments) {
    program.emplace(
        ProcessOptions{.executable = WG_PROGRAM, .arguments = std::move(arguments), .environment = environment});
  }

  std::string xdotool(std::vector<std::string> words) const {
    words.insert(words.begin(), "xdotool");
    return run(std::move(words)).out;
  }

  /// The limit only ends a test that has already failed.
  template <typename Holds>
  static bool comes_true(Holds holds) {
    for (int attempt = 0; attempt < 1500; ++attempt) {
      if (holds()) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    return false;
  }

  [[nodiscard]] testing::AssertionResult title_gets(const std::string& part) const {
    std::string title;
    const bool got = comes_true([&] {
      title = xdotool({"search", "--name", "Warpglass", "getwindowname"});
      return title.find(part) != std::string::npos;
    });
    return testing::AssertionResult(got) << "the title stayed '" << title << "'";
  }

  /// There is no window manager to hand out the focus.
  void focus() const { xdotool({"search", "--name", "Warpglass", "windowfocus", "--sync"}); }

  /// Waits for the program to end, and says why it must have.
  void expect_lost_display() {
    std::string said;
    while (read_some(program->stderr_pipe(), said)) {
    }
    EXPECT_EQ(program->wait().code, 2);
    EXPECT_THAT(said, testing::HasSubstr("the connection to the display was lost"));
  }

  TempFolder home;
  /// Without a visible GPU, a window with no input plays the bundled recording on any machine.
  std::map<std::string, std::string> environment{{"WAYLAND_DISPLAY", ""},          {"CUDA_VISIBLE_DEVICES", ""},
                                                 {"XDG_CONFIG_HOME", home.path()}, {"XDG_STATE_HOME", home.path()},
                                                 {"XDG_CACHE_HOME", home.path()},  {"XDG_RUNTIME_DIR", home.path()}};
  std::optional<Process> server;
  std::optional<Process> program;
};

}  // namespace wg

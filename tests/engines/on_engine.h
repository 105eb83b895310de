// Runs programs on an engine. The tests of this folder are part of both gpu_tests and cpu_tests.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <string>

#include "app/session/local/engine_choice.h"
#include "app/session/local/local_engines.h"
#include "app/session/session.h"
#include "core/analysis/costs/totals.h"
#include "core/trace/recording.h"

namespace wg::test {

using namespace app;

/// Each test program defines it.
[[nodiscard]] EngineChoice engine_under_test();

class OnEngine : public testing::Test {
 protected:
  using React = std::function<void(const Event&, Session&)>;

  void SetUp() override {
    if (options.engine == EngineChoice::Gpu && !gpu_is_usable()) GTEST_SKIP() << "needs an NVIDIA GPU";
  }

  static std::filesystem::path example(const std::string& name) {
    return std::filesystem::path(WG_SOURCE_DIR) / "assets/examples" / name;
  }
  static std::filesystem::path program(const std::string& name) {
    return std::filesystem::path(WG_SOURCE_DIR) / "tests/engines/programs" / name;
  }

  /// Fills `recording`. `react` sees each event after the recording has.
  void run(const std::filesystem::path& source, const React& react = {}) {
    SessionOptions whole = options;
    whole.inputs.insert(whole.inputs.begin(), source);
    recording = {};
    const auto session = open_session(whole);
    while (!recording.end()) {
      session->wait();
      for (const Event& event : session->take_events()) {
        recording.apply(event);
        if (react) react(event, *session);
      }
    }
    for (const Diagnostic& diagnostic : recording.diagnostics()) {
      EXPECT_THAT(diagnostic.message, testing::Not(testing::HasSubstr("untouched")));
    }
  }

  /// Runs a program that must end well, and have no error found in it.
  void run_cleanly(const std::filesystem::path& source, const React& react = {}) {
    run(source, react);
    EXPECT_EQ(recording.end()->outcome, Outcome::Exited) << recording.end()->message;
    EXPECT_EQ(recording.end()->exit_code, 0) << printed(OutputStream::Stderr);
    for (const Finding& finding : errors_and_warnings())
      EXPECT_NE(finding.severity, Severity::Error) << finding.message;
  }

  /// Those of the launches, and then those of the run.
  [[nodiscard]] std::vector<Finding> errors_and_warnings() const {
    std::vector<Finding> found;
    for (const Launch& each : recording.launches())
      found.insert(found.end(), each.findings.begin(), each.findings.end());
    found.insert(found.end(), recording.findings().begin(), recording.findings().end());
    std::erase_if(found, [](const Finding& finding) { return finding.severity == Severity::Advice; });
    return found;
  }

  [[nodiscard]] std::string printed(OutputStream stream = OutputStream::Stdout) const {
    std::string text;
    for (const Output& output : recording.output()) text += output.stream == stream ? output.bytes : "";
    return text;
  }

  [[nodiscard]] const Launch& launch(std::size_t number) const { return recording.launches().at(number - 1); }

  /// Throws if the launch was not counted.
  [[nodiscard]] Totals totals(std::size_t number) const {
    EXPECT_TRUE(launch(number).counts.has_value()) << notices(number);
    return totals_of(recording.kernel_of(launch(number)), launch(number).counts.value());
  }

  [[nodiscard]] Totals totals_on_line(std::size_t number, SourceLine line) const {
    return totals_by_line(recording.kernel_of(launch(number)), launch(number).counts.value()).at(line);
  }

  [[nodiscard]] std::string notices(std::size_t number) const {
    std::string text;
    for (const Notice& notice : launch(number).notices) text += notice.text + "\n";
    return text;
  }

  [[nodiscard]] std::vector<TraceEvent> events(std::size_t number, const WarpTrace& warp, SiteKind kind,
                                               Space space = Space::None) const {
    std::vector<TraceEvent> found;
    std::ranges::copy_if(warp.events, std::back_inserter(found), [&](const TraceEvent& event) {
      return recording.kernel_of(launch(number)).sites[event.site()].kind == kind && event.space() == space;
    });
    return found;
  }

  SessionOptions options{.local = local_engines(), .engine = engine_under_test(), .stdin_file = "/dev/null"};
  Recording recording;
};

}  // namespace wg::test

// What stands under each line of programs/workings.cu, against the comments there.
#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "core/explain/working/workings.h"
#include "core/system/files.h"
#include "tests/engines/values_fixture.h"

namespace wg::test {
namespace {

using LineWorkings = WithValues;

TEST_F(LineWorkings, AreThoseOfTheCommentsAndNoOthers) {
  std::map<std::uint32_t, std::string> expected;
  std::istringstream source(read_file(program("workings.cu")));
  std::string text;
  for (std::uint32_t line = 1; std::getline(source, text); ++line) {
    constexpr std::string_view kLead = "  // ";
    if (const std::size_t at = text.find(kLead); at != std::string::npos)
      expected[line] = text.substr(at + kLead.size());
  }

  options.engine_settings.steps = UnaskedSteps::Always;
  run_cleanly(program("workings.cu"));
  constexpr ThreadId kThread{1, 1};
  std::map<std::uint32_t, std::string> shown;
  for (const Launch& each : recording.launches()) {
    EXPECT_EQ(each.steps.remark, "");
    const LaunchSteps steps(recording, each, {kThread.block}, true);
    const Workings workings(recording, each, steps);
    for (const StepWorking& step : workings.of(kThread)->steps) {
      std::string& visits = shown[step.last_line];
      visits += fmt::format("{}{}", visits.empty() ? "" : " | ", fmt::join(step.parts, "; "));
    }
  }
  for (const auto& [line, working] : expected) EXPECT_EQ(shown[line], working) << "on line " << line;
  EXPECT_EQ(shown.size(), expected.size());
}

}  // namespace
}  // namespace wg::test

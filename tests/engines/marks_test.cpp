// A twin's marks give the lines and values that a debugger would.
#include <fmt/format.h>

#include <bit>
#include <sstream>

#include "core/analysis/steps/launch_steps.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

class Marks : public OnEngine {
 protected:
  /// For each step: a ">" for each call that it is in, its line's label, and what it assigns.
  [[nodiscard]] std::vector<std::string> assignments(std::size_t number, std::uint32_t thread) const {
    const LaunchSteps steps(recording, launch(number), {0}, true);
    std::vector<std::string> all;
    for (const LineStep& step : steps.of({0, thread})) {
      std::string text = std::string(step.depth, '>') + label_of(step) + (step.resumes ? " goes on" : "");
      for (const Deed& deed : steps.deeds({0, thread}, all.size())) {
        const std::uint64_t high = deed.words.size() > 1 ? deed.words[1] : 0;
        if (deed.site == nullptr) text += " " + text_of(steps, {deed.variable, high << 32 | deed.words[0]});
      }
      all.push_back(text);
    }
    return all;
  }

  /// After the last step of thread 0 on that line.
  [[nodiscard]] std::vector<std::string> scope_after(std::size_t number, const std::string& label) const {
    const LaunchSteps steps(recording, launch(number), {0}, true);
    std::size_t index = steps.of({0, 0}).size() - 1;
    while (index > 0 && label_of(steps.of({0, 0})[index]) != label) --index;
    std::vector<std::string> all;
    for (const Binding& binding : steps.variables_after({0, 0}, index)) all.push_back(text_of(steps, binding));
    return all;
  }

 private:
  [[nodiscard]] std::string label_of(const LineStep& step) const {
    std::istringstream lines(recording.files().at(step.line.file).text);
    std::string line;
    for (std::uint32_t i = 0; i < step.line.line; ++i) std::getline(lines, line);
    return line.find("// ") == std::string::npos ? line : line.substr(line.find("// ") + 3);
  }

  static std::string text_of(const LaunchSteps& steps, const Binding& binding) {
    const Variable& variable = steps.twin()->variables[binding.variable];
    const std::uint32_t spare = 64 - 8 * variable.bytes;
    const std::uint64_t raised = binding.bits << spare;
    if (variable.kind == VariableKind::Pointer) return variable.name;
    if (variable.type == "__half") return fmt::format("{}={:#x}", variable.name, raised >> spare);
    if (variable.value_type == ValueType::Float)
      return fmt::format("{}={}", variable.name, std::bit_cast<float>(static_cast<std::uint32_t>(binding.bits)));
    return fmt::format("{}={}", variable.name, static_cast<std::int64_t>(raised) >> spare);
  }
};

TEST_F(Marks, FollowEveryLineAssignmentAndCall) {
  options.engine_settings.steps = UnaskedSteps::Always;
  run_cleanly(program("stepped.cu"));
  for (const Launch& each : recording.launches()) {
    ASSERT_TRUE(each.steps.blocks.contains(0)) << each.steps.remark;
    EXPECT_EQ(each.steps.remark, "");
  }

  EXPECT_THAT(assignments(1, 2),
              ElementsAreArray({"i i=2", "copy copy=2", "inside inside=1", "minus minus=-3", "half half=0.5",
                                "letter letter=99", "big big=1099511627776", "mode mode=1", "spread spread=206",
                                "larger larger=2", "maybe", "pair pair.x=2 pair.y=7", "small small=0x3800",
                                "swap copy=206 spread=2", "store"}));
  EXPECT_THAT(assignments(1, 0), testing::IsSupersetOf({"larger larger=-3", "maybe unset=1"}));
  EXPECT_THAT(scope_after(1, "copy"), ElementsAre("out", "n=3", "i=0", "copy=0"));

  EXPECT_THAT(assignments(2, 0), ElementsAreArray({"sum sum=0",
                                                   "head k=0",
                                                   "test",
                                                   "shadow sum=0",
                                                   "body",
                                                   "head k=1",
                                                   "test",
                                                   "skip",
                                                   "head k=2",
                                                   "test",
                                                   "shadow sum=20",
                                                   "body",
                                                   "head k=3",
                                                   "short for k=0 sum=1",
                                                   "short for k=1 sum=3",
                                                   "short for k=2",
                                                   "short while sum=4",
                                                   "short while sum=5",
                                                   "short while",
                                                   "do sum=2",
                                                   "again",
                                                   "do sum=-1",
                                                   "again",
                                                   "negative",
                                                   "early"}));
  EXPECT_THAT(scope_after(2, "test"), ElementsAre("out", "n=3", "sum=0", "k=2"));
  EXPECT_THAT(scope_after(2, "body"), ElementsAre("out", "n=3", "k=2", "sum=20"));
  EXPECT_THAT(scope_after(2, "negative"), ElementsAre("out", "n=3", "sum=-1"));

  EXPECT_THAT(assignments(3, 0), ElementsAreArray({"f",
                                                   ">base",
                                                   ">recurse",
                                                   ">>base",
                                                   ">recurse goes on",
                                                   "f goes on f=2",
                                                   "c",
                                                   ">above",
                                                   ">most",
                                                   "c goes on c=5",
                                                   "taken",
                                                   ">clear",
                                                   "taken goes on taken=0",
                                                   "alias alias",
                                                   "through taken=4",
                                                   "p",
                                                   ">point",
                                                   "p goes on p.x=0 p.y=2",
                                                   "lambda",
                                                   "add",
                                                   ">lambda",
                                                   "add goes on taken=9",
                                                   "atomic",
                                                   ">twice",
                                                   "atomic goes on"}));
  EXPECT_THAT(scope_after(3, "base"), ElementsAre("n=1"));
  EXPECT_THAT(scope_after(3, "recurse"), ElementsAre("n=2"));
  EXPECT_THAT(scope_after(3, "most"), ElementsAre("value=9", "most=5"));
  EXPECT_THAT(scope_after(3, "c"), ElementsAre("out", "f=2", "c=5"));
}

}  // namespace
}  // namespace wg::test

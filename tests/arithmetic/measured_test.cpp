// Every supported form against what a GPU computed. WG_MEASURED_FORMS names another file to check, such as one that
// measure_forms made with more random cases.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cfenv>
#include <random>

#include "core/system/files.h"
#include "tests/arithmetic/bounds.h"
#include "tests/arithmetic/forms/measurements.h"
#include "tests/arithmetic/warp.h"

namespace wg::test {
namespace {

using namespace engine;

constexpr std::size_t kDifferencesShown = 8;

Measurements load_measurements() {
  const std::string other = environment_variable("WG_MEASURED_FORMS");
  return load(other.empty() ? WG_SOURCE_DIR "/tests/arithmetic/measured_forms.zst" : other);
}

std::string hex(const Values& values, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += fmt::format(" {:#x}", values[i]);
  return text;
}

void expect_measured(const Form& form, std::span<const Values> inputs, std::span<const Values> ours,
                     const Measurements& measurements, std::string_view where) {
  const std::vector<Values> measured = unpack(form, inputs, measurements.results.at(form.text));
  std::size_t differences = 0;
  std::string shown;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (ours[i] == measured[i]) continue;
    if (is_approximate(form) && is_near_enough(form, inputs[i], ours[i][0], measured[i][0])) continue;
    if (++differences > kDifferencesShown) continue;
    shown += fmt::format("\n {} gives{}, not the GPU's{}", hex(inputs[i], form.inputs.size()),
                         hex(ours[i], form.results.size()), hex(measured[i], form.results.size()));
  }
  if (differences != 0)
    ADD_FAILURE() << fmt::format("{} ({}): {} of {} cases differ{}", form.text, where, differences, inputs.size(),
                                 shown);
}

/// Runs each warp of cases a second time, with some lanes off or with the results in the inputs' registers.
std::vector<Values> compute(const Form& form, const cpu::Operation& operation, std::span<const Values> inputs) {
  std::vector<Values> results(inputs.size());
  std::minstd_rand engine(inputs.size());
  Warp warp(form, operation);
  bool repeats = true;
  for (std::size_t first = 0, turn = 0; first < inputs.size(); first += kWarpSize, ++turn) {
    warp.run(inputs.subspan(first, std::min<std::size_t>(kWarpSize, inputs.size() - first)),
             std::span(results).subspan(first));
    const std::array<LaneMask, 3> masks{~LaneMask{0}, static_cast<LaneMask>(engine() << turn % 2),
                                        1U << turn % kWarpSize};
    repeats = repeats && warp.repeats(masks[turn % masks.size()], turn / masks.size() % (form.inputs.size() + 1));
  }
  EXPECT_TRUE(repeats) << form.text << " goes wrong under a mask, or with a result in an input's register";
  EXPECT_EQ(std::fegetround(), FE_TONEAREST) << form.text;
  return results;
}

void expect_operands_in_order(const Form& form, const cpu::Operation& operation) {
  std::vector<Value> values = form.results;
  values.insert(values.end(), form.inputs.begin(), form.inputs.end());
  ASSERT_GE(operation.uses.size(), values.size()) << form.text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const cpu::OperandUse& use = operation.uses[i];
    EXPECT_EQ(use.operand == nullptr ? "" : use.operand->text, values[i].name) << form.text;
    EXPECT_EQ(use.type.bytes, cpu::register_type(values[i].type).bytes) << form.text;
    EXPECT_EQ(use.is_result, i < form.results.size()) << form.text;
  }
}

/// Makes Highway see only one target.
class OnlyTarget {
 public:
  explicit OnlyTarget(std::int64_t target) { hwy::SetSupportedTargetsForTest(target); }
  OnlyTarget(const OnlyTarget&) = delete;
  OnlyTarget& operator=(const OnlyTarget&) = delete;
  ~OnlyTarget() { hwy::SetSupportedTargetsForTest(0); }
};

TEST(MeasuredForms, AreExactlyTheSupportedOnes) {
  Measurements measurements = load_measurements();
  for (const Form& form : all_forms())
    EXPECT_EQ(measurements.results.erase(form.text), 1U) << form.text << " has not been measured";
  for (const auto& [text, results] : measurements.results) ADD_FAILURE() << text << " is no longer supported";
}

TEST(MeasuredForms, OperationsGiveTheGpusResultsOnEveryTarget) {
  const Measurements measurements = load_measurements();
  std::vector<std::int64_t> targets{HWY_STATIC_TARGET};
  for (const std::int64_t target : {HWY_AVX2, HWY_AVX3}) {
    if ((hwy::SupportedTargets() & target) != 0) targets.push_back(target);
  }
  std::vector<Form> forms = all_forms();
  std::erase_if(forms, [](const Form& form) { return form.memory != Memory::None; });
  std::vector<cpu::Compute> checked(forms.size());
  std::map<std::string, std::vector<Values>> approximations;
  for (const std::int64_t target : targets) {
    const OnlyTarget only(target);
    std::size_t checked_forms = 0;
    std::size_t checked_cases = 0;
    for (std::size_t i = 0; i < forms.size(); ++i) {
      const Parsed parsed(forms[i].text);
      const std::optional<cpu::Operation> operation = cpu::find_operation(parsed.instruction());
      ASSERT_TRUE(operation) << forms[i].text;
      if (std::exchange(checked[i], operation->compute) == operation->compute) continue;
      expect_operands_in_order(forms[i], *operation);
      const std::vector<Values> inputs = cases_of(forms[i], measurements.random_cases);
      const std::vector<Values> ours = compute(forms[i], *operation, inputs);
      expect_measured(forms[i], inputs, ours, measurements, hwy::TargetName(target));
      if (is_approximate(forms[i])) {
        EXPECT_TRUE(approximations.try_emplace(forms[i].text, ours).first->second == ours)
            << forms[i].text << " differs between targets";
      }
      ++checked_forms;
      checked_cases += inputs.size();
    }
    EXPECT_GT(checked_forms, 0U) << hwy::TargetName(target) << " has no code of its own";
    fmt::println("{}: {} forms, {} cases from {}", hwy::TargetName(target), checked_forms, checked_cases,
                 measurements.gpu);
  }
}

TEST(MeasuredForms, AtomicsLeaveWhatTheGpuLeaves) {
  const Measurements measurements = load_measurements();
  for (const Form& form : all_forms()) {
    if (form.memory == Memory::None) continue;
    const cpu::AtomicUpdate update = cpu::find_atomic(Parsed(form.text).instruction());
    ASSERT_NE(update, nullptr) << form.text;
    const std::vector<Values> inputs = cases_of(form, measurements.random_cases);
    std::vector<Values> ours(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      ours[i][0] = update(inputs[i][0], inputs[i][1], inputs[i][2], form.memory == Memory::Shared);
    expect_measured(form, inputs, ours, measurements, "atomic");
  }
}

}  // namespace
}  // namespace wg::test

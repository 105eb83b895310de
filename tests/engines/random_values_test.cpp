// What `variables` and `array` write for random kernels, against the same kernels worked through on the host.
// WG_SEED=N tries another program.
#include <fmt/format.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/export/variables.h"
#include "core/export/whole_array.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/engines/modelled/program.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

class RandomValues : public OnEngine, public testing::WithParamInterface<std::uint32_t> {
 protected:
  using Value = modelled::Value;

  static constexpr int kKernels = 18;

  /// Tells any two values apart, but for the signs of zeros and NaNs.
  static std::string exact(std::optional<Value> value) {
    if (!value) return "null";
    return std::isnan(*value) ? "nan" : fmt::format("{:.21g}", *value + 0);
  }

  static std::string exact_json(const nlohmann::json& parsed) {
    if (parsed.is_null()) return "null";
    if (parsed.is_string()) return parsed;
    if (parsed.is_boolean()) return parsed ? "1" : "0";
    return exact(parsed.is_number_float() ? Value{parsed.get<double>()}
                                          : static_cast<Value>(parsed.get<std::int64_t>()));
  }

  [[nodiscard]] std::string listing(const modelled::Outcome& outcome) const {
    std::istringstream source(program_.source.text);
    std::string text;
    std::string line;
    for (std::uint32_t number = 1; number <= outcome.last_line && std::getline(source, line); ++number)
      text += number < outcome.first_line ? "" : fmt::format("{:4} {}\n", number, line);
    return text;
  }

  /// Empty if there is none.
  [[nodiscard]] std::string first_wrong_step(const Launch& run, ThreadId thread,
                                             const std::vector<modelled::Step>& expected) const {
    if (!run.steps.blocks.contains(thread.block)) return fmt::format("block {} has no steps\n", thread.block);
    const nlohmann::json parsed = nlohmann::json::parse(variables_json(recording, run, thread).json);
    std::vector<std::string> told;
    for (const nlohmann::json& step : parsed.at("steps")) {
      if (!program_.source.statement_lines.contains(step.at("line"))) continue;
      std::string& text = told.emplace_back(fmt::format("line {}:", step.at("line").get<int>()));
      for (const auto& [name, value] : step.at("variables").items()) text += " " + name + "=" + exact_json(value);
    }
    std::vector<std::string> wanted;
    for (const modelled::Step& step : expected) {
      std::string& text = wanted.emplace_back(fmt::format("line {}:", step.line));
      for (const auto& [name, value] : step.variables) text += " " + name + "=" + exact(value);
    }
    if (told == wanted) return "";
    const auto [got, meant] = std::ranges::mismatch(told, wanted);
    return fmt::format("block {}, thread {}\n  after {}\n  comes {}\n  not   {}\n", thread.block, thread.thread,
                       got == told.begin() ? "the start" : got[-1], got == told.end() ? "the end" : *got,
                       meant == wanted.end() ? "the end" : *meant);
  }

  [[nodiscard]] std::string first_wrong_element(const Launch& run, const std::string& name,
                                                const modelled::Outcome& outcome) const {
    const WholeArray array(recording, run, name);
    const std::vector<modelled::Cell>& cells = outcome.arrays.at(name);
    if (array.count() != cells.size() || array.kept() != cells.size())
      return fmt::format("{} has {} of {} elements, not {}\n", name, array.kept(), array.count(), cells.size());
    std::string text;
    array.write_json([&text](std::string_view piece) { text += piece; });
    const nlohmann::json parsed = nlohmann::json::parse(text);
    if (name == "out" && !outcome.shape.empty() && parsed.at("shape") != nlohmann::json(outcome.shape))
      return fmt::format("out has the shape {}, not {}\n", parsed.at("shape").dump(),
                         nlohmann::json(outcome.shape).dump());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto& [before, after, writer] = cells[i];
      std::string told;
      for (const char* key : {"before", "after", "writer_block", "writer_thread"})
        told += " " + exact_json(parsed.at(key).at(i));
      const std::string wanted =
          fmt::format(" {} {} {}", exact(before), exact(after),
                      writer ? fmt::format("{} {}", writer->block, writer->thread) : "null null");
      if (told != wanted) return fmt::format("{}[{}] has before, after and writer{}, not{}\n", name, i, told, wanted);
    }
    return "";
  }

  const char* chosen_seed_ = std::getenv("WG_SEED");
  const modelled::Program program_ =
      modelled::random_program(GetParam() + (chosen_seed_ != nullptr ? std::stoul(chosen_seed_) : 0), kKernels);
};

TEST_P(RandomValues, VariablesAndArraysEqualThoseWorkedOutOnTheHost) {
  const TempFolder folder;
  write_file(folder.path() / "random.cu", program_.source.text);
  options.engine_settings = {.keep_arrays = true, .steps = UnaskedSteps::Always};
  run_cleanly(folder.path() / "random.cu");
  ASSERT_EQ(recording.launches().size(), kKernels);
  for (const Launch& run : recording.launches()) {
    const modelled::Outcome& outcome = program_.launches[run.begin.launch - 1];
    std::string wrong = run.steps.remark;
    for (const auto& [thread, steps] : outcome.steps) {
      if (wrong.empty()) wrong = first_wrong_step(run, thread, steps);
    }
    for (const auto& [name, cells] : outcome.arrays) {
      // A launch lists a constant array only if it reads that.
      if (name != "table" || std::ranges::count(run.arrays, name, &Array::name) > 0)
        wrong += first_wrong_element(run, name, outcome);
    }
    if (!wrong.empty()) ADD_FAILURE() << wrong << notices(run.begin.launch) << listing(outcome);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomValues, testing::Values(1, 2));

}  // namespace
}  // namespace wg::test

#include "app/cli/constant_sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/arguments.h"
#include "app/cli/unattended.h"
#include "app/session/constant_trials.h"
#include "app/session/input_copy.h"
#include "cuda_backend/build/system/files.h"

namespace wg::cli {
namespace {

/// Of several with one name, the one that does most for the launch.
Constant constant_named(const std::string& name, const std::vector<Constant>& constants) {
  const auto found = std::ranges::find(constants, name, &Constant::name);
  if (found != constants.end()) return *found;
  std::vector<std::string> names;
  for (const Constant& constant : constants) {
    if (std::ranges::count(names, constant.name) == 0) names.push_back(constant.name);
  }
  throw std::runtime_error(
      fmt::format("The source has no constant {} that is written as a number and not set by -D.{}{}", name,
                  names.empty() ? "" : " It has: ", fmt::join(names, ", ")));
}

}  // namespace

void parse_constant(const std::string& text, SweepOptions& sweep) {
  const auto refusal = [&] {
    return UsageError(fmt::format("--constant needs NAME or NAME=V1,V2,... with whole numbers, not '{}'.", text));
  };
  sweep.constant = text.substr(0, text.find('='));
  if (sweep.constant.empty()) throw refusal();
  for (std::size_t start = sweep.constant.size() + 1, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    const std::optional<std::int64_t> value = evaluate(words_of(std::string_view(text).substr(start, end - start)));
    if (!value) throw refusal();
    sweep.values.push_back(*value);
  }
}

Recording run_constant_sweep(const SessionOptions& options, std::uint32_t launch, const SweepOptions& sweep,
                             std::ostream& program_out, std::ostream& err) {
  const InputCopy input(options);
  BuildFacts facts;
  Recording recording = run_unattended(input.for_first_run(options), 0, program_out, err, {}, &facts);
  if (launch > recording.launches().size() || recording.end()->outcome == Outcome::Cancelled) return recording;

  const Launch& own = recording.launches()[launch - 1];
  ConstantPlan plan{.options = input.for_rerun(options), .launch = launch, .kernel = recording.kernel_of(own).name};
  plan.constant = constant_named(sweep.constant, find_constants(recording.files(), plan.kernel, options.build.defines));
  const std::filesystem::path& path = facts.paths.at(plan.constant.file);
  const Document file(path, recording.files()[plan.constant.file].name, read_file(path));
  if (file.text() != recording.files()[plan.constant.file].text)
    throw std::runtime_error(fmt::format("{} changed while the program ran.", file.name()));
  plan.add_values(file, sweep.values.empty() ? values_to_try(plan.constant, own.begin.block) : sweep.values);
  const auto add = [&](const ConstantTrial& trial) {
    for (Event& event : trial.events_for(recording)) recording.apply(std::move(event));
  };
  try_constant(plan, add, {});
  return recording;
}

}  // namespace wg::cli

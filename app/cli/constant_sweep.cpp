#include "app/cli/constant_sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/unattended.h"
#include "app/session/constants/constant_trials.h"
#include "app/session/input_copy.h"
#include "app/session/interrupts.h"
#include "core/file/recording_reader.h"
#include "core/system/files.h"

namespace wg::app::cli {
namespace {

Constant chosen_constant(const SweepOptions& sweep, const std::vector<Constant>& constants, std::ostream& err) {
  const std::string& name = sweep.constant;
  std::vector<std::uint32_t> lines;
  for (const Constant& constant : constants) {
    if (constant.name != name) continue;
    if (constant.line == sweep.constant_line) return constant;
    lines.push_back(constant.line);
  }
  if (!lines.empty() && sweep.constant_line != 0) {
    throw std::runtime_error(fmt::format("Line {} has no constant {}. It is on line{} {}.", sweep.constant_line, name,
                                         lines.size() > 1 ? "s" : "", fmt::join(lines, ", ")));
  }
  if (lines.size() > 1) {
    err << fmt::format("warpglass: {0} is on lines {1}. Trying line {2}; {0}@LINE chooses another.\n", name,
                       fmt::join(lines, ", "), lines.front());
  }
  if (!lines.empty()) return *std::ranges::find(constants, name, &Constant::name);
  std::vector<std::string> names;
  for (const Constant& constant : constants) {
    if (std::ranges::count(names, constant.name) == 0) names.push_back(constant.name);
  }
  throw std::runtime_error(
      fmt::format("The source has no constant {} that is written as a number and not set by -D.{}{}", name,
                  names.empty() ? "" : " It has: ", fmt::join(names, ", ")));
}

std::string block_constant_text(const Constant& constant) {
  return fmt::format(
      "{} on line {} sets the block, and the kernel's code counts on it, so another shape needs another value.",
      constant.name, constant.line);
}

}  // namespace

void offer_constant_sweep(const Recording& recording, const Launch& launch, const SweepOptions& sweep,
                          std::ostream& err) {
  if (!sweep.constant.empty() || sweep.names_shapes()) return;
  if (const std::optional<Constant> constant = block_constant_of(recording, launch, sweep)) {
    err << fmt::format("warpglass: {} To try its values, add --constant {}={}\n", block_constant_text(*constant),
                       constant->name, fmt::join(values_to_try(*constant, launch.begin.block), ","));
  }
}

Recording run_sweep(const SessionOptions& options, std::uint32_t launch, SweepOptions& sweep, std::ostream& program_out,
                    std::ostream& err) {
  if (sweep.constant.empty() && (!sweep.yields_to_constant || is_recording(options.inputs.front())))
    return run_unattended(options, 0, program_out, err, Sweeper(sweep));
  const InputCopy input(options);
  build::BuildFacts facts;
  Recording recording = run_unattended(input.for_first_run(options), 0, program_out, err, Sweeper(sweep), &facts);
  if (launch > recording.launches().size() || recording.end()->outcome == Outcome::Cancelled) return recording;

  const Launch& own = recording.launches()[launch - 1];
  if (sweep.constant.empty()) {
    const std::optional<Constant> constant = block_constant_of(recording, own, sweep);
    if (!constant) return recording;
    sweep.constant = constant->name;
    sweep.constant_line = constant->line;
    err << "warpglass: " << block_constant_text(*constant) << " Trying its values; --blocks tries shapes.\n";
  }
  ConstantPlan plan{.options = input.for_rerun(options), .launch = launch, .kernel = recording.kernel_of(own).name};
  plan.constant = chosen_constant(sweep, find_constants(recording.files(), plan.kernel, options.build.defines), err);
  const std::filesystem::path& path = facts.paths.at(plan.constant.file);
  const Document file(path, recording.files()[plan.constant.file].name, read_file(path));
  if (file.text() != recording.files()[plan.constant.file].text)
    throw std::runtime_error(fmt::format("{} changed while the program ran.", file.name()));
  plan.add_values(file, sweep.values.empty() ? values_to_try(plan.constant, own.begin.block) : sweep.values);
  const auto add = [&](const ConstantTrial& trial) {
    for (Event& event : trial.events_for(recording)) recording.apply(std::move(event));
  };
  try {
    const Interrupts interrupts;
    try_constant(plan, add, interrupts.token());
  } catch (const Cancelled& cancelled) {
    recording.apply(RunEnd{.outcome = Outcome::Cancelled, .message = cancelled.what()});
  }
  return recording;
}

}  // namespace wg::app::cli

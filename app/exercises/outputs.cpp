#include "app/exercises/outputs.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "core/analysis/arrays/components.h"
#include "core/analysis/arrays/geometry.h"
#include "core/analysis/arrays/kept_cells.h"
#include "core/explain/wording.h"

namespace wg::app {
namespace {

/// A launch, or else a call of the host.
struct RunStep {
  const Launch* launch = nullptr;
  const HostCall* call = nullptr;
  bool is_harness = false;
};

/// A byte of an array in one launch.
struct Sighting {
  const Launch* launch = nullptr;
  std::size_t index = 0;
  std::uint64_t byte = 0;

  [[nodiscard]] const Array& array() const { return launch->arrays[index]; }
  [[nodiscard]] std::optional<CellFacts> facts() const { return facts_at(*launch, index, byte); }
};

/// Where a byte that is copied back has come from.
struct Origin {
  /// The last launch that had it, and the last that wrote it.
  std::optional<Sighting> seen;
  std::optional<Sighting> written;
  /// The student's host code put it there, and no kernel has written it since.
  bool is_from_host = false;
};

struct Number {
  Origin origin;
  Field field;
  /// Empty if nothing has set it.
  std::optional<double> value;

  [[nodiscard]] bool is_float() const { return field.value_type == ValueType::Float; }
};

std::vector<RunStep> steps_of_run(const ExerciseRun& run, const Exercise& exercise) {
  std::vector<RunStep> steps;
  for (std::uint32_t number = 0; number <= run.recording.launches().size(); ++number) {
    if (number > 0) steps.push_back({.launch = &run.recording.launches()[number - 1]});
    for (const HostCall& call : run.recording.host_calls_after(number))
      steps.push_back({.call = &call, .is_harness = run.is_harness(exercise, call)});
  }
  return steps;
}

/// Goes back through `earlier`, and follows copies on the device.
Origin origin_of(std::span<const RunStep> earlier, std::uint64_t base, std::uint64_t byte) {
  Origin origin;
  for (const auto& [launch, call, is_harness] : std::views::reverse(earlier)) {
    if (launch != nullptr) {
      const auto cells =
          std::ranges::find(launch->cells, base, [&](const KeptCells& one) { return launch->arrays[one.array].base; });
      if (cells == launch->cells.end()) continue;
      const Sighting here{launch, cells->array, byte};
      if (!origin.seen) origin.seen = here;
      if (const std::optional<CellFacts> facts = here.facts(); !facts || !facts->has(cell_state::kWritten)) continue;
      origin.written = here;
      break;
    }
    if (call->base != base || call->kind == HostCallKind::CopyToHost) continue;
    if (call->kind == HostCallKind::Allocate) break;
    if (call->span != 0 && byte - call->offset >= call->span) continue;
    if (call->kind != HostCallKind::CopyOnDevice || call->source_base == 0) {
      // Clearing an array before a kernel works on it is part of the job.
      origin.is_from_host = !is_harness && (call->kind != HostCallKind::Fill || !origin.seen);
      break;
    }
    base = call->source_base;
    byte = byte - call->offset + call->host_offset;
  }
  return origin;
}

/// Of the copy that follows `earlier`, in the type that the kernels give the array. None if no launch had its start.
std::vector<Number> numbers_of(std::span<const RunStep> earlier, const HostCall& copy) {
  const Origin first = origin_of(earlier, copy.base, copy.offset);
  if (!first.seen) return first.is_from_host ? std::vector<Number>{{first}} : std::vector<Number>();
  const std::vector<Field> fields = fields_of(first.seen->array());
  const std::uint32_t cell_bytes = Geometry::of(first.seen->array()).cell_bytes;
  const std::uint64_t end = copy.offset + std::min(copy.span, (kMostExactCells + 1) * cell_bytes);
  std::vector<Number> numbers;
  for (std::uint64_t cell = copy.offset / cell_bytes * cell_bytes; cell < end; cell += cell_bytes) {
    for (Field field : fields) {
      const std::uint64_t byte = cell + field.offset;
      if (byte < copy.offset || byte >= end) continue;
      Number& number = numbers.emplace_back(Number{origin_of(earlier, copy.base, byte), field});
      const std::optional<Sighting>& seen = number.origin.seen;
      const std::optional<CellFacts> facts = seen ? seen->facts() : std::nullopt;
      if (!facts || !facts->is_set_after()) continue;
      field.offset = static_cast<std::uint32_t>(seen->byte % facts->after.size());
      number.value = field_number(field, facts->after);
    }
  }
  return numbers;
}

/// For each array that the harness copies back.
std::vector<std::vector<Number>> outputs_of(const ExerciseRun& run, const Exercise& exercise) {
  const std::vector<RunStep> steps = steps_of_run(run, exercise);
  std::vector<std::vector<Number>> outputs;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].is_harness && steps[index].call->kind == HostCallKind::CopyToHost)
      outputs.push_back(numbers_of(std::span(steps).first(index), *steps[index].call));
  }
  return outputs;
}

bool is_right(const Number& number, double wanted, double tolerance) {
  if (std::isnan(wanted) || number.value == wanted) return true;
  return number.value && number.is_float() && std::isfinite(wanted) &&
         std::abs(*number.value - wanted) <= tolerance * std::max(1.0, std::abs(wanted));
}

std::string number_text(double value, bool is_float) {
  return is_float ? fmt::format("{:.7g}", value) : fmt::format("{:.0f}", value);
}

/// In the launch that wrote it last, or else in the last that could have.
viz::WrongCell wrong_cell(const Number& number, double wanted) {
  const Sighting& at = number.origin.written ? *number.origin.written : *number.origin.seen;
  return {at.launch->begin.launch, at.array().base, at.byte, number_text(wanted, number.is_float()),
          number.origin.written ? at.facts()->writer : std::nullopt};
}

std::string first_fault(const Number& number, const viz::WrongCell& cell) {
  const Sighting& at = number.origin.written ? *number.origin.written : *number.origin.seen;
  const Geometry geometry = Geometry::of(at.array());
  const std::optional<Spot> spot = geometry.spot_of(at.byte);
  if (!spot) {
    return fmt::format(
        "The end of {} is less than a whole {}, so it cannot be marked. Give the kernel a pointer of the harness's "
        "type.",
        array_label(at.array()), at.array().type);
  }
  const std::string element = at.array().name + geometry.index_text(*spot) + number.field.name;
  if (!number.value) return fmt::format("No thread writes {}, which should be {}.", element, cell.wanted);
  std::string text =
      fmt::format("{} is {}, and should be {}.", element, number_text(*number.value, number.is_float()), cell.wanted);
  if (!cell.writer) return text;
  return fmt::format("{} Thread {} of block {} wrote it.", text,
                     position_text(at.launch->begin.block, cell.writer->thread),
                     position_text(at.launch->begin.grid, cell.writer->block));
}

std::string judge_array(std::span<const Number> numbers, std::span<const double> wanted, double tolerance,
                        viz::WrongCells& wrong) {
  if (std::ranges::any_of(numbers, [](const Number& number) { return number.origin.is_from_host; }))
    return "The host wrote the output, with cudaMemcpy or cudaMemset. A kernel must compute it.";
  if (numbers.empty()) return "No kernel that ran was given the output's array.";
  if (numbers.size() != wanted.size()) return "The kernel takes the output for another type.";
  std::string first;
  std::size_t count = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (is_right(numbers[i], wanted[i], tolerance)) continue;
    const bool is_seen = numbers[i].origin.seen.has_value();
    if (is_seen) wrong.push_back(wrong_cell(numbers[i], wanted[i]));
    if (++count == 1)
      first = is_seen ? first_fault(numbers[i], wrong.back()) : fmt::format("No kernel writes value {}.", i);
  }
  if (count == 0 || numbers.size() == 1) return first;
  return fmt::format("{} of {} {} wrong. {}", grouped(count), counted(numbers.size(), "value"),
                     count == 1 ? "is" : "are", first);
}

}  // namespace

Answers answers_of(const ExerciseRun& run, const Exercise& exercise) {
  const auto refusal = [&](const std::string& cause) {
    return ExerciseError(
        fmt::format("The solution in {} has nothing to mark against: {}.", exercise.file.filename().string(), cause));
  };
  Answers answers;
  for (const std::vector<Number>& numbers : outputs_of(run, exercise)) {
    const auto written =
        std::ranges::find_if(numbers, [](const Number& number) { return number.origin.written.has_value(); });
    if (written == numbers.end())
      throw refusal(
          "no kernel writes an array that the harness copies back. The solution is what is left without START");
    const Array& array = written->origin.written->array();
    if (Geometry::of(array).cells() > kMostExactCells)
      throw refusal(fmt::format("{} has more than {} elements", array_label(array), grouped(kMostExactCells)));
    answers.emplace_back();
    for (const Number& number : numbers) answers.back().push_back(number.value.value_or(NAN));
  }
  if (answers.empty()) throw refusal("its harness copies no array back with cudaMemcpy");
  return answers;
}

OutputVerdict judge_output(const ExerciseRun& run, const Exercise& exercise, const Answers& answers) {
  const std::vector<std::vector<Number>> outputs = outputs_of(run, exercise);
  if (outputs.size() != answers.size()) return {"The program ended before the harness had copied its output back."};
  OutputVerdict verdict;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    std::string fault = judge_array(outputs[i], answers[i], exercise.tolerance, verdict.wrong);
    if (verdict.fault.empty()) verdict.fault = std::move(fault);
  }
  return verdict;
}

}  // namespace wg::app

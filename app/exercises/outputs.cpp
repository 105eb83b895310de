#include "app/exercises/outputs.h"

#include <fmt/format.h>

#include <cmath>

#include "core/analysis/arrays/components.h"
#include "core/analysis/arrays/geometry.h"
#include "core/analysis/arrays/kept_cells.h"
#include "core/explain/wording.h"

namespace wg::app {
namespace {

/// An array in one launch.
struct Sighting {
  const Launch* launch = nullptr;
  std::uint32_t index = 0;

  [[nodiscard]] const Array& array() const { return launch->arrays[index]; }
};

struct CopiedBack {
  const HostCall* call = nullptr;
  /// In the launches that had the array before the copy, the last first.
  std::vector<Sighting> sightings;
  /// The student's host code has copied to it, or has changed it after those launches.
  bool is_from_host = false;

  [[nodiscard]] std::string name() const {
    return sightings.empty() ? "the output" : array_label(sightings[0].array());
  }
};

struct Number {
  /// Of its cell, from the array's base.
  std::uint64_t byte = 0;
  /// Empty if nothing has set it.
  std::optional<double> value;
  bool is_float = false;
};

std::vector<CopiedBack> copies_back(const ExerciseRun& run, const Exercise& exercise) {
  std::vector<CopiedBack> copies;
  std::map<std::uint64_t, CopiedBack> arrays;
  std::set<std::uint64_t> copied_to;
  for (std::uint32_t number = 0; number <= run.recording.launches().size(); ++number) {
    for (const KeptCells& cells :
         number > 0 ? std::span(run.recording.launches()[number - 1].cells) : std::span<const KeptCells>()) {
      const Sighting seen{&run.recording.launches()[number - 1], cells.array};
      CopiedBack& array = arrays[seen.array().base];
      array.sightings.insert(array.sightings.begin(), seen);
      array.is_from_host = copied_to.contains(seen.array().base);
    }
    for (const HostCall& call : run.recording.host_calls_after(number)) {
      const bool is_harness = run.is_harness(exercise, call);
      if (call.kind == HostCallKind::Allocate) {
        arrays.erase(call.base);
        copied_to.erase(call.base);
      } else if (call.kind == HostCallKind::CopyToHost) {
        if (is_harness) copies.emplace_back(arrays[call.base]).call = &call;
      } else if (call.kind != HostCallKind::Free && !is_harness) {
        arrays[call.base].is_from_host = true;
        if (call.kind == HostCallKind::CopyToDevice) copied_to.insert(call.base);
      }
    }
  }
  return copies;
}

std::vector<Number> numbers_of(const CopiedBack& copy) {
  std::vector<Number> numbers;
  const Sighting& last = copy.sightings.front();
  const std::vector<Field> fields = fields_of(last.array());
  const std::uint32_t cell_bytes = Geometry::of(last.array()).cell_bytes;
  const std::uint64_t end = copy.call->offset + copy.call->span;
  for (std::uint64_t cell = copy.call->offset / cell_bytes * cell_bytes; cell < end; cell += cell_bytes) {
    const std::optional<CellFacts> facts = facts_at(*last.launch, last.index, cell);
    for (const Field& field : fields) {
      if (cell + field.offset < copy.call->offset || cell + field.offset >= end) continue;
      const bool is_set = facts && facts->is_set_after();
      numbers.push_back({cell, is_set ? std::optional(field_number(field, facts->after)) : std::nullopt,
                         field.value_type == ValueType::Float});
    }
  }
  return numbers;
}

bool is_right(const Number& number, double wanted, double tolerance) {
  if (std::isnan(wanted) || number.value == wanted) return true;
  return number.value && number.is_float && std::isfinite(wanted) &&
         std::abs(*number.value - wanted) <= tolerance * std::max(1.0, std::abs(wanted));
}

std::string number_text(double value, bool is_float) {
  return is_float ? fmt::format("{:.7g}", value) : fmt::format("{:.0f}", value);
}

/// In the launch that wrote it last, or else in the last that could have.
viz::WrongCell wrong_cell(const CopiedBack& copy, const Number& number, double wanted) {
  viz::WrongCell cell{copy.sightings.front().launch->begin.launch, copy.sightings.front().array().base, number.byte,
                      number_text(wanted, number.is_float)};
  for (const Sighting& seen : copy.sightings) {
    const std::optional<CellFacts> facts = facts_at(*seen.launch, seen.index, number.byte);
    if (!facts || !facts->has(cell_state::kWritten)) continue;
    cell.launch = seen.launch->begin.launch;
    cell.writer = facts->writer;
    break;
  }
  return cell;
}

std::string first_fault(const ExerciseRun& run, const CopiedBack& copy, const Number& number,
                        const viz::WrongCell& cell) {
  const Array& array = copy.sightings.front().array();
  const Geometry geometry = Geometry::of(array);
  const std::string element = array.name + geometry.index_text(geometry.spot_of(number.byte).value_or(Spot{}));
  if (!number.value) return fmt::format("No thread writes {}, which should be {}.", element, cell.wanted);
  std::string text =
      fmt::format("{} is {}, and should be {}.", element, number_text(*number.value, number.is_float), cell.wanted);
  if (!cell.writer) return text;
  const LaunchBegin& begin = run.recording.launches()[cell.launch - 1].begin;
  return fmt::format("{} Thread {} of block {} wrote it.", text, position_text(begin.block, cell.writer->thread),
                     position_text(begin.grid, cell.writer->block));
}

std::string judge_array(const ExerciseRun& run, const CopiedBack& copy, std::span<const double> wanted,
                        double tolerance, viz::WrongCells& wrong) {
  if (copy.is_from_host) return fmt::format("The host wrote {}, and a kernel must.", copy.name());
  if (copy.sightings.empty()) return "No kernel was given the output's array.";
  const std::vector<Number> numbers = numbers_of(copy);
  if (numbers.size() != wanted.size()) return fmt::format("The kernel takes {} for another type.", copy.name());
  std::string first;
  std::size_t count = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (is_right(numbers[i], wanted[i], tolerance)) continue;
    wrong.push_back(wrong_cell(copy, numbers[i], wanted[i]));
    if (++count == 1) first = first_fault(run, copy, numbers[i], wrong.back());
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
  for (const CopiedBack& copy : copies_back(run, exercise)) {
    if (copy.sightings.empty() || copy.is_from_host) throw refusal(fmt::format("no kernel wrote {} last", copy.name()));
    if (Geometry::of(copy.sightings.front().array()).cells() > kMostExactCells)
      throw refusal(fmt::format("{} has more than {} elements", copy.name(), grouped(kMostExactCells)));
    answers.emplace_back();
    for (const Number& number : numbers_of(copy)) answers.back().push_back(number.value.value_or(NAN));
    if (std::ranges::all_of(answers.back(), [](double value) { return std::isnan(value); }))
      throw refusal(fmt::format("{} holds no number", copy.name()));
  }
  if (answers.empty()) throw refusal("its harness copies no array back with cudaMemcpy");
  return answers;
}

OutputVerdict judge_output(const ExerciseRun& run, const Exercise& exercise, const Answers& answers) {
  const std::vector<CopiedBack> copies = copies_back(run, exercise);
  if (copies.size() != answers.size()) return {"The program ended before the harness had copied its output back."};
  OutputVerdict verdict;
  for (std::size_t i = 0; i < copies.size(); ++i) {
    std::string fault = judge_array(run, copies[i], answers[i], exercise.tolerance, verdict.wrong);
    if (verdict.fault.empty()) verdict.fault = std::move(fault);
  }
  return verdict;
}

}  // namespace wg::app

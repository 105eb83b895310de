#include "viz/model/lessons/array_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/analysis/arrays/components.h"
#include "core/explain/wording.h"
#include "core/lesson/lesson.h"
#include "viz/model/map/map_subject.h"

namespace wg::viz {
namespace {

/// "[2][5]" is a row and a column. A single subscript counts straight through the array.
std::optional<Spot> subscripted_spot(const Geometry& geometry, std::string_view subscripts) {
  std::vector<std::int64_t> indices;
  while (subscripts.starts_with('[')) {
    const char* last = subscripts.data() + subscripts.size();
    const auto [end, error] = std::from_chars(subscripts.data() + 1, last, indices.emplace_back());
    if (error != std::errc{} || end == last || *end != ']') return std::nullopt;
    subscripts = {end + 1, last};
  }
  if (!subscripts.empty()) return std::nullopt;
  const Spot size = geometry.size;
  Spot spot{indices[0] % size.x, indices[0] / size.x % size.y, indices[0] / size.x / size.y};
  if (indices.size() > 1) {
    if (indices.size() != geometry.rank) return std::nullopt;
    indices.insert(indices.begin(), 3 - indices.size(), 0);
    spot = {indices[2], indices[1], indices[0]};
  }
  return geometry.holds(spot) ? std::optional(spot) : std::nullopt;
}

bool is_kept_whole(const MapArray& array) { return !array.is_from_traces && !array.is_sampled(); }

NamedValues element_values(const MapArray& array, Spot spot, const LaunchBegin& launch) {
  const std::optional<Sample> sample = is_kept_whole(array) ? array.sample_at(spot) : std::nullopt;
  if (!sample) return {};
  const CellFacts facts = facts_of(sample->patch->cells, sample->index, launch);
  NamedValues values{{"reads", count_value(facts.reads)}};
  const Field& field = array.fields.front();
  if (facts.has(cell_state::kSetBefore)) values["before"] = number_value(field_number(field, facts.before));
  if (facts.is_set_after()) values["after"] = number_value(field_number(field, facts.after));
  if (facts.writer) {
    values["block"] = count_value(facts.writer->block);
    values["thread"] = count_value(facts.writer->thread);
  }
  return values;
}

NamedValues whole_array_values(const MapArray& array, const LaunchBegin& launch) {
  const Geometry& geometry = array.geometry;
  NamedValues values{{"elements", count_value(geometry.cells())},
                     {"columns", count_value(geometry.size.x)},
                     {"rows", count_value(geometry.size.y)},
                     {"slices", count_value(geometry.size.z)},
                     {"address", count_value(array.array.base)}};
  if (!is_kept_whole(array)) return values;
  values["written"] = count_value(array.census.written);
  values["most_reads"] = count_value(array.census.most_reads);
  const KeptCells& cells = array.patches.front().cells;
  double sum = 0;
  std::optional<double> largest;
  for (std::uint64_t index = 0; index < cells.window.count(); ++index) {
    const CellFacts facts = facts_of(cells, index, launch);
    if (!facts.is_set_after()) continue;
    const double number = field_number(array.fields.front(), facts.after);
    sum += number;
    largest = std::max(largest.value_or(number), number);
  }
  values["sum"] = number_value(sum);
  if (largest) values["largest"] = number_value(*largest);
  return values;
}

}  // namespace

std::optional<NamedValue> array_value(const Recording& recording, const Launch& launch, std::string_view name) {
  constexpr std::string_view kPrefix = "array.";
  if (!name.starts_with(kPrefix)) return std::nullopt;
  const std::string_view rest = name.substr(kPrefix.size());
  const std::string_view element = rest.substr(0, rest.rfind('.'));
  const MapSubject subject = launch.counts || !launch.traces.empty() || !launch.cells.empty()
                                 ? MapSubject::of(recording, launch)
                                 : MapSubject{};
  // An array's own name may have subscripts and members, so the longest that fits is meant.
  const MapArray* array = nullptr;
  for (const MapArray& one : subject.arrays) {
    const std::string& own = one.array.name;
    if ((element == own || element.starts_with(own + "[")) && (array == nullptr || own > array->array.name))
      array = &one;
  }
  if (array == nullptr)
    throw LessonError(fmt::format("the launch uses no array `{}`", element.substr(0, element.find('['))));

  NamedValues values;
  if (const std::string_view subscripts = element.substr(array->array.name.size()); subscripts.empty()) {
    values = whole_array_values(*array, launch.begin);
  } else if (const std::optional<Spot> spot = subscripted_spot(array->geometry, subscripts)) {
    values = element_values(*array, *spot, launch.begin);
  } else {
    throw LessonError(fmt::format("`{}` has no element {}", array->array.name, subscripts));
  }
  const auto found = values.find(rest.substr(std::min(rest.size(), element.size() + 1)));
  if (found != values.end()) return found->second;
  throw LessonError(fmt::format("the run has no value `{}` here{}", name,
                                is_kept_whole(*array) ? "" : ": it does not hold that array whole"));
}

}  // namespace wg::viz

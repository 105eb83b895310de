#include "core/lesson/lesson_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <cmath>
#include <limits>
#include <set>
#include <span>
#include <sstream>

#include "core/lesson/toml_depth.h"

namespace wg {
namespace {

std::span<const char* const> words_for(Fill /*value*/) { return kFillNames; }
std::span<const char* const> words_for(ArrayShape /*value*/) { return kArrayShapeWords; }
std::span<const char* const> words_for(ArrayColoring /*value*/) { return kArrayColoringWords; }

/// Reads a table's keys by type, and remembers which, so that a mistyped one is not ignored.
class Fields {
 public:
  Fields(const toml::node& node, std::string_view file) : table_(node.as_table()), file_(file) {
    if (table_ == nullptr) fail(node, "a table was expected here");
  }

  [[noreturn]] void fail(const toml::node& at, std::string_view problem) const {
    throw LessonError(fmt::format("{}:{}: {}.", file_, std::max(1U, at.source().begin.line), problem));
  }
  [[noreturn]] void fail(std::string_view problem) const { fail(*table_, problem); }

  const toml::node* find(const char* key) {
    known_.insert(key);
    return table_->get(key);
  }

  template <typename T>
  void read(const char* key, T& value) {
    if (const toml::node* node = find(key)) convert(*node, key, value);
  }
  template <typename T>
  void require(const char* key, T& value) {
    if (!table_->contains(key)) fail(fmt::format("`{}` is missing", key));
    read(key, value);
  }

  void refuse_others() const {
    for (const auto& [key, node] : *table_) {
      if (!known_.contains(key.str())) fail(node, fmt::format("there is no such key as `{}`", key.str()));
    }
  }

 private:
  void convert(const toml::node& node, const char* key, std::string& value) const {
    if (!node.is_string()) fail(node, fmt::format("`{}` takes text in quotes", key));
    value = node.as_string()->get();
  }
  void convert(const toml::node& node, const char* key, bool& value) const {
    if (!node.is_boolean()) fail(node, fmt::format("`{}` takes true or false", key));
    value = node.as_boolean()->get();
  }
  void convert(const toml::node& node, const char* key, double& value) const {
    value = node.value_or(-1.0);
    if (std::isnan(value) || value < 0 || value > 1) fail(node, fmt::format("`{}` takes a number from 0 to 1", key));
  }
  template <std::unsigned_integral T>
  void convert(const toml::node& node, const char* key, T& value) const {
    const std::int64_t number = node.is_integer() ? node.as_integer()->get() : -1;
    if (number < 0 || static_cast<std::uint64_t>(number) > std::numeric_limits<T>::max())
      fail(node, fmt::format("`{}` takes a whole number from 0 to {}", key, std::numeric_limits<T>::max()));
    value = static_cast<T>(number);
  }
  void convert(const toml::node& node, const char* key, std::int64_t& value) const {
    value = node.is_integer() ? node.as_integer()->get() : INT64_MAX;
    if (!std::in_range<std::int32_t>(value)) fail(node, fmt::format("`{}` takes a whole number of 32 bits", key));
  }
  template <typename Enum>
    requires std::is_enum_v<Enum>
  void convert(const toml::node& node, const char* key, Enum& value) const {
    const std::span<const char* const> words = words_for(value);
    const auto found = std::ranges::find(words, node.value_or(std::string()));
    if (found == words.end()) fail(node, fmt::format("`{}` takes one of \"{}\"", key, fmt::join(words, "\", \"")));
    value = static_cast<Enum>(found - words.begin());
  }
  void convert(const toml::node& node, const char* key, std::array<std::uint32_t, 3>& value) const {
    std::vector<std::uint32_t> numbers;
    convert(node, key, numbers);
    if (numbers.size() != value.size()) fail(node, fmt::format("`{}` takes three numbers", key));
    std::ranges::copy(numbers, value.begin());
  }
  template <typename T>
  void convert(const toml::node& node, const char* key, std::map<std::string, T>& values) const {
    if (!node.is_table()) fail(node, fmt::format("`{}` takes a table, as in {{ name = value }}", key));
    for (const auto& [name, item] : *node.as_table()) convert_entry(item, key, values[std::string(name.str())]);
  }
  template <typename T>
  void convert_entry(const toml::node& node, const char* key, T& value) const {
    convert(node, key, value);
  }
  /// A number needs no quotes where it is kept as text.
  void convert_entry(const toml::node& node, const char* key, std::string& value) const {
    if (node.is_integer()) {
      value = std::to_string(node.as_integer()->get());
    } else if (node.is_floating_point()) {
      value = fmt::to_string(node.as_floating_point()->get());
    } else {
      convert(node, key, value);
    }
  }
  void convert(const toml::node& node, const char* key, Dim3& value) const {
    std::vector<std::uint32_t> sizes;
    convert(node, key, sizes);
    if (sizes.empty() || sizes.size() > 3) fail(node, fmt::format("`{}` takes one to three sizes", key));
    sizes.resize(3, 1);
    value = {sizes[0], sizes[1], sizes[2]};
  }
  void convert(const toml::node& node, const char* key, std::pair<std::string, std::string>& value) const {
    std::vector<std::string> parts;
    convert(node, key, parts);
    if (parts.size() != 2) fail(node, fmt::format("each of `{}` is a label and a value", key));
    value = {parts[0], parts[1]};
  }
  template <typename T>
  void convert(const toml::node& node, const char* key, std::optional<T>& value) const {
    convert(node, key, value.emplace());
  }
  template <typename T>
  void convert(const toml::node& node, const char* key, std::vector<T>& values) const {
    if (!node.is_array()) fail(node, fmt::format("`{}` takes a list in [ ]", key));
    for (const toml::node& item : *node.as_array()) convert(item, key, values.emplace_back());
  }

  const toml::table* table_;
  std::string_view file_;
  std::set<std::string_view> known_;
};

/// Each calls `visit(key, field of a, field of b)` for the keys that may be left out, so that reading and writing
/// agree.
template <typename Run, typename Visit>
void visit_run(Run& a, const LessonRun& b, Visit visit) {
  visit("arguments", a.arguments, b.arguments);
  visit("profile", a.profile, b.profile);
  visit("kernels", a.kernels, b.kernels);
  visit("needs_gpu", a.needs_gpu, b.needs_gpu);
  visit("defines", a.defines, b.defines);
  visit("debug", a.debug, b.debug);
  visit("form_kernel", a.form_kernel, b.form_kernel);
  visit("form_values", a.form_values, b.form_values);
  visit("form_fills", a.form_fills, b.form_fills);
}

template <typename Step, typename Visit>
void visit_step(Step& a, const LessonStep& b, Visit visit) {
  visit("run", a.run, b.run);
  visit("question", a.question, b.question);
  visit("check", a.checks, b.checks);
  visit("play", a.plays, b.plays);
  visit("launch", a.place.launch, b.place.launch);
  visit("view", a.place.view, b.place.view);
  visit("shape", a.place.shape, b.place.shape);
  visit("block", a.place.block, b.place.block);
  visit("thread", a.place.thread, b.place.thread);
  visit("event", a.place.event, b.place.event);
  visit("nth", a.place.nth, b.place.nth);
  visit("at", a.place.at, b.place.at);
  visit("finding", a.place.finding, b.place.finding);
  visit("array", a.place.array, b.place.array);
  visit("against", a.place.against, b.place.against);
  visit("requests", a.place.requests, b.place.requests);
  visit("phase", a.place.phase, b.place.phase);
  visit("all_warps", a.place.all_warps, b.place.all_warps);
  visit("finding_nth", a.place.finding_nth, b.place.finding_nth);
  visit("finding_moment", a.place.finding_moment, b.place.finding_moment);
  visit("cell", a.place.cell, b.place.cell);
  visit("against_shape", a.place.against_shape, b.place.against_shape);
  visit("calculator", a.place.calculator, b.place.calculator);
  visit("calculator_gpu", a.place.calculator_gpu, b.place.calculator_gpu);
  visit("settings", a.place.settings, b.place.settings);
  visit("enlarge", a.place.arrays.large, b.place.arrays.large);
  visit("colour", a.place.arrays.coloring, b.place.arrays.coloring);
  visit("layouts", a.place.arrays.shapes, b.place.arrays.shapes);
  visit("widths", a.place.arrays.widths, b.place.arrays.widths);
  visit("zoom", a.place.arrays.is_zoomed, b.place.arrays.is_zoomed);
  visit("scroll_rows", a.place.arrays.rows_scrolled, b.place.arrays.rows_scrolled);
  visit("scroll_columns", a.place.arrays.columns_scrolled, b.place.arrays.columns_scrolled);
}

LessonRun read_run(Fields fields) {
  LessonRun run;
  fields.require("recording", run.recording);
  visit_run(run, {}, [&](const char* key, auto& value, const auto&) { fields.read(key, value); });
  if (!is_profile_name(run.profile)) fields.fail("`profile` is a file, not the name of a profile");
  fields.refuse_others();
  return run;
}

LessonStep read_step(Fields fields, const Lesson& lesson) {
  LessonStep step;
  visit_step(step, {}, [&](const char* key, auto& value, const auto&) { fields.read(key, value); });
  fields.require("text", step.text);
  if (fields.find("chart") != nullptr) {
    Chart& chart = step.chart.emplace();
    fields.read("chart", chart.title);
    fields.read("bars", chart.bars);
    fields.read("curve", chart.curve);
    if (chart.bars.empty() == chart.curve.empty()) fields.fail("a chart takes either `bars` or `curve`");
  }
  fields.refuse_others();
  if (step.run.empty() && lesson.runs.size() > 1) fields.fail("`run` is missing, and the lesson has several");
  if (step.run.empty()) step.run = lesson.runs.begin()->first;
  if (!lesson.runs.contains(step.run)) fields.fail(fmt::format("there is no [runs.{}]", step.run));
  return step;
}

template <typename T>
auto to_toml(const T& value) {
  if constexpr (std::same_as<T, Dim3>) {
    return toml::array{value.x, value.y, value.z};
  } else if constexpr (std::same_as<T, std::pair<std::string, std::string>>) {
    return toml::array{value.first, value.second};
  } else if constexpr (std::same_as<T, std::uint64_t>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return words_for(value)[static_cast<std::size_t>(value)];
  } else if constexpr (requires { typename T::mapped_type; }) {
    toml::table items;
    for (const auto& [name, item] : value) items.insert(name, to_toml(item));
    items.is_inline(true);
    return items;
  } else if constexpr (requires { value.has_value(); }) {
    return to_toml(*value);
  } else if constexpr (std::ranges::range<T> && !std::same_as<T, std::string>) {
    toml::array items;
    for (const auto& item : value) items.push_back(to_toml(item));
    return items;
  } else {
    return value;
  }
}

auto writer_to(toml::table& table) {
  return [&table](const char* key, const auto& value, const auto& usual) {
    if (value != usual) table.insert(key, to_toml(value));
  };
}

}  // namespace

Lesson parse_lesson(std::string_view text, std::string_view name) {
  if (const auto line = line_of_deep_key(text))
    throw LessonError(fmt::format("{}:{}: a key is nested more than {} deep.", name, *line, kMostKeyParts));
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw LessonError(fmt::format("{}:{}: {}.", name, error.source().begin.line, error.description()));
  }
  Fields fields(root, name);
  std::uint32_t version = 0;
  fields.require("version", version);
  if (version > kLessonVersion) {
    throw LessonError(fmt::format("{} is a lesson of version {}, and this Warpglass reads up to {}. Update it.", name,
                                  version, kLessonVersion));
  }
  Lesson lesson;
  fields.require("title", lesson.title);
  fields.read("cover", lesson.cover);
  fields.read("after", lesson.after);
  const toml::node* runs = fields.find("runs");
  const toml::node* steps = fields.find("steps");
  fields.refuse_others();
  if (runs == nullptr || !runs->is_table() || runs->as_table()->empty() || runs->as_table()->size() > kMostLessonRuns)
    fields.fail(fmt::format("a lesson needs from 1 to {} [runs.NAME]", kMostLessonRuns));
  if (steps == nullptr || !steps->is_array() || steps->as_array()->empty()) fields.fail("a lesson needs [[steps]]");
  for (const auto& [key, run] : *runs->as_table()) lesson.runs.emplace(key.str(), read_run({run, name}));
  for (const toml::node& step : *steps->as_array()) lesson.steps.push_back(read_step({step, name}, lesson));
  if (lesson.cover < 1 || lesson.cover > lesson.steps.size()) fields.fail("`cover` is not the number of a step");
  return lesson;
}

std::string lesson_text(const Lesson& lesson) {
  toml::table runs;
  for (const auto& [name, run] : lesson.runs) {
    toml::table table{{"recording", run.recording}};
    visit_run(run, {}, writer_to(table));
    runs.insert(name, std::move(table));
  }
  toml::array steps;
  for (const LessonStep& step : lesson.steps) {
    toml::table table{{"text", step.text}};
    visit_step(step, {}, writer_to(table));
    if (step.chart) {
      table.insert("chart", step.chart->title);
      table.insert("bars", to_toml(step.chart->bars));
      table.insert("curve", step.chart->curve);
    }
    steps.push_back(std::move(table));
  }
  toml::table root{{"version", kLessonVersion},
                   {"title", lesson.title},
                   {"cover", lesson.cover},
                   {"runs", std::move(runs)},
                   {"steps", std::move(steps)}};
  writer_to(root)("after", lesson.after, "");
  std::ostringstream text;
  text << root << '\n';
  return text.str();
}

}  // namespace wg

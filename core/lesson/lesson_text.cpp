#include "core/lesson/lesson_text.h"

#include <sstream>

#include "core/lesson/lesson_keys.h"
#include "core/lesson/toml_depth.h"

namespace wg {
namespace {

/// Both as visit_place(), for the keys that may be left out.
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
  visit("answer", a.answer, b.answer);
  visit("choices", a.choices, b.choices);
  visit("check", a.checks, b.checks);
  visit("play", a.plays, b.plays);
  visit_place(a.place, b.place, visit);
}

LessonRun read_run(TomlFields fields) {
  LessonRun run;
  fields.require("recording", run.recording);
  visit_run(run, {}, [&](const char* key, auto& value, const auto&) { fields.read(key, value); });
  if (!is_profile_name(run.profile)) fields.fail("`profile` is a file, not the name of a profile");
  fields.refuse_others();
  return run;
}

LessonStep read_step(TomlFields fields, const Lesson& lesson) {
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
  if (const std::string fault = fault_of_question(step); !fault.empty()) fields.fail(fault);
  if (step.run.empty() && lesson.runs.size() > 1) fields.fail("`run` is missing, and the lesson has several");
  if (step.run.empty()) step.run = lesson.runs.begin()->first;
  if (!lesson.runs.contains(step.run)) fields.fail(fmt::format("there is no [runs.{}]", step.run));
  return step;
}

}  // namespace

std::string fault_of_question(const LessonStep& step) {
  if (!step.answer.empty() && step.question.empty()) return "an `answer` needs a `question`";
  if (step.choices.size() > kMostChoices) return fmt::format("there is room for {} `choices`", kMostChoices);
  const bool has_answer = std::ranges::count(step.choices, step.answer) == 1 && !step.answer.empty();
  return step.choices.empty() || has_answer ? "" : "the `answer` must be one of the `choices`";
}

toml::table parse_toml(std::string_view text, std::string_view name) {
  if (const auto line = line_of_deep_key(text))
    throw LessonError(fmt::format("{}:{}: a key is nested more than {} deep.", name, *line, kMostKeyParts));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw LessonError(fmt::format("{}:{}: {}.", name, error.source().begin.line, error.description()));
  }
}

Lesson parse_lesson(std::string_view text, std::string_view name) {
  const toml::table root = parse_toml(text, name);
  TomlFields fields(root, name);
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

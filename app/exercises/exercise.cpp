#include "app/exercises/exercise.h"

#include <ranges>
#include <set>
#include <sstream>

#include "core/format/extension.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/lesson/lesson_keys.h"
#include "core/system/encodings.h"
#include "core/system/files.h"
#include "core/text/regex.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kExerciseVersion = 1;
constexpr std::uintmax_t kMostExerciseBytes = 32 << 20;
constexpr std::size_t kMostSizes = 8;
constexpr std::uint32_t kMostSeconds = 600;
constexpr std::size_t kCommentWidth = 64;
constexpr std::string_view kHeadMark = "/* exercise";
constexpr std::string_view kHeadEnd = "\n*/";
constexpr std::string_view kHarnessMark = "// harness";

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\n") + 1);
}

std::vector<std::string> words_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string text_of_exercise(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw ExerciseError(fmt::format("Cannot read {}: {}.", file.string(), error.message()));
  if (size > kMostExerciseBytes) throw ExerciseError(fmt::format("{} is too large to be an exercise.", file.string()));
  return displayable_text(read_file(file));
}

bool has_head(std::string_view text) {
  text = without_blanks(text);
  return without_blanks(text.substr(0, text.find('\n'))) == kHeadMark;
}

std::vector<Answers> read_answers(const toml::node& node, const TomlFields& fields) {
  const auto items = [&](const toml::node& list) -> const toml::array& {
    if (!list.is_array()) fields.fail(list, "`answers` is damaged");
    return *list.as_array();
  };
  std::vector<Answers> all;
  for (const toml::node& size : items(node)) {
    all.emplace_back();
    for (const toml::node& array : items(size)) {
      all.back().emplace_back();
      for (const toml::node& number : items(array)) {
        if (!number.is_number()) fields.fail(number, "`answers` is damaged");
        all.back().back().push_back(number.is_integer() ? static_cast<double>(number.as_integer()->get())
                                                        : number.as_floating_point()->get());
      }
    }
  }
  return all;
}

void read_head(const toml::table& head, const std::string& name, Exercise& exercise) {
  TomlFields fields(head, name);
  std::uint32_t version = 1;
  fields.read("version", version);
  if (version > kExerciseVersion) throw ExerciseError(name + " was made by a newer Warpglass. Update this one.");
  fields.require("title", exercise.title);
  fields.require("task", exercise.task);
  exercise.task = std::string(without_blanks(exercise.task));
  fields.read("hints", exercise.hints);
  fields.read("tolerance", exercise.tolerance);
  fields.read("seconds", exercise.seconds);
  if (exercise.seconds < 1 || exercise.seconds > kMostSeconds)
    fields.fail(fmt::format("`seconds` must be from 1 to {}", kMostSeconds));
  std::vector<std::string> sizes;
  fields.require("sizes", sizes);
  if (sizes.empty() || sizes.size() > kMostSizes) fields.fail(fmt::format("`sizes` takes 1 to {} of them", kMostSizes));
  std::ranges::transform(sizes, std::back_inserter(exercise.sizes), words_in);
  std::vector<std::pair<std::string, std::string>> limits;
  fields.read("limits", limits);
  for (auto& [says, check] : limits) exercise.limits.push_back({std::move(says), std::move(check)});
  if (const toml::node* answers = fields.find("answers")) {
    exercise.answers = read_answers(*answers, fields);
    if (exercise.answers.size() != sizes.size()) fields.fail(*answers, "`answers` does not have one for each size");
  }
  fields.refuse_others();
}

/// Keeps what a compiler would with START defined, and leaves out the lines that say so.
class StartFilter {
 public:
  [[nodiscard]] bool keeps(std::string_view line) {
    constexpr std::size_t kMostMatched = 300;
    line = line.substr(0, kMostMatched);
    const std::optional<Regex::Groups> directive = directive_.match(line);
    const std::string word = directive ? std::string((*directive)[1]) : "";
    bool is_own = false;
    const bool names_start = directive && start_.is_in(line);
    if (word == "elif") {
      is_unclear_ = is_unclear_ || names_start || (!open_.empty() && open_.back().is_own);
    } else if (word.starts_with("if")) {
      is_own = word != "if" && (*directive)[2] == "START";
      is_unclear_ = is_unclear_ || (names_start && !is_own);
      open_.push_back({is_own, is_own && word == "ifndef"});
      has_seen_start_ = has_seen_start_ || is_own;
    } else if ((word == "else" || word == "endif") && !open_.empty()) {
      is_own = open_.back().is_own;
      open_.back().hides = is_own && !open_.back().hides;
      if (word == "endif") open_.pop_back();
    }
    return !is_own && std::ranges::none_of(open_, &Condition::hides);
  }
  [[nodiscard]] bool is_closed() const { return open_.empty(); }
  /// Whether START is tested in a way that this does not follow.
  [[nodiscard]] bool is_unclear() const { return is_unclear_; }
  [[nodiscard]] bool has_seen_start() const { return has_seen_start_; }

 private:
  struct Condition {
    bool is_own;
    bool hides;
  };

  Regex directive_{R"(\s*#\s*(ifdef|ifndef|if|elif|else|endif)(?:n?def)?\b\s*(\w*).*)"};
  Regex start_{R"(\bSTART\b)"};
  std::vector<Condition> open_;
  bool is_unclear_ = false;
  bool has_seen_start_ = false;
};

/// `body` begins with the end of line `line`.
void read_body(std::string_view body, std::uint32_t line, const std::string& name, Exercise& exercise) {
  StartFilter filter;
  for (const auto part : std::views::split(body, '\n')) {
    const std::string_view text(part.begin(), part.end());
    if (without_blanks(text) == kHarnessMark) {
      exercise.harness = body.substr(text.data() - body.data());
      exercise.harness_line = line;
      break;
    }
    if (filter.keeps(text)) exercise.start.append(text) += '\n';
    ++line;
  }
  exercise.start = std::string(without_blanks(exercise.start)) + '\n';
  if (exercise.harness.empty())
    throw ExerciseError(fmt::format("{} lacks the line \"{}\" above its main function.", name, kHarnessMark));
  if (!filter.is_closed()) throw ExerciseError(fmt::format("{} lacks an #endif above its harness.", name));
  if (filter.is_unclear())
    throw ExerciseError(name + " may test START only with #ifdef or #ifndef, and with no #elif.");
  if (exercise.answers.empty() && !filter.has_seen_start())
    throw ExerciseError(name + " would give its solution away. Put that between #ifndef START and #endif.");
}

}  // namespace

std::string Exercise::size_name(std::size_t index) const {
  return sizes[index].empty() ? "its one size" : fmt::format("size {}", fmt::join(sizes[index], " × "));
}

bool is_exercise_file(const fs::path& file) {
  try {
    return lower_extension(file) == ".cu" && has_head(text_of_exercise(file));
  } catch (const std::runtime_error&) {
    return false;
  }
}

Exercise read_exercise(const fs::path& file) {
  const std::string name = file.filename().string();
  const std::string text = text_of_exercise(file);
  const std::size_t head = text.find(kHeadMark);
  const std::size_t end = text.find(kHeadEnd);
  if (!has_head(text) || end == std::string::npos) {
    throw ExerciseError(
        fmt::format("{} is no exercise. One begins with a comment like this:\n{}\ntitle = \"...\"\ntask = "
                    "\"...\"\nsizes = [\"10\", \"1000\"]{}",
                    name, kHeadMark, kHeadEnd));
  }
  Exercise exercise{.file = fs::canonical(file), .name = name_without_number(file)};
  const std::size_t keys = head + kHeadMark.size();
  // With the lines above it, so that messages count as an editor does.
  read_head(parse_toml(text.substr(0, head) + text.substr(keys, end - keys), name), name, exercise);
  const std::size_t body = end + kHeadEnd.size();
  read_body(std::string_view(text).substr(body), 1 + std::ranges::count(text.substr(0, body), '\n'), name, exercise);
  exercise.above_harness = text.substr(0, text.size() - exercise.harness.size());
  return exercise;
}

std::vector<Exercise> exercises_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".cu") files.insert(entry.path());
  }
  std::vector<Exercise> exercises;
  std::ranges::transform(files, std::back_inserter(exercises), read_exercise);
  return exercises;
}

std::string starting_file(const Exercise& exercise) {
  std::string comment;
  std::string words = exercise.title + "\n\n" + exercise.task;
  for (const Exercise::Limit& limit : exercise.limits) words += "\nGoal: " + limit.says + ".";
  for (const auto paragraph : std::views::split(words, '\n')) {
    std::string line = "//";
    for (const std::string& word : words_in({paragraph.begin(), paragraph.end()})) {
      if (line.size() + word.size() >= kCommentWidth) comment += std::exchange(line, "//") + '\n';
      // At a line's end, a backslash would carry the comment on into the code.
      line += " " + word + (word.ends_with('\\') ? "." : "");
    }
    comment += line + '\n';
  }
  return comment + '\n' + exercise.start;
}

std::string handout_file(const Exercise& exercise, const std::vector<Answers>& answers) {
  std::vector<std::string> sizes;
  sizes.reserve(exercise.sizes.size());
  for (const std::vector<std::string>& words : exercise.sizes) sizes.push_back(fmt::to_string(fmt::join(words, " ")));
  std::vector<std::pair<std::string, std::string>> limits;
  limits.reserve(exercise.limits.size());
  for (const Exercise::Limit& limit : exercise.limits) limits.emplace_back(limit.says, limit.check);
  std::ostringstream keys;
  keys << toml::toml_formatter(toml::table{{"version", kExerciseVersion},
                                           {"title", exercise.title},
                                           {"task", exercise.task},
                                           {"hints", to_toml(exercise.hints)},
                                           {"sizes", to_toml(sizes)},
                                           {"limits", to_toml(limits)},
                                           {"tolerance", exercise.tolerance},
                                           {"seconds", exercise.seconds}},
                               toml::format_flags::allow_unicode_strings);
  std::string head = keys.str() + "\nanswers = [\n";
  // A string may hold what would end the comment.
  for (std::size_t at = 0; (at = head.find("*/", at)) != std::string::npos;) head.replace(at, 2, "*\\u002F");
  for (const Answers& arrays : answers) {
    head += "[";
    for (const std::vector<double>& numbers : arrays) head += fmt::format("[{}],", fmt::join(numbers, ","));
    head += "],\n";
  }
  return fmt::format("{}\n{}]{}\n{}\n{}", kHeadMark, head, kHeadEnd, exercise.start, exercise.harness);
}

}  // namespace wg::app

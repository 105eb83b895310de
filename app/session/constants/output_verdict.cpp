#include "app/session/constants/output_verdict.h"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

#include "app/session/output_cap.h"
#include "core/system/encodings.h"
#include "core/text/regex.h"

namespace wg::app {
namespace {

/// What adding some thousands of numbers in another order can do, as a share of the result.
constexpr double kFloatTolerance = 1e-5;
constexpr std::size_t kMaxQuotedBytes = 80;

/// With each timing as "#": a number with a unit of time or rate, or right after a word that announces one.
std::string without_timings(const std::string& line) {
  static const Regex kTiming(
      R"(\d[\d.]*(e[-+]?\d+)? *\(?([mun]?s(ecs?)?|µs|(milli|micro|nano)?seconds|cycles|[kmgt]i?b/s|[kmgt]?flop(s|/s)?)(?![a-z0-9]))"
      R"(|(time|timing|elapsed|took|speed-?up|bandwidth|throughput|flops)(?![a-z])( (taken|is|was|of|for [a-z]+))?( *[(\[][a-zµ/ ]{1,12}[)\]])?[ :=]*\d[\d.]*(e[-+]?\d+)?)",
      Regex::Case::Ignored);
  constexpr std::size_t kMaxSearchedBytes = 200;
  return line.size() > kMaxSearchedBytes ? line : kTiming.replace_all(line, "#");
}

/// The next that is not blank; empty at the end.
std::string next_line(std::istream& text) {
  std::string line;
  while (std::getline(text, line) && line.empty()) continue;
  return line;
}

bool names_setting(std::string_view line) {
  static const Regex kSetting("block|thread|tile|grid|size|dim|width|shared|launch|warp", Regex::Case::Ignored);
  return kSetting.is_in(line.substr(0, kMaxQuotedBytes));
}

/// The numbers that a program may print about its own set-up.
std::vector<std::string> settings_of(const ObservedRun& run) {
  const LaunchBegin& begin = run.launch()->begin;
  std::vector<std::string> numbers = {std::to_string(run.value), std::to_string(begin.dynamic_shared_bytes)};
  for (const Dim3 shape : {begin.grid, begin.block}) {
    for (const std::uint64_t number : {std::uint64_t{shape.x}, std::uint64_t{shape.y}, shape.volume()})
      numbers.push_back(std::to_string(number));
  }
  return numbers;
}

Result compare_lines(std::string_view own, std::string_view tried, const std::vector<std::string>& own_settings,
                     const std::vector<std::string>& tried_settings) {
  const bool has_settings = own != tried && names_setting(own);
  const auto take = [](std::string_view& line) {
    const std::size_t number = std::min(line.find_first_not_of("0123456789."), line.size());
    const std::string_view token = line.substr(0, std::max<std::size_t>(number, 1));
    line.remove_prefix(token.size());
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    return token;
  };
  Result result = Result::Same;
  while (!own.empty() || !tried.empty()) {
    const std::string_view a = take(own);
    const std::string_view b = take(tried);
    bool is_setting = false;
    for (std::size_t i = 0; has_settings && i < own_settings.size(); ++i)
      is_setting = is_setting || (a == own_settings[i] && b == tried_settings[i]);
    if (a == b || is_setting) continue;
    double x = 0;
    double y = 0;
    std::from_chars(a.begin(), a.end(), x);
    std::from_chars(b.begin(), b.end(), y);
    if (a.find('.') == std::string_view::npos || x == 0 || std::abs(x - y) > kFloatTolerance * x)
      return Result::Differs;
    result = Result::Reordered;
  }
  return result;
}

struct Comparison {
  Result result = Result::Same;
  /// Quotes the first line that differs.
  std::string change;
};

/// Of texts from two runs, timings and launch sizes aside.
Comparison compare_texts(const ObservedRun& own, const std::string& own_text, const ObservedRun& other,
                         const std::string& other_text) {
  const std::vector<std::string> own_settings = settings_of(own);
  const std::vector<std::string> other_settings = other.launch() != nullptr ? settings_of(other) : own_settings;
  const auto quote = [](const std::string& line) {
    return line.empty() ? "nothing" : "“" + displayable_text(line.substr(0, kMaxQuotedBytes)) + "”";
  };
  std::istringstream expected(own_text);
  std::istringstream actual(other_text);
  Result result = Result::Same;
  while (expected || actual) {
    const std::string a = next_line(expected);
    const std::string b = next_line(actual);
    if (a == b) continue;
    result = std::max(result, compare_lines(without_timings(a), without_timings(b), own_settings, other_settings));
    if (result == Result::Differs) return {result, fmt::format("{} became {}", quote(a), quote(b))};
  }
  return {.result = result};
}

/// What `other` has in place of one of the files of `own`, whose name may hold the constant or the time.
std::string counterpart(const ObservedRun& own, std::size_t index, const ObservedRun& other) {
  const bool has_as_many = own.files.size() == other.files.size();
  if (has_as_many && other.files[index].name == own.files[index].name) return other.files[index].text;
  const auto named = std::ranges::find(other.files, own.files[index].name, &WrittenFile::name);
  if (named != other.files.end()) return named->text;
  return has_as_many ? other.files[index].text : "";
}

Comparison compare_file(const ObservedRun& own, std::size_t index, const ObservedRun& other) {
  return compare_texts(own, own.files[index].text, other, counterpart(own, index, other));
}

}  // namespace

Verdict judge_by_output(const ObservedRun& own, const ObservedRun& tried, const ControlSource& controls) {
  const auto verdict = [](Result result, const std::string& rest) {
    return Verdict{
        .result = result,
        .message = "The launch's arrays cannot be compared, so this is judged by the output from it on" + rest};
  };
  const Comparison printed = compare_texts(own, own.output, tried, tried.output);
  if (printed.result == Result::Differs) return verdict(Result::Differs, ": " + printed.change + ".");
  if (own.stdout_bytes >= kMaxOutputBytes)
    return verdict(Result::Differs, ", which is too long to be compared to its end.");
  const ObservedRun* idle = controls.idle();
  if (idle == nullptr) {
    return verdict(Result::Differs,
                   ". That cannot vouch for it, since the program could not be run without the launch to see whether "
                   "it tells the result.");
  }

  bool vouches = idle->recording.end()->exit_code != own.recording.end()->exit_code ||
                 compare_texts(own, own.output, *idle, idle->output).result == Result::Differs;
  Result result = printed.result;
  bool is_exact = own.output == tried.output;
  std::string compared_files;
  for (std::size_t i = 0; i < own.files.size(); ++i) {
    if (compare_file(own, i, *idle).result != Result::Differs) continue;
    const Comparison written = compare_file(own, i, tried);
    // A log of times is never the same twice.
    if (written.result == Result::Differs && compare_file(own, i, controls.repeated()).result == Result::Differs)
      continue;
    const std::string name = displayable_text(own.files[i].name);
    if (written.result == Result::Differs)
      return verdict(Result::Differs, fmt::format(": in {}, {}.", name, written.change));
    vouches = true;
    result = std::max(result, written.result);
    is_exact = is_exact && own.files[i].text == counterpart(own, i, tried);
    if (compared_files.size() < kMaxQuotedBytes) compared_files += ", " + name;
  }
  if (!vouches)
    return verdict(Result::Differs,
                   ", which has no result to vouch for it: it is the same if the launch does nothing.");
  const char* but = result == Result::Reordered ? ", but for the last digits of floats"
                    : is_exact                  ? ""
                                                : ", timings and launch sizes aside";
  return verdict(result, fmt::format(". That{} and the exit status are the same{}.", compared_files, but));
}

}  // namespace wg::app

#include "app/session/run_verdict.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <regex>
#include <sstream>

#include "core/explain/wording.h"
#include "cuda_backend/build/source_files.h"
#include "cuda_backend/build/system/files.h"
#include "cuda_backend/probes/differences.h"

namespace wg {
namespace {

/// What adding some thousands of numbers in another order can do, as a share of the result.
constexpr double kFloatTolerance = 1e-5;
constexpr double kDoubleTolerance = 1e-12;
constexpr std::size_t kMaxQuotedBytes = 80;

struct WrittenArray {
  std::uint32_t index = 0;
  const Array* array = nullptr;
  std::filesystem::path file;
  /// As in a Footprint, for all blocks together. Absent if it was not kept.
  std::optional<std::uint64_t> parts;
};

/// By name. Empty if any of them is not known in full.
std::map<std::string, WrittenArray> written_arrays(const ObservedRun& run) {
  const Launch& launch = *run.launch();
  if (!launch.counts || !launch.counts->complete) return {};
  const Kernel& kernel = run.recording.kernel_of(launch);
  std::uint64_t unexplained_sectors = 0;
  for (const SiteCount& count : launch.counts->sites) {
    if (count.space == Space::Global && kernel.sites[count.site].kind != SiteKind::Load)
      unexplained_sectors += count.tally.cost;
  }
  std::map<std::string, WrittenArray> written;
  for (const ArrayTraffic& traffic : launch.counts->traffic) {
    if (traffic.store_sectors == 0) continue;
    unexplained_sectors -= std::min(unexplained_sectors, traffic.store_sectors);
    const Array& array = launch.arrays[traffic.array];
    WrittenArray one{traffic.array, &array, run.dump_folder() / std::to_string(array.base)};
    std::error_code ignored;
    if (std::filesystem::file_size(one.file, ignored) != array.bytes) return {};
    for (std::size_t i = 0; launch.footprints && i < launch.footprints->arrays.size(); ++i) {
      const Footprint& footprint = launch.footprints->arrays[i];
      if (footprint.array != traffic.array) continue;
      for (const std::uint64_t stores : footprint.stores) one.parts = one.parts.value_or(0) | stores;
    }
    if (!written.emplace(array.name, std::move(one)).second) return {};
  }
  // Only so many arrays of a launch are followed.
  return unexplained_sectors == 0 ? written : decltype(written)();
}

void compare_array(const WrittenArray& own, const WrittenArray& tried, Verdict& verdict) {
  const Array& array = *own.array;
  probes::ElementLayout layout;
  const bool is_double = array.type.starts_with("double");
  layout.bytes = 1U << std::countr_zero(array.bytes | array.element_bytes |
                                        (array.type.starts_with("float") || array.element_bytes == 0 ? 4U : 8U));
  layout.is_float = is_double ? layout.bytes == 8 : array.type.starts_with("float") && layout.bytes == 4;
  const std::string expected = read_file(own.file);
  const std::string actual = read_file(tried.file);
  probes::DifferenceSums sums;
  for (std::uint64_t at = 0; at < array.bytes; at += layout.bytes) {
    std::array<probes::Element, 2> elements{{{.written = 1}, {.written = 1}}};
    std::memcpy(&elements[0].bits, &expected[at], layout.bytes);
    std::memcpy(&elements[1].bits, &actual[at], layout.bytes);
    sums.add(layout, at / layout.bytes, elements[0], elements[1]);
  }
  const bool same_parts = !own.parts || !tried.parts || own.parts == tried.parts;
  if (sums.changed == 0 && same_parts) return;
  const double tolerance = is_double ? kDoubleTolerance : kFloatTolerance;
  const bool is_rounding = same_parts && layout.is_float &&
                           (sums.worst_share <= tolerance ||
                            sums.worst_gap <= tolerance * sums.magnitudes / static_cast<double>(sums.written));
  verdict.result = std::max(verdict.result, is_rounding ? Result::Reordered : Result::Differs);
  if (sums.changed == 0) {
    verdict.message += fmt::format(" It writes other parts of {}, which only ends up the same.", array_label(array));
  } else if (is_rounding) {
    verdict.message += fmt::format(" In {}, floats differ by at most {:.2g}, as when they are added in another order.",
                                   array_label(array), sums.worst_gap);
  } else {
    verdict.message += fmt::format(" {} ends up with other values in {} of {}, first at {}.", array_label(array),
                                   grouped(sums.changed), counted(sums.written, "element"), ~sums.first_inverted);
  }
}

std::optional<Verdict> judge_by_memory(const ObservedRun& own, const ObservedRun& tried) {
  const auto expected = written_arrays(own);
  const auto actual = written_arrays(tried);
  const auto is_alike = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.array->bytes == b.second.array->bytes;
  };
  if (expected.empty() || !std::ranges::equal(expected, actual, is_alike)) return std::nullopt;
  Verdict verdict{.message = "Judged by what the launch wrote."};
  std::string names;
  for (const auto& [name, array] : expected) {
    compare_array(array, actual.at(name), verdict);
    names += (names.empty() ? "" : " and ") + array_label(*array.array);
  }
  if (verdict.result == Result::Same) verdict.message += fmt::format(" Every bit of {} is the same.", names);
  return verdict;
}

/// The lines that are not blank, with each timing as "#": a number with a unit of time or rate, and the first number
/// after a word that announces one.
std::vector<std::string> result_lines(const std::string& output) {
  static const std::regex kTiming(
      R"(\d[\d.]*(e[-+]?\d+)? *\(?([mun]?s(ecs?)?|µs|(milli|micro|nano)?seconds|cycles|[kmgt]i?b/s|[kmgt]?flop(s|/s)?)(?![a-z0-9]))"
      R"(|(time|timing|elapsed|took|speed-?up|bandwidth|throughput|flops)(?![a-z])[^\d]{0,24}\d[\d.]*(e[-+]?\d+)?)",
      std::regex::icase);
  constexpr std::size_t kMaxSearchedBytes = 200;
  std::vector<std::string> lines;
  std::istringstream text(output);
  for (std::string line; std::getline(text, line);) {
    if (!line.empty()) lines.push_back(line.size() > kMaxSearchedBytes ? line : std::regex_replace(line, kTiming, "#"));
  }
  return lines;
}

bool names_setting(std::string_view line) {
  static const std::regex kSetting("block|thread|tile|grid|size|dim|width|shared|launch|warp", std::regex::icase);
  return std::regex_search(std::string(line.substr(0, kMaxQuotedBytes)), kSetting);
}

/// Whether the line gives a number or a judgement that is no timing and no launch size. "Done" proves nothing.
bool may_tell_result(const std::string& line) {
  static const std::regex kResult(R"(\d|pass|fail|\bok\b|correct|success|match|error|verif)", std::regex::icase);
  return !names_setting(line) && std::regex_search(line.substr(0, kMaxQuotedBytes), kResult);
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

Verdict judge_by_output(const ObservedRun& own, const ObservedRun& tried) {
  const std::vector<std::string> expected = result_lines(own.output);
  const std::vector<std::string> actual = result_lines(tried.output);
  const std::string basis = "The launch's arrays cannot be compared, so this is judged by the output from it on";
  const std::vector<std::string> own_settings = settings_of(own);
  const std::vector<std::string> tried_settings = settings_of(tried);
  const auto quote = [](const std::vector<std::string>& lines, std::size_t i) {
    return i < lines.size() ? "“" + displayable_text(lines[i].substr(0, kMaxQuotedBytes)) + "”" : "nothing";
  };
  Result result = Result::Same;
  for (std::size_t i = 0; i < std::max(expected.size(), actual.size()); ++i) {
    const bool both = i < std::min(expected.size(), actual.size());
    result =
        std::max(result, both ? compare_lines(expected[i], actual[i], own_settings, tried_settings) : Result::Differs);
    if (result == Result::Differs)
      return {.result = result,
              .message = fmt::format("{}: {} became {}.", basis, quote(expected, i), quote(actual, i))};
  }
  if (std::ranges::none_of(expected, may_tell_result))
    return {.result = Result::Differs, .message = basis + ", which has no result to vouch for it."};
  const char* but = result == Result::Reordered  ? ", but for the last digits of floats"
                    : own.output != tried.output ? ", timings and launch sizes aside"
                                                 : "";
  return {.result = result, .message = fmt::format("{}. That and the exit status are the same{}.", basis, but)};
}

std::string first_error(const Launch& launch) {
  const auto error = std::ranges::find(launch.findings, Severity::Error, &Finding::severity);
  return error == launch.findings.end() ? "" : error->message;
}

/// Empty if it ran as well as the program's own build.
std::string failure_of(const ObservedRun& own, const ObservedRun& tried) {
  const RunEnd& end = *tried.recording.end();
  const std::vector<Diagnostic>& diagnostics = tried.recording.diagnostics();
  if (const auto error = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
      error != diagnostics.end())
    return fmt::format("{} {}:{}: {}", end.message, error->file_name, error->line, error->message);
  if (tried.launch() == nullptr) {
    for (const Launch& earlier : tried.recording.launches()) {
      if (const std::string error = first_error(earlier); !error.empty())
        return fmt::format("The program ended after an error in launch {}: {}", earlier.begin.launch, error);
    }
    return fmt::format("The program ended before launch {}. {}", tried.number,
                       end.message.empty() ? fmt::format("Its exit status was {}.", end.exit_code) : end.message);
  }
  const auto identifier = [](const ObservedRun& run) {
    const std::string& name = run.recording.kernel_of(*run.launch()).name;
    return name.substr(0, name.find('<'));
  };
  if (identifier(own) != identifier(tried))
    return fmt::format("Launch {} is now of another kernel, {}.", tried.number, identifier(tried));
  if (std::string error = first_error(*tried.launch()); !error.empty()) return error;
  if (end.outcome != Outcome::Exited && end.outcome != own.recording.end()->outcome) return end.message;
  if (end.exit_code != 0 && end.exit_code != own.recording.end()->exit_code)
    return fmt::format("The program exited with status {}.", end.exit_code);
  return {};
}

}  // namespace

Verdict judge_run(const ObservedRun& own, const ObservedRun& tried) {
  if (std::string failure = failure_of(own, tried); !failure.empty())
    return {.result = Result::Failed, .message = std::move(failure)};
  if (!first_error(*own.launch()).empty() || own.recording.end()->exit_code != tried.recording.end()->exit_code)
    return {.result = Result::Differs, .message = "It runs without the error that the program had."};
  const std::optional<Verdict> by_memory = judge_by_memory(own, tried);
  return by_memory ? *by_memory : judge_by_output(own, tried);
}

}  // namespace wg

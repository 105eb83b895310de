#include "cuda_backend/build/toolkit/diagnostics.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <sstream>
#include <string>
#include <utility>
#include "core/text/regex.h"

namespace wg::build {
namespace {

/// Matching recurses once a character, and template errors can run to many pages.
constexpr std::size_t kMaxLineLength = 1500;

struct Patterns {
  Regex front_end{R"((\S.*?)\((\d{1,9})\): (?:catastrophic |internal )?(error|warning)(?: #\d+(?:-D)?)?: (.*))"};
  Regex host{R"((\S.*?):(\d{1,9})(?::\d+)?: (?:fatal )?(error|warning): (.*))"};
  Regex linker_at_line{
      R"((?:\S*ld(?:\.\w+)?: )?(?:\S+\.o: in function .*': *)?(\S.*?):(\d{1,9})(?::\(.*?\))?: ((?:undefined reference|multiple definition).*))"};
  Regex linker_symbol{R"(.*?((?:undefined reference|multiple definition).*))"};
  Regex linker{R"(\S*\bld(?:\.\w+)?: (warning: )?(.*[^:]))"};
  Regex tool{R"((?:nvcc|ptxas|nvlink|fatbinary)\b.*?\b(error|fatal|warning) *: (.*))"};
  Regex unplaced{R"(\S+: (?:fatal )?(error|warning): (.*))"};
  Regex summary{".*(?:ld returned|aborted due to errors|incompatible redefinition for option 'compiler-bindir').*"};
  Regex instantiation{R"(.* at line (\d{1,9}) of (.*))"};
  Regex requirement{R"((\S.*?):(\d{1,9})(?::\d+)?: +required from .*)"};
  Regex inclusion{R"((?:In file included|\s+) from (.*?):(\d{1,9})(?::\d+)?[,:])"};
};

ToolMessage message(const std::string& severity, std::string text, std::string file = "",
                    const std::string& line = "0") {
  return {{.severity = severity.starts_with("warning") ? Severity::Warning : Severity::Error,
           .file_name = std::move(file),
           .line = static_cast<std::uint32_t>(std::stoul(line)),
           .message = std::move(text)}};
}

/// The device linker quotes symbols as they are mangled.
std::string demangled(std::string text) {
  const std::size_t start = text.find("'_Z");
  const std::size_t end = start == std::string::npos ? start : text.find('\'', start + 1);
  if (end == std::string::npos) return text;
  const std::size_t length = end - start - 1;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(text.substr(start + 1, length).c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? text.replace(start + 1, length, name.get()) : text;
}

std::string explain_link_error(const std::string& text) {
  return text == "undefined reference to `main'" ? "the program has no main function" : text;
}

}  // namespace

std::vector<ToolMessage> parse_tool_messages(std::string_view output) {
  const Patterns patterns;
  std::vector<ToolMessage> messages;
  // The host compiler prints both of these ahead of the message.
  decltype(ToolMessage::origins) required_from;
  decltype(ToolMessage::origins) included_from;
  std::istringstream lines{std::string(output)};
  for (std::string line; std::getline(lines, line);) {
    if (line.size() > kMaxLineLength) line.replace(kMaxLineLength / 2, line.size() - kMaxLineLength, " ... ");
    Regex::Groups m;
    const auto is = [&](const Regex& pattern) {
      m = pattern.match(line).value_or(Regex::Groups());
      return !m.empty();
    };
    if (is(patterns.inclusion)) {
      included_from.emplace_back(m[1], std::stoul(m[2]));
    } else if (is(patterns.requirement)) {
      required_from.emplace_back(m[1], std::stoul(m[2]));
    } else if (line.starts_with(' ')) {
      if (!messages.empty() && is(patterns.instantiation)) messages.back().origins.emplace_back(m[2], std::stoul(m[1]));
    } else if (is(patterns.summary)) {
      continue;
    } else if (is(patterns.front_end) || is(patterns.host)) {
      messages.push_back(message(m[3], m[4], m[1], m[2]));
      required_from.insert(required_from.end(), included_from.begin(), included_from.end());
      included_from.clear();
      messages.back().origins = std::exchange(required_from, {});
    } else if (is(patterns.linker_at_line)) {
      messages.push_back(message("error", explain_link_error(m[3]), m[1], m[2]));
    } else if (is(patterns.linker_symbol)) {
      messages.push_back(message("error", explain_link_error(m[1])));
    } else if (is(patterns.linker) || is(patterns.tool) || is(patterns.unplaced)) {
      messages.push_back(message(m[1], demangled(m[2])));
    }
  }
  return messages;
}

}  // namespace wg::build

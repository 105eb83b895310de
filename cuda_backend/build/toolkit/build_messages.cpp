#include "cuda_backend/build/toolkit/build_messages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <sstream>

#include "core/system/encodings.h"
#include "cuda_backend/build/inputs/gpu_libraries.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxDiagnostics = 200;

/// Such as "8.6", from the oldest.
std::vector<std::string> capabilities_of(const Toolkit& toolkit) {
  std::istringstream names(run_to_end({.executable = toolkit.nvcc, .arguments = {"--list-gpu-code"}}).out);
  std::set<int> numbers;
  for (int number = 0; names.ignore(std::numeric_limits<std::streamsize>::max(), '_') >> number;)
    numbers.insert(number);
  std::vector<std::string> capabilities;
  capabilities.reserve(numbers.size());
  for (const int number : numbers) capabilities.push_back(fmt::format("{}.{}", number / 10, number % 10));
  return capabilities;
}

}  // namespace

void BuildMessages::explain_missing_feature(Diagnostic& diagnostic) {
  const std::optional<GpuFeature> feature = missing_gpu_feature(diagnostic.message, toolkit_);
  if (!feature) return;
  gpu_needs_.insert(feature->need());
  diagnostic.message = feature->explanation();
  // A call through one of the toolkit's inline wrappers has no line of the user's, but has the same name there.
  place_at_call(diagnostic, feature->name, build_folder_.files());
}

Diagnostic BuildMessages::place(const ToolMessage& message) {
  Diagnostic diagnostic = message.diagnostic;
  std::int32_t file = diagnostic.file_name.empty() ? -1 : build_folder_.note_file(diagnostic.file_name);
  if (file < 0 && !diagnostic.file_name.empty()) {
    diagnostic.message +=
        fmt::format(" (in {}:{})", fs::path(diagnostic.file_name).filename().string(), diagnostic.line);
  }
  for (auto origin = message.origins.begin(); file < 0 && origin != message.origins.end(); ++origin) {
    file = build_folder_.note_file(origin->first);
    diagnostic.line = origin->second;
  }
  diagnostic.file_name = file < 0 ? "" : build_folder_.files()[static_cast<std::size_t>(file)].name;
  if (file < 0) diagnostic.line = 0;
  diagnostic.message = displayable_text(build_folder_.in_users_terms(diagnostic.message));
  return diagnostic;
}

void BuildMessages::collect(const ToolResult& result) {
  const std::string output = result.err + result.out;
  std::vector<ToolMessage> messages = parse_tool_messages(output);
  const auto is_error = [](const ToolMessage& message) { return message.diagnostic.severity == Severity::Error; };
  if (!result.succeeded() && std::ranges::none_of(messages, is_error)) {
    constexpr std::size_t kMaxLength = 1000;
    messages.push_back(
        {{.severity = Severity::Error,
          .message = fmt::format("nvcc failed with status {}: {}", result.status.code,
                                 output.substr(0, std::min(kMaxLength, output.find_last_not_of('\n') + 1)))}});
  }
  for (const ToolMessage& message : messages) {
    if (diagnostics_.size() >= (is_error(message) ? kMaxDiagnostics : kMaxDiagnostics / 2)) continue;
    // A file is read for the host and again for the device, and a header once for each unit.
    Diagnostic diagnostic = place(message);
    if (target_ == Target::Cpu) explain_missing_feature(diagnostic);
    if (std::ranges::find(diagnostics_, diagnostic) == diagnostics_.end())
      diagnostics_.push_back(std::move(diagnostic));
  }
}

BuildError BuildMessages::failure(const char* step) const {
  const auto is_of_architecture = [](const Diagnostic& diagnostic) {
    return diagnostic.file_name.empty() && diagnostic.message.starts_with("Unsupported gpu architecture");
  };
  if (std::ranges::any_of(diagnostics_, is_of_architecture)) {
    return BuildError(fmt::format("{} The program is not at fault. The toolkit has {}.",
                                  target_ == Target::Cpu ? "The GPU profile has a \"compute_capability\" that the CUDA "
                                                           "toolkit cannot build for."
                                                         : "The CUDA toolkit cannot build for this GPU.",
                                  fmt::join(capabilities_of(toolkit_), ", ")));
  }
  if (gpu_needs_.empty()) return BuildError(fmt::format("The program did not {}.", step));
  return BuildError(
      fmt::format("The program needs {}, which the CPU engine lacks. The GPU engine builds with "
                  "NVIDIA's own libraries.",
                  fmt::join(gpu_needs_, ", ")));
}

}  // namespace wg::build

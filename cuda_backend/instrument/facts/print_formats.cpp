#include "cuda_backend/instrument/facts/print_formats.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <sstream>

#include "cuda_backend/ptx/kernel_code.h"
#include "cuda_backend/ptx/parser.h"

namespace wg::instrument {
namespace {

/// As the CUDA Programming Guide lists them.
constexpr std::string_view kTypes = "cdiouxXpeEfgGaAs";
constexpr std::array<std::string_view, 4> kSizes{"", "h", "l", "ll"};
constexpr int kMaxArguments = 32;

/// PTX writes a string as a list of bytes.
std::string text_in(const ptx::Variable& variable) {
  std::istringstream bytes{std::string(variable.initializer)};
  std::string text;
  char separator = 0;
  for (int byte = 0; variable.type.bytes == 1 && bytes >> separator >> byte && byte != 0;)
    text += static_cast<char>(byte);
  return text;
}

/// Calls `visit` with each call of printf, and each string that can be its format.
template <class Visit>
void for_each_format(const ptx::Instance& instance, const ptx::Module& unit, Visit visit) {
  std::map<std::string_view, std::set<const ptx::Variable*>> strings;
  for (const auto& [instruction, step] : instance.steps) {
    if (const auto* call = instruction->effect<ptx::Call>()) {
      const ptx::Operand* arguments = instruction->operand(call->arguments);
      if (!call->prints() || arguments == nullptr || arguments->parts.empty()) continue;
      for (const ptx::Variable* format : strings[arguments->parts.front().name]) visit(step, text_in(*format));
      continue;
    }
    const bool passes = instruction->access(ptx::LaneAccess::Kind::Write) != nullptr &&
                        instruction->space() == ptx::StateSpace::Parameter;
    const bool copies = instruction->is_one_of({Mnemonic::Mov, Mnemonic::Cvta, Mnemonic::Selp});
    if (instruction->operands.empty() || (!passes && !copies)) continue;
    std::set<const ptx::Variable*>& held = strings[instruction->operands.front().name];
    // Each call declares its parameters anew, under the same names.
    if (passes) held.clear();
    for (const ptx::Operand& source : std::span(instruction->operands).subspan(1)) {
      if (source.name.empty()) continue;
      if (const ptx::Variable* variable = source.name.starts_with('%') ? nullptr : unit.variable(source.name))
        held.insert(variable);
      held.merge(std::set(strings[source.name]));
    }
  }
}

}  // namespace

std::string format_problem(std::string_view format) {
  int arguments = 0;
  for (std::size_t start = format.find('%'); start != std::string_view::npos; start = format.find('%', start)) {
    const std::size_t size_start = format.find_first_not_of("-+ #0123456789.*", start + 1);
    const std::size_t last = format.find_first_not_of("hljztLq", size_start);
    if (last == std::string_view::npos) break;
    const std::string_view conversion = format.substr(start, last + 1 - start);
    const std::string_view size = format.substr(size_start, last - size_start);
    const char type = format[last];
    start = last + 1;
    if (conversion == "%%") continue;
    arguments += 1 + static_cast<int>(std::ranges::count(conversion, '*'));
    const bool is_known_type = kTypes.find(type) != std::string_view::npos;
    if (is_known_type && std::ranges::count(kSizes, size) > 0) continue;
    // The compiler has warned of what is no conversion at all.
    if (std::isalpha(static_cast<unsigned char>(type)) == 0) continue;
    const std::string cure = type == 'F'                   ? "; use %f"
                             : !is_known_type              ? ""
                             : size == "hh" || size == "L" ? fmt::format("; use %{}", type)
                                                           : fmt::format("; use %ll{} with a cast to {}long long", type,
                                                                         type == 'd' || type == 'i' ? "" : "unsigned ");
    return fmt::format("printf on a GPU does not support {}, so this value and those after it can come out wrong{}",
                       conversion, cure);
  }
  if (arguments <= kMaxArguments) return {};
  return fmt::format("printf on a GPU prints at most {} values, and this format has {}; split the call", kMaxArguments,
                     arguments);
}

std::vector<Diagnostic> format_warnings(const ModuleInput& input) {
  const auto prints = [](const CompiledUnit& unit) { return unit.ptx.find(ptx::kPrintFunction) != std::string::npos; };
  if (std::ranges::none_of(input.units, prints)) return {};
  std::vector<ptx::Module> units;
  units.reserve(input.units.size());
  for (const CompiledUnit& unit : input.units) units.push_back(ptx::parse(unit.ptx));
  std::set<std::tuple<std::int32_t, std::uint32_t, std::string>> problems;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    for (const ptx::Function& function : units[unit].functions) {
      if (!function.is_kernel) continue;
      for (const ptx::Instance& instance : ptx::collect_kernel(units, unit, function, input.file_index).instances) {
        for_each_format(instance, units[instance.unit], [&](const ptx::Step& step, const std::string& format) {
          if (std::string problem = format_problem(format); !problem.empty() && step.position.file >= 0)
            problems.emplace(step.position.file, step.position.line, std::move(problem));
        });
      }
    }
  }
  std::vector<Diagnostic> warnings;
  warnings.reserve(problems.size());
  for (const auto& [file, line, message] : problems) {
    warnings.push_back(
        {.severity = Severity::Warning, .file_name = input.files[file].name, .line = line, .message = message});
  }
  return warnings;
}

}  // namespace wg::instrument

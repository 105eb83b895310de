#include "cuda_backend/instrument/facts/listings.h"

#include <cctype>
#include <set>

#include "core/explain/kernel_name.h"
#include "cuda_backend/instrument/clones/ptx_text.h"
#include "cuda_backend/instrument/facts/fusion.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::instrument {
namespace {

constexpr std::size_t kMaxLineBytes = 160;
const LineOrigin kNoOrigin(-1, 0, -1, -1);

void add_line(Listing& listing, std::string_view text, const LineOrigin& origin) {
  if (listing.origins.size() >= kMaxListingLines) {
    ++listing.lines_left_out;
    return;
  }
  listing.text.append(text.substr(0, kMaxLineBytes)).append(text.size() > kMaxLineBytes ? "…\n" : "\n");
  listing.origins.push_back(origin);
}

/// What a student would call a mangled symbol. Parameters get their names back.
std::string readable(std::string_view symbol, const ptx::Function& function, std::span<const Parameter> parameters) {
  const auto parameter = std::ranges::find(function.parameters, symbol, &ptx::Variable::name);
  if (parameter != function.parameters.end()) {
    const auto index = static_cast<std::size_t>(parameter - function.parameters.begin());
    const bool is_named = index < parameters.size() && parameters[index].name.find(' ') == std::string::npos;
    return is_named ? parameters[index].name : "param_" + std::to_string(index);
  }
  if (!symbol.starts_with("_Z")) return std::string(symbol);
  const Signature signature = signature_of(symbol);
  return signature.parameter_types && !symbol.starts_with("_ZZ") ? signature.identifier : variable_name_of(symbol);
}

/// On one line, without comments.
std::string ptx_text(const ptx::Instruction& instruction, const ptx::Function& function,
                     std::span<const Parameter> parameters) {
  const auto is_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$'; };
  std::string text = guard_text(instruction);
  for (std::string_view rest = instruction.text; !rest.empty() && rest.front() != ';';) {
    std::size_t length = std::ranges::find_if_not(rest, is_name) - rest.begin();
    if (length > 0) {
      text += readable(rest.substr(0, length), function, parameters);
    } else if (rest.starts_with("//")) {
      length = std::min(rest.find('\n'), rest.size());
    } else if (std::isspace(static_cast<unsigned char>(rest.front())) == 0) {
      text += rest.front();
    } else if (!text.ends_with(' ')) {
      text += ' ';
    }
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

/// The origins that the function's machine instructions get, by the PTX line that they name.
using Origins = std::map<std::uint32_t, LineOrigin>;

Origins list_ptx(Kernel& kernel, const ptx::Instance& instance) {
  Origins origins;
  const auto parameters =
      std::span(kernel.parameters).first(instance.function->is_kernel ? kernel.parameters.size() : 0);
  for (const ptx::Statement& statement : instance.function->body) {
    if (const auto* label = std::get_if<ptx::Label>(&statement)) {
      // -G puts a label at every statement, for the debugger.
      const bool is_marker = label->name.starts_with("$L__tmp") || label->name.starts_with("$L__func");
      if (!is_marker) add_line(*kernel.ptx, std::string(label->name) + ":", kNoOrigin);
    }
    const auto* instruction = std::get_if<ptx::Instruction>(&statement);
    if (instruction == nullptr) continue;
    const ptx::Step& step = instance.steps.at(instruction);
    const std::size_t index = kernel.ptx->origins.size();
    const ptx::SourcePosition at = step.position;
    origins.try_emplace(instruction->line, at.file, at.line, index < kMaxListingLines ? static_cast<int>(index) : -1,
                        -1);
    add_line(*kernel.ptx, ptx_text(*instruction, *instance.function, parameters),
             {at.file, at.line, -1, step.site ? static_cast<std::int32_t>(*step.site) : -1});
  }
  return origins;
}

void list_sass(Listing& listing, std::span<const MachineInstruction> code, const Origins& origins) {
  // A section is padded with a jump to itself, and NOPs.
  const auto is_padding = [](const MachineInstruction& last) {
    return last.opcode == "NOP" || (!last.label.empty() && last.text + ":" == "BRA " + last.label);
  };
  while (!code.empty() && is_padding(code.back())) code = code.first(code.size() - 1);
  for (const MachineInstruction& instruction : code) {
    if (!instruction.label.empty()) add_line(listing, instruction.label, kNoOrigin);
    const auto origin = origins.find(instruction.ptx_line);
    add_line(listing, instruction.text, origin == origins.end() ? kNoOrigin : origin->second);
  }
}

}  // namespace

void add_listings(Kernel& kernel, const ptx::KernelCode& code, std::span<const MachineCode> machine) {
  kernel.ptx = std::make_unique<Listing>();
  kernel.sass = std::make_unique<Listing>();
  std::set<const ptx::Function*> seen;
  for (const ptx::Instance& instance : code.instances) {
    if (!seen.insert(instance.function).second) continue;
    const std::span<const MachineInstruction> instructions = machine_code_of(code, instance, machine);
    if (!instance.function->is_kernel) {
      const std::string title = short_kernel_name(signature_of(instance.function->name).name) + ":";
      add_line(*kernel.ptx, title, kNoOrigin);
      if (!instructions.empty()) add_line(*kernel.sass, title, kNoOrigin);
    }
    list_sass(*kernel.sass, instructions, list_ptx(kernel, instance));
  }
}

}  // namespace wg::instrument

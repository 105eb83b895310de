#include "cuda_backend/instrument/facts/machine_code.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

#include "core/analysis/opcodes/opcode.h"

namespace wg::instrument {
namespace {

std::uint32_t leading_number(std::string_view text) {
  std::uint32_t value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

/// Calls `visit` with the blank-separated words of each line that has any.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(" \t\n"), text.size());
    if (end > 0) words.push_back(text.substr(0, end));
    if ((end + 1 >= text.size() || text[end] == '\n') && !words.empty()) {
      visit(words);
      words.clear();
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

/// Without the semicolon, and the marks that nvdisasm puts around a label.
std::string instruction_text(std::span<const std::string_view> words) {
  std::string text;
  for (std::string_view word : words) {
    word = word.substr(0, word.find(';'));
    if (word.starts_with("`(") && word.ends_with(')')) word = word.substr(2, word.size() - 3);
    if (!word.empty()) text.append(text.empty() ? "" : " ").append(word);
  }
  return text;
}

}  // namespace

std::optional<SiteKind> MachineInstruction::access_kind() const {
  const std::string name = opcode.substr(0, opcode.find('.'));
  if (name == "LD" || name == "LDG" || name == "LDS" || name == "LDL") return SiteKind::Load;
  if (name == "ST" || name == "STG" || name == "STS" || name == "STL") return SiteKind::Store;
  if (name.starts_with("ATOM") || name == "RED" || name == "REDG") return SiteKind::Atomic;
  return std::nullopt;
}

Space MachineInstruction::space() const {
  const char last = opcode[std::min(opcode.find('.'), opcode.size()) - 1];
  return last == 'G' ? Space::Global : last == 'S' ? Space::Shared : last == 'L' ? Space::Local : Space::Generic;
}

std::uint32_t MachineInstruction::bytes() const {
  for (const std::string_view part : dotted_parts(opcode)) {
    if (part == "U8" || part == "S8") return 1;
    if (part == "U16" || part == "S16") return 2;
    if (part == "64" || part == "128" || part == "256") return leading_number(part) / 8;
  }
  return 4;
}

MachineCode parse_disassembly(std::string_view text) {
  constexpr std::string_view kCodeSection = ".text.";
  MachineCode code;
  std::vector<MachineInstruction>* section = nullptr;
  std::uint32_t ptx_line = 0;
  std::string label;
  for_each_line(text, [&](const std::vector<std::string_view>& words) {
    if (words[0].starts_with(".L") && words[0].ends_with(':')) label = words[0];
    if (words[0].starts_with('$') && words[0].ends_with(':')) {
      section = &code[std::string(words[0].substr(0, words[0].size() - 1))];
      ptx_line = 0;
    }
    if (words.size() < 2) return;
    if (words[0] == ".section") {
      const std::string_view name = words[1].substr(0, words[1].find(','));
      section = name.starts_with(kCodeSection) ? &code[std::string(name.substr(kCodeSection.size()))] : nullptr;
      ptx_line = 0;
      label.clear();
    } else if (words[0] == "//##") {
      const auto keyword = std::ranges::find(words, "line");
      ptx_line = words.end() - keyword >= 2 ? leading_number(keyword[1]) : 0;
    } else if (words[0].starts_with("/*") && section != nullptr) {
      const std::string_view opcode = words[1].starts_with('@') && words.size() > 2 ? words[2] : words[1];
      section->push_back({std::string(opcode.substr(0, opcode.find(';'))), ptx_line,
                          std::ranges::any_of(words,
                                              [](std::string_view word) {
                                                return word.starts_with("c[0x0][R") && !word.starts_with("c[0x0][RZ");
                                              }),
                          instruction_text(std::span(words).subspan(1)), std::exchange(label, {})});
    }
  });
  return code;
}

ResourceUsages parse_resource_usage(std::string_view text) {
  ResourceUsages usages;
  std::string function;
  for_each_line(text, [&](const std::vector<std::string_view>& words) {
    if (words[0] == "Function" && words.size() > 1) function = words[1].substr(0, words[1].rfind(':'));
    if (!words[0].starts_with("REG:")) return;
    const auto field = [&](std::string_view name) {
      const auto found = std::ranges::find_if(words, [&](std::string_view word) { return word.starts_with(name); });
      return found == words.end() ? 0 : leading_number(found->substr(name.size()));
    };
    usages[function] = {field("REG:"), field("SHARED:"), field("STACK:")};
  });
  return usages;
}

}  // namespace wg::instrument

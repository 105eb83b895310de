#include "cuda_backend/instrument/clones/ptx_text.h"

#include <fmt/format.h>

#include "cuda_backend/ptx/lexer.h"

namespace wg::instrument {

std::string renamed(std::string_view text, const Renames& renames) {
  std::string result;
  const char* copied = text.data();
  for (const ptx::Token& token : ptx::tokenize(text)) {
    const auto found = renames.find(token.text);
    if (found == renames.end()) continue;
    result.append(copied, token.text.begin()).append(found->second);
    copied = token.text.end();
  }
  return result.append(copied, text.end());
}

std::string guard_text(const ptx::Instruction& instruction) {
  if (!instruction.guard) return {};
  return fmt::format("@{}{} ", instruction.guard->negated ? "!" : "", instruction.guard->predicate);
}

std::string guarded_text(const ptx::Instruction& instruction) {
  return fmt::format("{}{}\n", guard_text(instruction), instruction.text);
}

std::string guard_value(const ptx::Instruction& instruction) {
  if (!instruction.guard) return "mov.b32 %wg_guard, 1;\n";
  return fmt::format("selp.b32 %wg_guard, {}, {};\n", instruction.guard->negated ? "0, 1" : "1, 0",
                     instruction.guard->predicate);
}

std::string call_text(std::string_view probe, std::initializer_list<Argument> arguments, const Argument& result,
                      std::string_view guard) {
  std::string text = "{\n";
  std::string list;
  int number = 0;
  for (const Argument& argument : arguments) {
    text +=
        fmt::format(".param .b{0} wg_in{1}; st.param.b{0} [wg_in{1}], {2};\n", argument.bits, number, argument.value);
    list += fmt::format("{}wg_in{}", number == 0 ? "" : ", ", number);
    ++number;
  }
  if (result.value.empty()) return text + fmt::format("{}call warpglass_{}, ({});\n}}\n", guard, probe, list);
  return text +
         fmt::format(".param .b{0} wg_out; {1}call (wg_out), warpglass_{2}, ({3});\nld.param.b{0} {4}, [wg_out];\n}}\n",
                     result.bits, guard, probe, list, result.value);
}

}  // namespace wg::instrument

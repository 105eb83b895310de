#include "tests/arithmetic/measure/kernels.h"

#include <fmt/format.h>

#include "tests/arithmetic/forms/cases.h"

namespace wg::test {
namespace {

using namespace engine;

constexpr std::string_view kStart = R"(
.entry form_{0}(.param .u64 inputs, .param .u64 results, .param .u32 cases) {{
  .reg .b32 %thread, %case, %word;
  .reg .b64 %in, %out, %cell;
  .reg .pred %is_idle;
  mov.u32 %thread, %tid.x;
  mov.u32 %case, %ctaid.x;
  mad.lo.u32 %case, %case, {1}, %thread;
  ld.param.u32 %word, [cases];
  setp.ge.u32 %is_idle, %case, %word;
  @%is_idle ret;
  ld.param.u64 %in, [inputs];
  ld.param.u64 %out, [results];
  mad.wide.u32 %in, %case, {2}, %in;
  mad.wide.u32 %out, %case, {2}, %out;
)";

std::string declare(const Value& value) {
  if (value.name.empty()) return "";
  if (value.type == cpu::DataType::Pred) return fmt::format("  .reg .pred {};\n", value.name);
  return fmt::format("  .reg .b{} {};\n", bits_in(value.type), value.name);
}

std::string load(const Value& value, std::size_t offset) {
  if (value.type != cpu::DataType::Pred)
    return fmt::format("  ld.global.b{} {}, [%in+{}];\n", bits_in(value.type), value.name, offset);
  return fmt::format("  ld.global.b32 %word, [%in+{}];\n", offset) +
         (value.name.empty() ? "  add.cc.u32 %word, %word, 0xffffffff;\n"
                             : fmt::format("  setp.ne.u32 {}, %word, 0;\n", value.name));
}

std::string store(const Value& value, std::size_t offset) {
  if (value.type != cpu::DataType::Pred)
    return fmt::format("  st.global.b{} [%out+{}], {};\n", bits_in(value.type), offset, value.name);
  return (value.name.empty() ? "  addc.u32 %word, 0, 0;\n" : fmt::format("  selp.u32 %word, 1, 0, {};\n", value.name)) +
         fmt::format("  st.global.b32 [%out+{}], %word;\n", offset);
}

/// Each thread has a cell of its own. It stores what `atom` returns, or ptxas would make a `red` of it.
std::string atomic(const Form& form) {
  const bool in_shared = form.memory == Memory::Shared;
  std::string text = in_shared ? fmt::format(
                                     "  .shared .b64 cells[{}];\n"
                                     "  mov.u64 %cell, cells;\n"
                                     "  mad.wide.u32 %cell, %thread, 8, %cell;\n",
                                     kBlockThreads)
                               : "  add.u64 %cell, %out, 8;\n";
  const unsigned bits = bits_in(form.inputs.front().type);
  text += fmt::format(
      "  .reg .b{0} %old;\n"
      "  st.volatile.{1}.b{0} [%cell], %a0;\n"
      "  {2};\n"
      "  ld.volatile.{1}.b{0} %d0, [%cell];\n",
      bits, in_shared ? "shared" : "global", form.text);
  if (form.text.starts_with("atom.")) text += fmt::format("  st.global.b{} [%out+16], %old;\n", bits);
  return text;
}

}  // namespace

std::string module_text(std::span<const Form> forms) {
  std::string text = fmt::format(".version 9.0\n.target sm_{}0\n.address_size 64\n", kComputeMajor);
  for (std::size_t index = 0; const Form& form : forms) {
    text += fmt::format(kStart, index++, kBlockThreads, sizeof(Values));
    for (const Value& result : form.results) text += declare(result);
    for (std::size_t i = 0; i < form.inputs.size(); ++i) text += declare(form.inputs[i]) + load(form.inputs[i], 8 * i);
    text += form.memory == Memory::None ? fmt::format("  {};\n", form.text) : atomic(form);
    for (std::size_t i = 0; i < form.results.size(); ++i) text += store(form.results[i], 8 * i);
    text += "}\n";
  }
  return text;
}

}  // namespace wg::test

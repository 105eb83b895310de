#include "tests/arithmetic/forms/forms.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/ptx/parser.h"

namespace wg::test {
namespace {

using namespace engine;

using cpu::DataType;
using Modifiers = std::vector<std::string_view>;

std::vector<Modifiers> expand(const cpu::Pattern& pattern) {
  std::vector<Modifiers> all(1);
  for (const cpu::Pattern::Slot& slot : pattern.slots) {
    std::vector<Modifiers> longer = slot.is_optional ? all : std::vector<Modifiers>();
    for (const Modifiers& start : all) {
      for (const std::string_view choice : slot.choices) longer.emplace_back(start).push_back(choice);
    }
    all = std::move(longer);
  }
  return all;
}

std::string dotted(const Modifiers& modifiers) {
  std::string text;
  for (const std::string_view modifier : modifiers) text.append(".").append(modifier);
  return text;
}

DataType type_of(char letter, cpu::Mode mode) {
  const auto integer = [&](unsigned bits) {
    return *cpu::data_type_named(fmt::format("{}{}", cpu::name_of(mode.type).front() == 's' ? 's' : 'u', bits));
  };
  switch (letter) {
    case 'T':
      return mode.type;
    case 'S':
      return mode.source;
    case 'W':
      return integer(bits_in(mode.type) * 2);
    case 'H':
      return integer(bits_in(mode.type) / 2);
    case 'Q':
      return integer(bits_in(mode.type) / 4);
    case 'u':
      return DataType::U32;
    case 's':
      return DataType::S32;
    default:
      return DataType::Pred;
  }
}

Form make_form(const cpu::Family& family, const Modifiers& modifiers) {
  Form form{.text = fmt::format("{}{} ", family.pattern.mnemonic, dotted(modifiers))};
  const cpu::Mode mode = cpu::mode_of(modifiers);
  std::vector<Value>* values = &form.results;
  for (const char letter : family.signature) {
    const char* separator = form.text.ends_with(' ') || form.text.ends_with('{') ? "" : ", ";
    if (letter == '=') {
      values = &form.inputs;
    } else if (letter == '{' || letter == '}') {
      form.text.append(letter == '{' ? separator : "").push_back(letter);
    } else if (letter == 'c') {
      values->push_back({});
    } else {
      values->push_back(
          {fmt::format("%{}{}", values == &form.results ? 'd' : 'a', values->size()), type_of(letter, mode)});
      form.text.append(separator).append(values->back().name);
    }
  }
  if (family.signature.starts_with("{pp}")) form.text.replace(form.text.find('{'), 10, "%d0|%d1");
  return form;
}

/// lop3's last operand must be a constant. No two rows of its table are alike in all of these.
void add_logic_tables(std::vector<Form>& forms, Form form) {
  form.inputs.pop_back();
  const std::string start = form.text.substr(0, form.text.rfind('%'));
  for (const int table : {0x00, 0xf0, 0xcc, 0xaa, 0x96, 0xe8, 0x4d, 0x71, 0x8e, 0xb2, 0xff}) {
    form.text = start + std::to_string(table);
    forms.push_back(form);
  }
}

void add_atomics(std::vector<Form>& forms, const Modifiers& modifiers) {
  const DataType type = cpu::mode_of(modifiers).type;
  const bool compares = modifiers.front() == "cas";
  Form form{.results = {{"%d0", type}}, .inputs = {{"%a0", type}, {"%a1", type}}};
  if (compares) form.inputs.push_back({"%a2", type});
  for (const Memory memory : {Memory::Global, Memory::Shared}) {
    form.memory = memory;
    const std::string rest = (memory == Memory::Global ? ".global" : ".shared") + dotted(modifiers);
    form.text = fmt::format("atom{} %old, [%cell], %a1{}", rest, compares ? ", %a2" : "");
    forms.push_back(form);
    if (compares || modifiers.front() == "exch") continue;
    form.text = fmt::format("red{} [%cell], %a1", rest);
    forms.push_back(form);
  }
}

}  // namespace

std::vector<Form> all_forms() {
  std::vector<Form> forms;
  for (const auto families : {cpu::general_families(), cpu::vector_families()}) {
    for (const cpu::Family& family : families) {
      for (const Modifiers& modifiers : expand(family.pattern)) {
        if (family.pattern.mnemonic == "lop3") {
          add_logic_tables(forms, make_form(family, modifiers));
        } else {
          forms.push_back(make_form(family, modifiers));
        }
      }
    }
  }
  for (const cpu::AtomicFamily& family : cpu::atomic_families()) {
    for (const Modifiers& modifiers : expand(family.pattern)) add_atomics(forms, modifiers);
  }
  std::ranges::sort(forms, {}, &Form::text);
  forms.erase(std::ranges::unique(forms, {}, &Form::text).begin(), forms.end());
  return forms;
}

unsigned bits_in(DataType type) { return std::max(cpu::register_type(type).bytes * 8, 1U); }

std::uint64_t mask_of(DataType type) { return ~std::uint64_t{0} >> (64 - bits_in(type)); }

bool is_float(DataType type) { return cpu::name_of(type).find('f') != std::string_view::npos; }

bool is_pair(DataType type) { return cpu::name_of(type).ends_with("x2"); }

Parsed::Parsed(std::string_view instruction)
    : module_text_(fmt::format(".entry form() {{ {}; }}", instruction)),
      instruction_(std::get<ptx::Instruction>(ptx::parse(module_text_).functions.at(0).body.at(0))) {}

}  // namespace wg::test

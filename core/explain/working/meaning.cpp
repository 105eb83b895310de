#include "core/explain/working/meaning.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/arrays/element_names.h"
#include "core/analysis/pointee.h"
#include "core/explain/wording.h"
#include "core/explain/working/evaluator.h"
#include "core/explain/working/recorded.h"
#include "core/source/expression_reader.h"

namespace wg {
namespace {

constexpr std::size_t kMostMembersListed = 8;

std::string written_type(const NameDeclaration& declared) {
  std::string text = (declared.type.is_const && !declared.is_enumerator ? "const " : "") + declared.type.base;
  text.append(declared.type.pointers, '*').append(declared.type.is_reference ? "&" : "");
  for (std::uint32_t dimension = 0; dimension < declared.dimensions; ++dimension) text += "[]";
  return text;
}

std::string array_words(const Array& array) {
  if (array.element_bytes == 0) return fmt::format("{} of {} memory", bytes_text(array.bytes), space_name(array.space));
  return fmt::format("{} in {} memory", is_single(array) ? "one value" : extents_text(array) + " elements",
                     space_name(array.space));
}

std::optional<Meaning> built_in_meaning(const WorkingContext& context, std::string_view root, std::string_view member,
                                        ThreadId thread) {
  const std::string_view kind = root == "threadIdx"  ? "this thread's place in its block"
                                : root == "blockIdx" ? "its block's place in the grid"
                                : root == "blockDim" ? "the threads in a block"
                                : root == "gridDim"  ? "the blocks in the grid"
                                                     : "the threads in a warp";
  if (const std::optional<Number> number = context.built_in(root, member, thread))
    return Meaning{root == "warpSize" ? "int" : "unsigned int", term_of(*number).text, std::string(kind)};
  if (!context.built_in(root, "x", thread)) return std::nullopt;
  const auto part = [&](std::string_view axis) { return context.built_in(root, axis, thread)->whole(); };
  return Meaning{root.ends_with("Dim") ? "dim3" : "uint3", fmt::format("({}, {}, {})", part("x"), part("y"), part("z")),
                 std::string(kind)};
}

/// Fills in what the twin has recorded of the name. False if the twin does not know it.
bool add_recorded(WorkingContext& context, const NameDeclaration& declared, std::string_view name, ThreadId thread,
                  std::size_t steps_taken, Meaning& meaning) {
  if (context.slots_of(declared).empty()) return false;
  const LaunchSteps& steps = context.steps();
  std::size_t listed = 0;
  for (const auto& [held, is_in_scope] : latest_values(context, *declared.function, thread, steps_taken)) {
    const Variable& variable = context.variable(held.variable);
    const bool is_it = variable.name == name || (name.starts_with(variable.name) && name[variable.name.size()] == '.');
    if (std::ranges::count(context.slots_of(declared), context.slot_of(held.variable)) == 0 ||
        (!is_it && !variable.name.starts_with(name))) {
      continue;
    }
    const std::optional<NumberType> type = number_type_of(variable);
    const std::string text = type ? term_of({*type, held.bits}, Digits::All).text : binding_text(steps, held).text;
    if (!is_it) {
      if (++listed <= kMostMembersListed)
        meaning.value += fmt::format("{}{} = {}", listed > 1 ? ", " : "{", variable.name.substr(name.size()), text);
      continue;
    }
    meaning.type = variable.type;
    meaning.value = text;
    if (const auto pointee = type ? std::nullopt : pointee_of(steps.arrays(), held.bits))
      meaning.kind += ", which points to " + array_words(steps.arrays()[pointee->array]);
    if (!is_in_scope) meaning.kind += ", now out of scope";
    return true;
  }
  if (listed > 0) meaning.value += listed > kMostMembersListed ? ", …}" : "}";
  return true;
}

std::string value_words(const Term& term) {
  return term.number ? term_of(*term.number, Digits::All).text : std::string();
}

}  // namespace

std::vector<HeldValue> latest_values(WorkingContext& context, std::uint32_t function, ThreadId thread,
                                     std::size_t steps_taken) {
  const LaunchSteps& steps = context.steps();
  const SourceFunction& lines = context.program().functions[function];
  for (std::size_t step = std::min(steps_taken, steps.of(thread).size()); step-- > 0;) {
    const SourceLine line = steps.of(thread)[step].line;
    if (line.file != lines.file || line.line < lines.line || line.line > lines.last_line) continue;
    std::vector<Binding> values = steps.variables_before(thread, step);
    const std::vector<Binding> in_scope = steps.variables_after(thread, step);
    for (const Deed& deed : steps.deeds(thread, step)) {
      if (deed.site != nullptr) continue;
      std::erase_if(values, [&](const Binding& held) { return held.variable == deed.variable; });
      values.push_back(binding_of(steps, deed));
    }
    std::ranges::sort(values, {}, &Binding::variable);
    std::vector<HeldValue> held;
    held.reserve(values.size());
    // One that is declared on the line may be out of scope at its end, but not while it runs.
    for (const Binding& value : values) {
      held.push_back({value, context.variable(value.variable).line == line.line ||
                                 std::ranges::count(in_scope, value.variable, &Binding::variable) != 0});
    }
    return held;
  }
  return {};
}

std::optional<Meaning> meaning_of(WorkingContext& context, std::string_view name, SourceLine line, ThreadId thread,
                                  std::size_t steps_taken) {
  const SourceProgram& program = context.program();
  if (line.file < 0) return std::nullopt;
  const std::string_view root = name.substr(0, name.find('.'));
  const Visit nothing{.thread = thread, .line = line, .instance = context.kernel().name};
  Attempt attempt;
  Evaluator evaluator(context, nothing, attempt);

  const std::vector<SourceToken> tokens = program.macros.expanded(root, line.file, line.line);
  if (tokens.size() != 1 || tokens[0].text != root) {
    const std::optional<Expression> expression = expression_of(tokens);
    const std::string value = expression ? value_words(evaluator.evaluate(*expression)) : "";
    if (value.empty()) return std::nullopt;
    return Meaning{"", value, expression->is_doubtful ? "macro, unless the compiler was given another value" : "macro"};
  }
  const NameDeclaration* declared = program.visible(root, line.file, line.line);
  if (declared == nullptr)
    return built_in_meaning(context, root, name.substr(std::min(root.size() + 1, name.size())), thread);
  if (declared->kind == NameDeclaration::Kind::Alias) return std::nullopt;

  const bool is_parameter = declared->kind == NameDeclaration::Kind::Argument;
  Meaning meaning{written_type(*declared), "", is_parameter ? "parameter" : "variable"};
  if (declared->kind == NameDeclaration::Kind::TemplateArgument) {
    const std::vector<SourceToken> argument = context.template_argument(*declared, nothing.instance);
    meaning.kind = "template parameter";
    meaning.value = value_words(evaluator.constant(*declared));
    if (meaning.value.empty() && !argument.empty())
      meaning.value.assign(argument.front().text.begin(), argument.back().text.end());
    return meaning;
  }
  const bool is_recorded = add_recorded(context, *declared, name, thread, steps_taken, meaning);
  if (!meaning.value.empty()) return meaning;
  const Array* array = declared->type.is_stored || declared->dimensions > 0 ? context.array_named(root) : nullptr;
  if (array != nullptr) return Meaning{meaning.type, "", array_words(*array)};
  if (const Term constant = evaluator.constant(*declared); constant.number && constant.is_constant)
    return Meaning{meaning.type, value_words(constant), "constant"};

  const std::vector<Parameter>& parameters = context.kernel().parameters;
  const std::vector<std::string>& arguments = context.launch().begin.arguments;
  const bool is_launched =
      is_parameter && program.functions[*declared->function].name == bare_function_name(nothing.instance);
  if (is_launched && declared->place < std::min(parameters.size(), arguments.size()))
    return Meaning{meaning.type, declared->type.pointers > 0 ? "" : arguments[declared->place],
                   declared->type.pointers > 0 ? "parameter: " + arguments[declared->place] : "parameter, as launched"};
  meaning.kind += is_recorded ? ", with no value yet" : ", whose value is not recorded";
  return meaning;
}

}  // namespace wg

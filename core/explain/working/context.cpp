#include "core/explain/working/context.h"

#include <algorithm>
#include <deque>

#include "core/source/expression_reader.h"

namespace wg {
namespace {

constexpr int kDeepestAlias = 8;

/// Whether a compiler may well make no code for it.
bool may_lack_code(const FlowPart& part, const SourceProgram& program) {
  switch (part.kind) {
    case FlowPart::Kind::Declare:
      return program.declarations[part.declaration].type.is_const;
    case FlowPart::Kind::Return:
      return !part.expression;
    case FlowPart::Kind::Evaluate:
    case FlowPart::Kind::Test:
    case FlowPart::Kind::Switch:
      return false;
    default:
      return true;
  }
}

std::optional<Route> find_route(const SourceProgram& program, std::uint32_t from, std::uint32_t line) {
  struct Reached {
    std::uint32_t part;
    std::uint32_t before;
    std::uint32_t skipped;
  };
  std::map<std::uint32_t, std::uint32_t> came_from;
  for (std::deque<Reached> waiting{{from, from, 0}}; !waiting.empty();) {
    const Reached here = waiting.front();
    waiting.pop_front();
    if (!came_from.emplace(here.part, here.before).second) continue;
    const FlowPart& part = program.parts[here.part];
    if ((part.kind == FlowPart::Kind::End ? kEndOfFunction : part.line) == line) {
      Route route{.arrival = here.part, .skipped = here.skipped};
      for (std::uint32_t at = here.part; at != from;) route.through.push_back(at = came_from[at]);
      std::ranges::reverse(route.through);
      return route;
    }
    if (may_lack_code(part, program)) {
      waiting.push_front({part.next, here.part, here.skipped});
      continue;
    }
    for (const std::uint32_t next : {part.next, part.otherwise}) waiting.push_back({next, here.part, here.skipped + 1});
    for (const FlowPart::Case& one : part.cases) waiting.push_back({one.part, here.part, here.skipped + 1});
  }
  return std::nullopt;
}

}  // namespace

SourceProgram program_of(const Recording& recording) {
  std::vector<std::string_view> texts;
  for (const SourceFile& file : recording.files()) texts.emplace_back(file.text);
  return SourceProgram(texts);
}

std::string_view bare_function_name(std::string_view instance) {
  instance = instance.substr(0, instance.find_first_of("<(", instance.starts_with('(') ? instance.find(')') : 0));
  return instance.substr(instance.find_last_of(": ") + 1);
}

WorkingContext::WorkingContext(const Recording& recording, const Launch& launch, const LaunchSteps& steps)
    : recording_(&recording), launch_(&launch), steps_(&steps) {
  if (steps.twin() == nullptr) return;
  std::map<std::tuple<std::string_view, std::int32_t, std::uint32_t>, std::uint32_t> firsts;
  for (const Variable& one : steps.twin()->variables) {
    const auto index = static_cast<std::uint32_t>(slots_.size());
    slots_.push_back(firsts.try_emplace({one.name, one.file, one.line}, index).first->second);
  }
}

const SourceProgram& WorkingContext::program() {
  if (!program_) program_.emplace(program_of(*recording_));
  return *program_;
}

const std::vector<std::uint32_t>& WorkingContext::slots_of(const NameDeclaration& declaration) {
  const auto [entry, is_new] = declared_slots_.try_emplace(&declaration);
  if (!is_new || !declaration.function) return entry->second;
  const bool is_parameter = declaration.kind == NameDeclaration::Kind::Argument;
  const std::uint32_t first = is_parameter ? program().functions[*declaration.function].line : declaration.first_line;
  for (std::uint32_t index = 0; index < slots_.size(); ++index) {
    const Variable& one = variable(index);
    if (slots_[index] == index && one.file == declaration.file && one.line >= first &&
        one.line <= declaration.last_line &&
        std::string_view(one.name).substr(0, one.name.find_first_of(".[")) == declaration.name) {
      entry->second.push_back(index);
    }
  }
  return entry->second;
}

const DataType& WorkingContext::type_of_variable(std::uint32_t index) {
  const auto [entry, is_new] = variable_types_.try_emplace(index);
  if (!is_new) return entry->second;
  const Variable& one = variable(index);
  DataType type = resolve(type_named(one.type), {one.file, one.line}, kernel().name);
  if (one.kind == VariableKind::Pointer) type.pointers = std::max(type.pointers, 1U);
  if (type.pointers == 1 && one.pointee_bytes != 0 && one.pointee_bytes != type.base_bytes)
    type = {.base_bytes = one.pointee_bytes, .pointers = 1};
  return entry->second = type;
}

std::vector<SourceToken> WorkingContext::template_argument(const NameDeclaration& parameter,
                                                           std::string_view instance) {
  const std::size_t open = instance.find('<');
  if (open == std::string_view::npos || bare_function_name(instance) != program().functions[*parameter.function].name)
    return {};
  const std::vector<Word> words = words_of(instance.substr(open));
  const std::vector<Words> list =
      list_at(Words(words).first(std::max<std::size_t>(bracketed_length(words), 2) - 1).subspan(1));
  return parameter.place < list.size() ? tokens_of(list[parameter.place]) : std::vector<SourceToken>{};
}

DataType WorkingContext::resolve(const TypeName& type, SourceLine line, std::string_view instance) {
  TypeName named = type;
  std::uint32_t pointers = 0;
  for (int depth = 0; depth < kDeepestAlias; ++depth) {
    pointers += named.pointers;
    if (const std::optional<NumberType> number = number_type(named.base))
      return {.number = number, .base_bytes = number->bytes, .pointers = pointers};
    if (const auto vector = vector_type(named.base))
      return {vector->first, true, vector->first.bytes * vector->second, pointers};
    const NameDeclaration* declared = program().visible(named.base, line.file, line.line);
    if (declared != nullptr && declared->kind == NameDeclaration::Kind::Alias && declared->dimensions == 0) {
      named = declared->type;
    } else if (declared != nullptr && declared->kind == NameDeclaration::Kind::TemplateArgument) {
      const std::vector<SourceToken> tokens = template_argument(*declared, instance);
      if (tokens.empty()) break;
      named = type_named({tokens.front().text.begin(), tokens.back().text.end()});
    } else {
      break;
    }
  }
  return {.pointers = pointers};
}

const Array* WorkingContext::array_named(std::string_view name) const {
  const Array* found = nullptr;
  for (const Array& array : steps_->arrays()) {
    const bool is_parameter = array.space == Space::Global && array.rank == 0 &&
                              std::ranges::count(kernel().parameters, name, &Parameter::name) != 0;
    if (array.name != name || is_parameter || (found != nullptr && array.part_of >= 0)) continue;
    if (found != nullptr) return nullptr;
    found = &array;
  }
  return found;
}

std::optional<Number> WorkingContext::built_in(std::string_view name, std::string_view member, ThreadId thread) const {
  if (name == "warpSize" && member.empty()) return Number({}, kWarpSize);
  if (member != "x" && member != "y" && member != "z") return std::nullopt;
  const LaunchBegin& begin = launch_->begin;
  Dim3 value;
  if (name == "threadIdx" || name == "blockDim") {
    value = name == "blockDim" ? begin.block : begin.block.position_of(thread.thread);
  } else if (name == "blockIdx" || name == "gridDim") {
    value = name == "gridDim" ? begin.grid : begin.grid.position_of(thread.block);
  } else {
    return std::nullopt;
  }
  return Number({NumberType::Kind::Unsigned, 4}, member == "x" ? value.x : member == "y" ? value.y : value.z);
}

const Route* WorkingContext::route(std::uint32_t from, std::uint32_t line) {
  const auto [entry, is_new] = routes_.try_emplace({from, line});
  if (is_new) entry->second = find_route(program(), from, line);
  return entry->second ? &*entry->second : nullptr;
}

}  // namespace wg

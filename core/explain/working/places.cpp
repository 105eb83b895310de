// The Evaluator's variables and memory.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/analysis/arrays/element_names.h"
#include "core/analysis/arrays/geometry.h"
#include "core/analysis/pointee.h"
#include "core/explain/wording.h"
#include "core/explain/working/evaluator.h"
#include "core/explain/working/recorded.h"
#include "core/source/expression_reader.h"

namespace wg {
namespace {

/// A struct or array with more numbers than this is not written out.
constexpr std::size_t kMostMembersShown = 6;
/// A pointer holds a generic address. Outside global memory, only these bits of it are the address in a trace.
constexpr std::uint64_t kWindowMask = (std::uint64_t{1} << 24) - 1;

/// How far the location is past the access; it wraps around if it is before. Empty if they are in different spaces.
std::optional<std::uint64_t> distance_past(const Location& memory, const Deed& access) {
  if (memory.space != Space::None && memory.space != access.space) return std::nullopt;
  const std::uint64_t distance = *memory.address - access.address;
  if (access.space == Space::Global) return distance;
  constexpr std::uint64_t kSign = (kWindowMask + 1) / 2;
  return ((distance & kWindowMask) ^ kSign) - kSign;
}

std::uint64_t bytes_at(const Location& memory) {
  if (memory.subscripts == 0) return memory.type.bytes();
  if (memory.array == nullptr || memory.array->rank != memory.array->extents.size()) return 0;
  const Geometry geometry = Geometry::of(*memory.array);
  if (memory.subscripts >= geometry.rank) return 0;
  return memory.subscripts == 1 ? geometry.row_bytes : geometry.slice_bytes;
}

bool is_inside(const Location& memory, const Deed& access) {
  const std::optional<std::uint64_t> past = distance_past(memory, access);
  return past && 0 - *past < std::max<std::uint64_t>(memory.type.bytes(), 1);
}

std::string index_text(const Term& index) {
  return fmt::format("[{}]", index.number && !index.is_doubtful ? term_of(*index.number).text : index.text);
}

}  // namespace

Evaluator::Place Evaluator::place_of(const Expression& expression) {
  if (expression.kind == Expression::Kind::Name) return named_place(expression);
  if (expression.kind == Expression::Kind::Index) return indexed_place(expression);
  if (expression.kind == Expression::Kind::Member) {
    const Expression& whole = expression.operands[0];
    if (whole.kind == Expression::Kind::Name && !whole.declaration) {
      if (const std::optional<Number> number = context_.built_in(whole.text, expression.text, visit_.thread))
        return {.value = term_of(*number)};
    }
    return member_place(place_of(whole), fmt::format(".{}", expression.text));
  }
  if (expression.operation == Operator::Dereference) {
    const Term pointer = evaluate(expression.operands[0]);
    return {.text = bracketed(pointer, binding::kAtom) + "[0]", .memory = pointer.target.value_or(Location{})};
  }
  if (expression.kind == Expression::Kind::Cast && expression.type.is_reference) {
    Place place = place_of(expression.operands[0]);
    if (!place.memory) return {.text = on_one_line(expression.spelled)};
    place.memory->type = context_.resolve(expression.type, visit_.line, visit_.instance);
    return place;
  }
  Term value = evaluate(expression);
  return {.text = bracketed(value, binding::kAtom), .value = std::move(value)};
}

Evaluator::Place Evaluator::named_place(const Expression& expression) {
  const SourceProgram& program = context_.program();
  const NameDeclaration* declared =
      expression.declaration ? &program.declarations[*expression.declaration] : program.global(expression.text);
  Place place{.text = std::string(expression.text), .declaration = declared};
  if (declared == nullptr) {
    if (const std::optional<Number> number = context_.built_in(expression.text, "", visit_.thread))
      place.value = term_of(*number);
    if (expression.text == "nullptr" || expression.text == "NULL") {
      place.value = term_of({});
      place.value->text = place.text;
    }
    return place;
  }
  if (const std::optional<std::uint32_t> slot = slot_at(place)) {
    const Binding* held = value_in(*slot);
    if (declared->type.is_reference && held != nullptr &&
        context_.variable(held->variable).kind == VariableKind::Pointer)
      return {.text = place.text,
              .memory = pointer_to(held->bits, context_.type_of_variable(held->variable), {}).target};
    return place;
  }
  const bool has_memory = declared->type.is_stored || declared->dimensions > 0;
  if (!has_memory || !context_.slots_of(*declared).empty()) return place;
  const Array* array = context_.array_named(expression.text);
  if (array == nullptr && declared->dimensions == 0 && declared->type.is_const) return place;
  Location memory{.space = declared->type.is_stored || !declared->function ? Space::None : Space::Local,
                  .array = array,
                  .type = context_.resolve(declared->type, {declared->file, declared->line}, visit_.instance),
                  .subscripts = declared->dimensions};
  if (array != nullptr) {
    memory.address = array->origin;
    memory.space = array->space;
    if (memory.type.bytes() == 0) memory.type.base_bytes = array->element_bytes;
  }
  return {.text = place.text, .memory = memory};
}

Evaluator::Place Evaluator::indexed_place(const Expression& expression) {
  Place whole = place_of(expression.operands[0]);
  const bool is_member =
      (whole.declaration != nullptr && !slot_at(whole)) || (whole.memory && !whole.memory->member.empty());
  const Term pointer = is_member ? Term{} : read(whole);
  const Term index = evaluate(expression.operands[1]);
  if (is_member) return member_place(std::move(whole), index_text(index));
  Place place{.text = whole.text + index_text(index),
              .memory = moved(pointer.target.value_or(Location{}), index, false)};
  const std::string worked = fmt::format("{}[{}]", whole.text, index.text);
  if (worked != place.text && whole.text.find('[') == std::string::npos && place.memory->subscripts == 0)
    place.indexing = fmt::format("{} is element {}", worked, term_of(*index.number).text);
  return place;
}

Evaluator::Place Evaluator::member_place(Place whole, const std::string& member) const {
  whole.text += member;
  whole.value.reset();
  if (!whole.memory) return whole;
  Location& memory = *whole.memory;
  memory.member += member;
  std::optional<std::uint32_t> offset;
  DataType type;
  if (const std::size_t place = std::string_view("xyzw").find(member.back());
      memory.type.is_vector && memory.member.size() == 2 && place != std::string_view::npos) {
    type = {.number = memory.type.number, .base_bytes = memory.type.number->bytes};
    offset = static_cast<std::uint32_t>(place) * type.base_bytes;
  } else if (memory.array != nullptr && memory.type.bytes() == memory.array->element_bytes) {
    const auto field = std::ranges::find(memory.array->fields, memory.member, &Field::name);
    if (field == memory.array->fields.end()) return whole;
    type = context_.resolve(type_named(field->type), visit_.line, visit_.instance);
    if (type.bytes() != field->bytes) type = {.base_bytes = field->bytes};
    offset = field->offset;
  }
  if (!offset) return whole;
  if (memory.address) *memory.address += *offset;
  memory.type = type;
  memory.member.clear();
  return whole;
}

std::optional<std::uint32_t> Evaluator::slot_at(const Place& place) const {
  if (place.declaration == nullptr) return std::nullopt;
  for (const std::uint32_t slot : context_.slots_of(*place.declaration)) {
    if (context_.variable(slot).name == place.text) return slot;
  }
  return std::nullopt;
}

const Binding* Evaluator::value_in(std::uint32_t slot) const {
  const auto found =
      std::ranges::find(attempt_.values, slot, [&](const Binding& held) { return context_.slot_of(held.variable); });
  return found != attempt_.values.end() ? &*found : nullptr;
}

Term Evaluator::pointer_to(std::uint64_t bits, DataType pointer, std::string text) const {
  --pointer.pointers;
  Location target{.address = bits, .type = pointer};
  if (const std::optional<Pointee> pointee = pointee_of(context_.steps().arrays(), bits)) {
    target.array = &context_.steps().arrays()[pointee->array];
    target.address = pointee->address;
    target.space = target.array->space;
    if (target.type.bytes() == 0) target.type.base_bytes = target.array->element_bytes;
  }
  return {.text = std::move(text), .target = std::move(target)};
}

Location Evaluator::moved(Location from, const Term& count, bool is_back) {
  const std::uint64_t stride = bytes_at(from);
  if (!count.number || count.number->type().is_float() || (stride == 0 && count.number->is_true()))
    from.address.reset();
  if (!from.address) return from;
  const std::uint64_t bytes = static_cast<std::uint64_t>(count.number->whole()) * stride;
  *from.address += is_back ? 0 - bytes : bytes;
  return from;
}

Term Evaluator::read(const Place& place) {
  if (place.value) return *place.value;
  if (place.memory && place.memory->subscripts > 0) {
    Term pointer{.text = place.text, .target = place.memory};
    --pointer.target->subscripts;
    return pointer;
  }
  if (place.memory) return load(place);
  const std::optional<std::uint32_t> slot = slot_at(place);
  if (const Binding* held = slot ? value_in(*slot) : nullptr) {
    const Variable& variable = context_.variable(held->variable);
    if (variable.kind == VariableKind::Pointer)
      return pointer_to(held->bits, context_.type_of_variable(held->variable), place.text);
    if (const std::optional<NumberType> type = number_type_of(variable))
      return term_of({*type, held->bits}, attempt_.digits);
  }
  if (place.declaration != nullptr && place.text == place.declaration->name) return constant(*place.declaration);
  return {.text = place.text};
}

std::optional<std::pair<std::size_t, std::uint32_t>> Evaluator::find_access(const Place& place, SiteKind kind) const {
  const Location& memory = *place.memory;
  const bool is_exact = memory.address && memory.member.empty();
  std::optional<std::size_t> only;
  for (std::size_t index = 0; index < visit_.deeds.size(); ++index) {
    const Deed& deed = visit_.deeds[index];
    if (attempt_.explained[index] || deed.site == nullptr || deed.site->kind != kind) continue;
    if (is_exact) {
      const std::optional<std::uint64_t> past = distance_past(memory, deed);
      if (past && *past < deed.site->bytes) return std::pair(index, static_cast<std::uint32_t>(*past));
      if (!memory.type.scalar() && is_inside(memory, deed)) return std::pair(index, 0U);
      continue;
    }
    // With no address to go by, it is only found if nothing else can be meant.
    const Array* array = deed.array ? &context_.steps().arrays()[*deed.array] : nullptr;
    const bool may_be_it = memory.address            ? is_inside(memory, deed)
                           : memory.array != nullptr ? array == memory.array
                                                     : (deed.space == Space::Local) == (memory.space == Space::Local);
    if (!may_be_it) continue;
    if (only && visit_.deeds[*only].address != deed.address) return std::nullopt;
    only = only.value_or(index);
  }
  return only ? std::optional(std::pair(*only, 0U)) : std::nullopt;
}

std::vector<const Deed*> Evaluator::take_accesses(const Place& place, SiteKind kind, std::size_t first) {
  std::vector<const Deed*> taken{&visit_.deeds[first]};
  attempt_.explained[first] = true;
  const Location& memory = *place.memory;
  if (!memory.address || !memory.member.empty() || memory.type.scalar()) return taken;
  for (std::size_t index = first + 1; index < visit_.deeds.size(); ++index) {
    const Deed& deed = visit_.deeds[index];
    if (attempt_.explained[index] || deed.site == nullptr || deed.site->kind != kind || !is_inside(memory, deed) ||
        std::ranges::count(taken, deed.address, &Deed::address) != 0) {
      continue;
    }
    attempt_.explained[index] = true;
    taken.push_back(&deed);
  }
  std::ranges::sort(taken, {}, &Deed::address);
  return taken;
}

std::optional<NumberType> Evaluator::scalar_at(const Location& memory, const Deed& access) const {
  if (memory.member.empty() && (memory.type.number || memory.type.pointers > 0)) return memory.type.scalar();
  const Array* array = access.array ? &context_.steps().arrays()[*access.array] : nullptr;
  const bool is_whole = !memory.member.empty() || memory.type.bytes() == 0 || memory.type.bytes() == access.site->bytes;
  // Instructions do not say whether an integer has a sign.
  const bool is_typed = access.site->value_type == ValueType::Float || (array != nullptr && number_type(array->type));
  return is_whole && is_typed ? number_type_of(*access.site, array) : std::nullopt;
}

std::string Evaluator::name_at(const Place& place, const Deed& access, std::uint32_t offset) const {
  const Location& memory = *place.memory;
  const Array* array = access.array ? &context_.steps().arrays()[*access.array] : nullptr;
  // Out of bounds, it may lie in a neighbour.
  if (access.is_left_out) array = memory.array;
  if (array == nullptr || array->name.find(' ') != std::string::npos || !memory.member.empty()) return place.text;
  const std::uint32_t bytes = memory.type.bytes() != 0 ? memory.type.bytes() : access.site->bytes;
  std::string name = element_text(*array, access.address + offset, bytes);
  // A cast makes the array's own elements the wrong measure.
  return bytes > array->element_bytes || name.ends_with(" B") ? place.text : name;
}

Term Evaluator::load(const Place& place) {
  const auto found = find_access(place, SiteKind::Load);
  if (!found) {
    ++attempt_.missing_loads;
    return {.text = place.text};
  }
  const auto [index, offset] = *found;
  const std::vector<const Deed*> loads = take_accesses(place, SiteKind::Load, index);
  const Deed& deed = *loads.front();
  const Location& memory = *place.memory;
  Term term{.text = name_at(place, deed, offset)};
  if (deed.is_left_out) {
    attempt_.note(fmt::format("{} is out of bounds", term.text));
    return term;
  }
  if (memory.type.pointers > 0 && memory.member.empty())
    return pointer_to(bits_at(deed.words, offset, sizeof(std::uint64_t)), memory.type, place.text);
  const std::optional<NumberType> type = loads.size() == 1 ? scalar_at(memory, deed) : std::nullopt;
  if (!type || offset + type->bytes > deed.site->bytes) return term;
  Term value = term_of({*type, bits_at(deed.words, offset, type->bytes)}, attempt_.digits);
  value.indexing = place.indexing_behind(term.text);
  value.element = std::move(term.text);
  value.operands = {{.deed = visit_.places[index]}};
  return value;
}

void Evaluator::note_assignment(const std::string& name, const Term& term, const Term* result) {
  if (!term.element.empty() && !term.indexing.empty()) attempt_.note(term.indexing);
  attempt_.note(name + equation_text(term, result));
  if (result != nullptr) attempt_.notes.back().result = name + equation_text(*result, result);
}

Term Evaluator::write(const Place& place, const Term& term) {
  if (attempt_.is_blind) return {.text = place.text};
  if (place.memory) return store(place, term);
  if (slot_at(place)) return write_variable(place, term);
  return write_members(place, term);
}

Term Evaluator::write_variable(const Place& place, const Term& term) {
  const std::uint32_t slot = *slot_at(place);
  const auto fits = [&](Binding held) {
    if (term.target && term.target->address)
      return ((held.bits ^ *term.target->address) & (term.target->space == Space::Global ? UINT64_MAX : kWindowMask)) ==
             0;
    const std::optional<NumberType> type = number_type_of(context_.variable(held.variable));
    return !term.number || !type || comes_to(term, {*type, held.bits});
  };
  std::size_t index = 0;
  for (; index < visit_.deeds.size(); ++index) {
    const Deed& deed = visit_.deeds[index];
    if (!attempt_.explained[index] && deed.site == nullptr && context_.slot_of(deed.variable) == slot) break;
  }
  const bool has_mark = index < visit_.deeds.size();
  const Binding* old = value_in(slot);
  if (!has_mark && old == nullptr) return write_members(place, term);
  Binding held = has_mark ? binding_of(context_.steps(), visit_.deeds[index]) : *old;
  // A value that stays the same has no mark, so the next one may be a later assignment's.
  if (!fits(held) && old != nullptr && fits(*old)) {
    held = *old;
  } else if (has_mark) {
    attempt_.explained[index] = true;
  }
  attempt_.is_contradicted = attempt_.is_contradicted || (!fits(held) && !term.is_doubtful);
  std::erase_if(attempt_.values, [&](const Binding& other) { return context_.slot_of(other.variable) == slot; });
  attempt_.values.push_back(held);
  Term result = read(place);
  const Term written = result.number ? result : Term{binding_text(context_.steps(), held).text};
  note_assignment(place.text, term, &written);
  return result;
}

Term Evaluator::write_members(const Place& place, const Term& term) {
  std::vector<std::string> members;
  const std::vector<std::uint32_t> none;
  for (const std::uint32_t slot : place.declaration != nullptr ? context_.slots_of(*place.declaration) : none) {
    const std::string& name = context_.variable(slot).name;
    if (name.size() <= place.text.size() || !name.starts_with(place.text) ||
        (name[place.text.size()] != '.' && name[place.text.size()] != '[')) {
      continue;
    }
    const std::size_t notes = attempt_.notes.size();
    write_variable({.text = name, .declaration = place.declaration}, {});
    attempt_.notes.resize(notes);
    const Binding* held = value_in(slot);
    members.push_back(held != nullptr ? binding_text(context_.steps(), *held).text : "?");
  }
  if (!members.empty()) {
    if (members.size() > kMostMembersShown)
      members.erase(members.begin() + kMostMembersShown, members.end() - 1)[0] = "…";
    Term whole{.text = "{"};
    for (const std::string& member : members) whole.text.append(whole.text.size() > 1 ? ", " : "").append(member);
    whole.text += "}";
    note_assignment(place.text, term, &whole);
    return {.text = place.text};
  }
  // Nothing is recorded of it.
  attempt_.hides_deeds = true;
  std::optional<Term> result;
  if (place.declaration != nullptr && place.text == place.declaration->name && term.number && !term.is_doubtful) {
    const auto type = context_.resolve(place.declaration->type, visit_.line, visit_.instance).scalar();
    if (const std::optional<Number> number = type ? term.number->as(*type) : std::nullopt) result = term_of(*number);
  }
  note_assignment(place.text, term, result ? &*result : nullptr);
  return result.value_or(Term{place.text});
}

Term Evaluator::store(const Place& place, const Term& term) {
  const Location& memory = *place.memory;
  const auto found = find_access(place, SiteKind::Store);
  if (!found) {
    attempt_.is_contradicted = attempt_.is_contradicted || (memory.address && memory.member.empty());
    attempt_.hides_deeds = true;
    note_assignment(place.text, term, nullptr);
    return {.text = place.text};
  }
  const std::vector<const Deed*> stores = take_accesses(place, SiteKind::Store, found->first);
  const Deed& deed = *stores.front();
  const std::string name = name_at(place, deed, found->second);
  if (const std::string indexing = place.indexing_behind(name); !indexing.empty()) attempt_.note(indexing);
  if (deed.is_left_out) {
    attempt_.note(fmt::format("{} is out of bounds", name));
    return {.text = name};
  }
  if (const std::optional<NumberType> type = stores.size() == 1 ? scalar_at(memory, deed) : std::nullopt) {
    Term result = term_of({*type, bits_at(deed.words, found->second, type->bytes)}, attempt_.digits);
    attempt_.is_contradicted =
        attempt_.is_contradicted || (term.number && !term.is_doubtful && !comes_to(term, *result.number));
    note_assignment(name, term, &result);
    return result;
  }
  Term whole;
  for (const Deed* one : stores) {
    const Array* array = one->array ? &context_.steps().arrays()[*one->array] : nullptr;
    whole.text.append(whole.text.empty() ? "" : ", ").append(value_text(*one->site, array, one->words));
  }
  if (memory.type.pointers > 0) whole.text = pointer_text(context_.steps().arrays(), bits_at(deed.words, 0, 8));
  if (whole.text.find(',') != std::string::npos) whole.text = fmt::format("{{{}}}", whole.text);
  note_assignment(name, term, stores.size() <= kMostMembersShown ? &whole : nullptr);
  return {.text = name};
}

}  // namespace wg

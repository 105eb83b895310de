#include "core/source/declaration_reader.h"

#include <utility>

namespace wg {
namespace {

NameDeclaration declared_name(ExpressionReader& reader, TypeName type) {
  // `(*rows)[4]`, whose type is not read any further.
  const bool is_bracketed = reader.peek() == "(" && (reader.peek(1) == "*" || reader.peek(1) == "&");
  if (is_bracketed) {
    reader.go_to(reader.position() + 2);
    type = {};
  }
  if (!reader.is_at_identifier()) throw UnreadableSource();
  NameDeclaration declared{.name = reader.peek(), .type = std::move(type), .line = reader.line()};
  declared.first_line = declared.last_line = declared.line;
  reader.go_to(reader.position() + 1);
  if (is_bracketed) reader.expect(")");
  for (; reader.peek() == "["; reader.skip_group()) declared.dimensions += is_bracketed ? 0 : 1;
  return declared;
}

/// The parts of a list in brackets.
std::vector<SourceTokens> entries_of(SourceTokens list, bool has_angles) {
  std::vector<SourceTokens> entries;
  for (std::size_t start = 1, at = 1; at < list.size();) {
    const std::string_view text = list[at].text;
    if (text == "," || at + 1 == list.size()) {
      entries.push_back(list.subspan(start, at - start));
      start = at + 1;
    }
    at += text == "(" || text == "{" || (has_angles && text == "<") ? group_length(list.subspan(at)) : 1;
  }
  return entries;
}

}  // namespace

bool is_at_declaration(ExpressionReader reader) {
  if (reader.peek() == "typedef" || (reader.peek() == "using" && reader.peek(2) == "=")) return true;
  const std::optional<TypeName> base = reader.specifiers();
  if (!base) return false;
  if (number_type(base->base) && reader.peek() == "(" && reader.peek(1) == "*") return true;
  const TypeName type = reader.with_pointers(*base);
  const std::string_view after = reader.peek(1);
  // `a && f(x);` and `a * b[0];` would be of little use as statements.
  return reader.is_at_identifier() && binary_operator(reader.peek()) == Operator::None &&
         (after == "=" || after == ";" || after == "," || after == "[" || after == "{" ||
          (after == "(" && !type.is_reference));
}

void read_declaration(ExpressionReader& reader, const std::function<void(NameDeclaration)>& declare) {
  std::optional<NameDeclaration> alias;
  if (reader.accept("using")) {
    alias = declared_name(reader, {});
    reader.expect("=");
  }
  const bool is_typedef = reader.accept("typedef");
  const std::optional<TypeName> base = reader.specifiers();
  if (!base) throw UnreadableSource();
  do {
    TypeName type = reader.with_pointers(*base);
    if (alias) alias->type = type;
    NameDeclaration declared = alias ? *alias : declared_name(reader, std::move(type));
    if (alias || is_typedef) declared.kind = NameDeclaration::Kind::Alias;
    if (reader.accept("=")) {
      declared.value = reader.assignment();
    } else if (reader.peek() == "(" || reader.peek() == "{") {
      declared.value = reader.list();
    }
    const bool is_scalar = declared.dimensions == 0 && number_type(declared.type.base).has_value();
    if (is_scalar && declared.value && declared.value->kind == Expression::Kind::List &&
        declared.value->operands.size() == 1) {
      declared.value = Expression(declared.value->operands[0]);
    }
    declare(std::move(declared));
  } while (reader.accept(","));
}

std::vector<NameDeclaration> declarations_in(SourceTokens statement, const KnownNames& names) {
  std::vector<NameDeclaration> all;
  ExpressionReader reader(statement, names);
  if (!is_at_declaration(reader)) return all;
  try {
    read_declaration(reader, [&](NameDeclaration declared) { all.push_back(std::move(declared)); });
  } catch (const UnreadableSource&) {
    return all;
  }
  return all;
}

std::vector<NameDeclaration> enumerators_in(SourceTokens list, const KnownNames& names) {
  std::vector<NameDeclaration> all;
  NameDeclaration next{.type = {.base = "int", .is_const = true}, .is_enumerator = true};
  for (const SourceTokens entry : entries_of(list, false)) {
    if (entry.empty()) continue;
    next.name = entry[0].text;
    next.first_line = next.last_line = next.line = entry[0].line;
    if (entry.size() > 2) {
      next.value = expression_of(entry.subspan(2), names).value_or(Expression{});
      next.place = 0;
    }
    all.push_back(next);
    ++next.place;
  }
  return all;
}

std::vector<NameDeclaration> parameters_in(SourceTokens list, const KnownNames& names) {
  std::vector<NameDeclaration> all;
  std::uint32_t place = 0;
  for (const SourceTokens entry : entries_of(list, true)) {
    ExpressionReader reader(entry, names);
    const bool is_type = (reader.peek() == "typename" || reader.peek() == "class") && list[0].text == "<";
    if (is_type) reader.go_to(1);
    TypeName type = is_type ? TypeName{} : reader.with_pointers(reader.specifiers().value_or(TypeName{}));
    ++place;
    try {
      all.push_back(declared_name(reader, std::move(type)));
    } catch (const UnreadableSource&) {
      continue;
    }
    all.back().kind = list[0].text == "<" ? NameDeclaration::Kind::TemplateArgument : NameDeclaration::Kind::Argument;
    all.back().place = place - 1;
    all.back().dimensions = 0;
  }
  return all;
}

}  // namespace wg

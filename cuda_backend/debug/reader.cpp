#include "cuda_backend/debug/reader.h"

#include <dwarf.h>
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "cuda_backend/debug/entries.h"
#include "cuda_backend/plan/symbols.h"
#include "cuda_backend/ptx/parser.h"

namespace wg::debug {
namespace {

/// By the numbers of DW_AT_address_class in NVIDIA's "PTX Writer's Guide to Interoperability".
const std::map<std::uint64_t, Storage> kStorages = {
    {4, Storage::Constant}, {5, Storage::Global}, {6, Storage::Local}, {7, Storage::Parameter}, {8, Storage::Shared}};

TypeKind kind_encoded_as(std::uint64_t encoding) {
  switch (encoding) {
    case DW_ATE_boolean:
      return TypeKind::Bool;
    case DW_ATE_float:
      return TypeKind::Float;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
      return TypeKind::Signed;
    default:
      return TypeKind::Unsigned;
  }
}

/// The compiler leaves some names mangled, and makes others up.
std::string type_name_of(const Entry& entry) {
  if (entry.name.starts_with("_Z") && entry.name.find("Ul") != std::string::npos) return "lambda";
  const bool is_made_up =
      entry.name.starts_with("__C") && entry.name.find_first_not_of("0123456789", 3) == entry.name.npos;
  if (entry.name.empty() || is_made_up) return "unnamed";
  const std::string name = entry.name.starts_with("_Z") ? variable_name_of(entry.name) : entry.name;
  std::string spaced;
  for (const char c : name) {
    if (spaced.ends_with(',') && c != ' ') spaced += ' ';
    spaced += c;
  }
  return spaced;
}

class Reader {
 public:
  explicit Reader(std::string_view ptx) : sections_(ptx), unit_(read_entries(sections_)) {
    const std::string_view code = without_sections(ptx);
    // The compiler lists its files after the code.
    info_.files = ptx::parse(code.substr(std::min(code.find("\t.file\t"), code.size()))).files;
    index(unit_);
  }

  DebugInfo read() && {
    add_outermost(unit_);
    return std::move(info_);
  }

 private:
  void index(const Entry& entry) {
    entries_[entry.offset] = &entry;
    for (const Entry& child : entry.children) index(child);
  }

  [[nodiscard]] const Entry* referred(const Entry& entry, std::uint16_t attribute) const {
    const auto found = entries_.find(entry.number(attribute).value_or(0));
    return found == entries_.end() ? nullptr : found->second;
  }

  /// The entry that has the name and type of what is inlined, or declared elsewhere.
  [[nodiscard]] const Entry& declaration_of(const Entry& entry) const {
    const Entry* other = referred(entry, DW_AT_abstract_origin);
    if (other == nullptr) other = referred(entry, DW_AT_specification);
    return *(other != nullptr && entry.name.empty() ? &declaration_of(*other) : &entry);
  }

  static Declared position(const Entry& entry, std::uint16_t file, std::uint16_t line) {
    return {static_cast<std::uint32_t>(entry.number(file).value_or(0)),
            static_cast<std::uint32_t>(entry.number(line).value_or(0))};
  }

  TypeId add_type(Type type) {
    info_.types.push_back(std::move(type));
    return static_cast<TypeId>(info_.types.size() - 1);
  }

  TypeId type_of(const Entry& user) {
    const Entry* entry = referred(user, DW_AT_type);
    if (entry == nullptr) return kVoid;
    if (const auto known = type_ids_.find(entry); known != type_ids_.end()) return known->second;
    Type type = describe(*entry);
    const bool has_members = type.kind == TypeKind::Struct || type.kind == TypeKind::Union;
    // A member may point to its own struct, which therefore has its number first.
    const TypeId id = type_ids_[entry] = add_type(std::move(type));
    if (!has_members) return id;
    std::vector<Member> members = members_of(*entry);
    info_.types[id].members = std::move(members);
    return id;
  }

  std::vector<Member> members_of(const Entry& entry) {
    std::vector<Member> members;
    for (const Entry& child : entry.children) {
      if ((child.tag != DW_TAG_member && child.tag != DW_TAG_inheritance) || child.location.empty()) continue;
      const bool is_base = child.name.starts_with("__b_");
      members.push_back({.name = is_base ? "" : child.name,
                         .type = type_of(child),
                         .offset = child.location.front().operand,
                         .is_bit_field = child.number(DW_AT_bit_size).has_value()});
    }
    return members;
  }

  Type array_of(TypeId element, const Entry& entry) const {
    const Type& inner = info_.types[element];
    Type array{.kind = TypeKind::Array, .bytes = inner.bytes, .inner = element};
    for (const Entry& range : entry.children) {
      array.extents.push_back(range.number(DW_AT_count).value_or(0));
      array.bytes *= array.extents.back();
    }
    if (inner.kind == TypeKind::Array) {
      array.extents.insert(array.extents.end(), inner.extents.begin(), inner.extents.end());
      array.inner = inner.inner;
    }
    array.name = info_.types[array.inner].name;
    for (const std::uint64_t extent : array.extents) array.name += extent == 0 ? "[]" : fmt::format("[{}]", extent);
    return array;
  }

  Type describe(const Entry& entry) {
    const std::uint64_t bytes = entry.number(DW_AT_byte_size).value_or(0);
    const TypeId id = type_of(entry);
    const Type inner{.kind = info_.types[id].kind, .name = info_.types[id].name, .bytes = info_.types[id].bytes};
    const auto qualified = [&](const std::string& word) {
      return inner.kind == TypeKind::Pointer ? inner.name + " " + word : word + " " + inner.name;
    };
    const auto pointing = [&](const char* sign) {
      const std::size_t extents = inner.kind == TypeKind::Array ? inner.name.find('[') : std::string::npos;
      return extents == std::string::npos ? inner.name + sign
                                          : std::string(inner.name).insert(extents, fmt::format(" ({})", sign));
    };
    switch (entry.tag) {
      case DW_TAG_base_type:
        return {kind_encoded_as(entry.number(DW_AT_encoding).value_or(0)), entry.name, bytes};
      case DW_TAG_enumeration_type:
        return {TypeKind::Enum, type_name_of(entry), bytes,
                id != kVoid ? id : add_type({TypeKind::Signed, "int", bytes})};
      case DW_TAG_pointer_type:
        return {TypeKind::Pointer, pointing("*"), sizeof(std::uint64_t), id};
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type:
        return {TypeKind::Reference, pointing("&"), sizeof(std::uint64_t), id};
      case DW_TAG_array_type:
        return array_of(id, entry);
      case DW_TAG_structure_type:
      case DW_TAG_class_type:
        return {TypeKind::Struct, type_name_of(entry), bytes};
      case DW_TAG_union_type:
        return {TypeKind::Union, type_name_of(entry), bytes};
      case DW_TAG_typedef:
        return {TypeKind::Alias, type_name_of(entry), inner.bytes, id};
      case DW_TAG_const_type:
        return {
            .kind = TypeKind::Alias, .name = qualified("const"), .bytes = inner.bytes, .inner = id, .is_const = true};
      case DW_TAG_volatile_type:
        return {TypeKind::Alias, qualified("volatile"), inner.bytes, id};
      case DW_TAG_restrict_type:
        return {TypeKind::Alias, inner.name, inner.bytes, id};
      default:
        return {.name = "void"};
    }
  }

  [[nodiscard]] std::vector<Place> places_of(const Entry& entry) const {
    const auto storage = kStorages.find(entry.number(DW_AT_address_class).value_or(0));
    if (storage == kStorages.end() || entry.location.empty() || entry.location.front().code != DW_OP_addr) return {};
    Place place{storage->second, sections_.name_at(entry.location.front().operand)};
    for (const Entry::Operation& operation : std::span(entry.location).subspan(1)) {
      if (operation.code != DW_OP_plus_uconst) return {};
      place.offset += operation.operand;
    }
    return {std::move(place)};
  }

  Variable variable_of(const Entry& entry) {
    const Entry& declared = declaration_of(entry);
    return {.name = declared.name.starts_with("_Z") ? variable_name_of(declared.name) : declared.name,
            .type = type_of(declared),
            .at = position(declared, DW_AT_decl_file, DW_AT_decl_line),
            .is_parameter = entry.tag == DW_TAG_formal_parameter,
            .places = places_of(entry)};
  }

  Scope scope_of(const Entry& entry) {
    Scope scope;
    if (const std::optional<std::uint64_t> begin = entry.number(DW_AT_low_pc))
      scope.ranges.push_back({sections_.name_at(*begin), sections_.name_at(entry.number(DW_AT_high_pc).value_or(0))});
    if (entry.tag != DW_TAG_lexical_block) {
      const Entry& declared = declaration_of(entry);
      scope.function = declared.name.empty() || declared.name.starts_with("_Z")
                           ? signature_of(declared.name.empty() ? declared.symbol : declared.name).identifier
                           : declared.name;
      if (scope.function.empty()) scope.function = "unnamed";
      scope.at = position(declared, DW_AT_decl_file, DW_AT_decl_line);
      scope.called_at = position(entry, DW_AT_call_file, DW_AT_call_line);
    }
    for (const Entry& child : entry.children) {
      if (child.tag == DW_TAG_formal_parameter || child.tag == DW_TAG_variable)
        scope.variables.push_back(variable_of(child));
      if (child.tag == DW_TAG_lexical_block || child.tag == DW_TAG_inlined_subroutine)
        scope.scopes.push_back(scope_of(child));
    }
    std::ranges::stable_sort(scope.variables, {},
                             [](const Variable& one) { return one.is_parameter ? 0 : one.at.line; });
    return scope;
  }

  /// Functions may stand inside namespaces, classes and other functions.
  void add_outermost(const Entry& parent) {
    for (const Entry& entry : parent.children) {
      if (entry.tag == DW_TAG_subprogram && entry.number(DW_AT_low_pc)) {
        const Entry& named = entry.symbol.empty() ? declaration_of(entry) : entry;
        info_.functions[named.symbol.empty() ? named.name : named.symbol] = scope_of(entry);
      }
      const bool is_outside = parent.tag == DW_TAG_compile_unit || parent.tag == DW_TAG_namespace;
      if (entry.tag == DW_TAG_variable && is_outside) info_.variables.push_back(variable_of(entry));
      add_outermost(entry);
    }
  }

  Sections sections_;
  Entry unit_;
  std::map<std::uint64_t, const Entry*> entries_;
  std::map<const Entry*, TypeId> type_ids_;
  DebugInfo info_;
};

}  // namespace

DebugInfo read_debug_info(std::string_view ptx) { return Reader(ptx).read(); }

}  // namespace wg::debug

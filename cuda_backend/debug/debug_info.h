// What `nvcc -G` says of one translation unit: its types, functions, scopes and variables, as plain data.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wg::debug {

/// An index into DebugInfo::types.
using TypeId = std::uint32_t;
inline constexpr TypeId kVoid = 0;

enum class TypeKind : std::uint8_t {
  /// Also whatever is not described, such as a function.
  Void,
  Bool,
  Signed,
  Unsigned,
  Float,
  Enum,
  Pointer,
  Reference,
  Array,
  /// Also a class. `__half` and `float2` are structs.
  Struct,
  Union,
  /// A typedef, or another type with `const`, `volatile` or `__restrict__`.
  Alias,
};

struct Member {
  /// Empty for a base class, and for an unnamed struct or union.
  std::string name;
  TypeId type = kVoid;
  std::uint64_t offset = 0;
  bool is_bit_field = false;
};

struct Type {
  TypeKind kind = TypeKind::Void;
  /// As in the source, without namespaces: "unsigned int", "const float*", "Vec<float, 3>", "float[4][8]".
  std::string name;
  /// 0 if that is not known.
  std::uint64_t bytes = 0;
  /// What it points to, is an array of, or stands for. For an enum, the integer that holds it.
  TypeId inner = kVoid;
  /// Of an array, the outermost first. 0 stands for `[]`.
  std::vector<std::uint64_t> extents;
  /// Of a struct or union, without the static ones.
  std::vector<Member> members;
  /// It is an Alias that adds `const`.
  bool is_const = false;
};

/// The code between two labels of the -G PTX.
struct LabelRange {
  std::string begin;
  std::string end;
};

enum class Storage : std::uint8_t { Local, Parameter, Shared, Constant, Global };

/// Where a variable is in memory.
struct Place {
  Storage storage = Storage::Local;
  /// A symbol of the -G PTX: "__local_depot6", "_ZZ1kPfE4tile".
  std::string name;
  /// From that symbol.
  std::uint64_t offset = 0;
};

/// `file` is a number of the -G PTX's `.file` directives, and a key of DebugInfo::files.
struct Declared {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
};

struct Variable {
  std::string name;
  TypeId type = kVoid;
  Declared at;
  bool is_parameter = false;
  /// None if the compiler has dropped it, or keeps it in registers.
  std::vector<Place> places;
};

/// A function's body, a block within it, or the body of a function that is inlined there.
struct Scope {
  std::vector<LabelRange> ranges;
  /// In the order of their declarations, so parameters come first.
  std::vector<Variable> variables;
  std::vector<Scope> scopes;
  /// For a body: the function's name as in the source, such as "reduce<float>" or "operator()", and its place.
  std::string function;
  Declared at;
  /// For an inlined body.
  Declared called_at;
};

struct DebugInfo {
  std::map<std::uint32_t, std::string> files;
  /// The first is void.
  std::vector<Type> types{Type{.name = "void"}};
  /// The bodies of kernels and device functions, by their symbols in the -G PTX.
  std::map<std::string, Scope, std::less<>> functions;
  /// Those outside any function. A function's `__shared__` and `static` variables are in its scopes.
  std::vector<Variable> variables;

  /// The type without its aliases.
  [[nodiscard]] const Type& plain(TypeId type) const;
  /// These two take a symbol of the ordinary PTX or of the -G PTX. Null if there is none such.
  [[nodiscard]] const Scope* function(std::string_view symbol) const;
  /// One in shared, constant or global memory, inside a function or not.
  [[nodiscard]] const Variable* variable(std::string_view symbol) const;
};

/// nvcc puts hashes that differ from one compilation to the next into the symbols of what a file keeps to itself.
/// This is the symbol without them.
[[nodiscard]] std::string stable_symbol(std::string_view symbol);

}  // namespace wg::debug

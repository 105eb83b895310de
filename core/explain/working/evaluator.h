// Works through expressions, taking each value from what a visit has recorded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/explain/working/context.h"
#include "core/explain/working/visit.h"

namespace wg {

/// evaluator.cpp has the operators, places.cpp what is read and written, and calls.cpp the functions.
class Evaluator {
 public:
  /// All three must outlive this.
  Evaluator(WorkingContext& context, const Visit& visit, Attempt& attempt)
      : context_(context), visit_(visit), attempt_(attempt) {}

  [[nodiscard]] Term evaluate(const Expression& expression);
  void initialise(const NameDeclaration& declaration);
  /// The truth of a condition, guessed if need be. A branch on it jumps if that is `jumps_if`.
  bool decide(const Term& condition, bool jumps_if);
  /// The value of a constant, an enumerator or a template's parameter.
  [[nodiscard]] Term constant(const NameDeclaration& declaration);

 private:
  /// Something that can be read or assigned to. With neither a declaration nor memory, it is just `value`.
  struct Place {
    /// As in the source, but with the values of its indices. For a variable, that is the twin's name for it.
    std::string text;
    const NameDeclaration* declaration = nullptr;
    std::optional<Location> memory;
    std::optional<Term> value;
    /// "a[1 * 7 + 2] is element 9", if the source gives it a single index, and works that out.
    std::string indexing;

    /// `indexing`, where the element's name hides it by having rows.
    [[nodiscard]] std::string indexing_behind(std::string_view name) const {
      return name.find("][") != std::string_view::npos ? indexing : "";
    }
  };

  [[nodiscard]] Term evaluate_in_full(const Expression& expression);
  [[nodiscard]] Term literal(const Expression& expression) const;
  [[nodiscard]] Term binary(const Expression& expression);
  [[nodiscard]] Term logical(const Expression& expression);
  [[nodiscard]] Term choice(const Expression& expression);
  [[nodiscard]] Term cast(const Expression& expression);
  [[nodiscard]] Term assignment(const Expression& expression);
  [[nodiscard]] Term apply(Term left, Operator operation, Term right) const;
  /// Evaluates each, and joins their texts with commas.
  [[nodiscard]] std::string evaluate_all(std::span<const Expression> expressions, std::vector<Term>& terms);

  [[nodiscard]] Place place_of(const Expression& expression);
  [[nodiscard]] Place named_place(const Expression& expression);
  [[nodiscard]] Place indexed_place(const Expression& expression);
  [[nodiscard]] Place member_place(Place whole, const std::string& member) const;
  [[nodiscard]] std::optional<std::uint32_t> slot_at(const Place& place) const;
  [[nodiscard]] const Binding* value_in(std::uint32_t slot) const;
  [[nodiscard]] Term pointer_to(std::uint64_t bits, DataType pointer, std::string text) const;
  [[nodiscard]] static Location moved(Location from, const Term& count, bool is_back);
  [[nodiscard]] Term read(const Place& place);
  [[nodiscard]] Term load(const Place& place);
  /// Returns what the place then holds.
  Term write(const Place& place, const Term& term);
  Term write_variable(const Place& place, const Term& term);
  Term write_members(const Place& place, const Term& term);
  Term store(const Place& place, const Term& term);
  void note_assignment(const std::string& name, const Term& term, const Term* result);
  /// The first access of that kind that is not explained yet and reaches the place, and how far into its value that is.
  [[nodiscard]] std::optional<std::pair<std::size_t, std::uint32_t>> find_access(const Place& place,
                                                                                 SiteKind kind) const;
  /// Explains the others that lie within the place too, and returns them all.
  std::vector<const Deed*> take_accesses(const Place& place, SiteKind kind, std::size_t first);
  [[nodiscard]] std::optional<NumberType> scalar_at(const Location& memory, const Deed& access) const;
  [[nodiscard]] std::string name_at(const Place& place, const Deed& access, std::uint32_t offset) const;

  [[nodiscard]] Term call(const Expression& expression);
  [[nodiscard]] Term own_call(std::string text);
  [[nodiscard]] Term atomic(const Term& pointer, std::string text);
  [[nodiscard]] Term shuffle(const Term& value, std::string text);
  /// Explains the next deed of one of these kinds.
  const Deed* take_next(std::initializer_list<SiteKind> kinds);

  WorkingContext& context_;
  const Visit& visit_;
  Attempt& attempt_;
  /// How many constants are being worked out, each for the one before.
  int constants_open_ = 0;
};

}  // namespace wg

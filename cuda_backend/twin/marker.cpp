#include "cuda_backend/twin/marker.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "cuda_backend/instrument/clones/ptx_text.h"
#include "cuda_backend/instrument/instrument.h"
#include "cuda_backend/twin/itinerary.h"
#include "cuda_backend/twin/products.h"

namespace wg::twin {
namespace {

using Local = FunctionScopes::Local;

/// A variable whose address is taken starts as this, so that its first value is a change, even if that is 0.
constexpr std::uint64_t kUnsetPattern = 0xA5D3C1B7A5D3C1B7;

template <class Item>
std::uint32_t index_after_adding(std::vector<Item>& items, const Item& item) {
  const auto index = static_cast<std::uint32_t>(std::ranges::find(items, item) - items.begin());
  if (index == items.size()) items.push_back(item);
  return index;
}

/// Something that happens on the way from one position to another.
struct Move {
  enum class Kind : std::uint8_t { Leave, Enter, StartLine };

  Kind kind = Kind::StartLine;
  Position at;

  auto operator<=>(const Move&) const = default;
};

class Marker {
 public:
  Marker(const ptx::Function& function, const debug::Scope& scope, const UnitToMark& unit, Twin& twin)
      : function_(function),
        twin_(twin),
        scopes_(function, scope, unit.info, unit.sources),
        frame_(unit.module, function, scopes_.frame_contents()),
        pieces_(itinerary_of(unit.module, function, scopes_, unit.sources)) {
    for (const Local& local : scopes_.locals())
      variables_.push_back(index_after_adding(twin.variables, local.variable));
    for (const Piece& piece : pieces_) {
      for (const Position& position : piece.arrivals) note_block(position, piece.block);
      const BodyId body = scopes_.block(piece.block).body;
      if (body != kOwnBody) note_block(scopes_.bodies()[body].call, piece.block);
    }
    if (unit.fuses) fuse_products(function, edits_);
  }

  MarkedFunction mark() && {
    if (pieces_.empty()) return {std::string(function_.text)};
    frame_.rewrite_accesses(edits_);
    const bool has_marks = !scopes_.bodies().front().function.empty() || scopes_.bodies().size() > 1;
    edits_.insert(pieces_.front().text.begin(), (has_marks ? declarations() : "") + frame_.declarations());
    for (std::size_t at = 0; has_marks && at < pieces_.size(); ++at) mark_piece(at);
    return {edits_.applied_to(function_.text), std::move(marks_)};
  }

 private:
  /// A statement's scope is the innermost that holds all its code.
  void note_block(const Position& position, FunctionScopes::BlockId block) {
    if (position.line == 0) return;
    while (scopes_.block(block).body != position.body) block = *scopes_.block(block).parent;
    FunctionScopes::BlockId& known = blocks_.try_emplace(position, block).first->second;
    known = scopes_.common_block(known, block);
  }

  [[nodiscard]] BodyId body_of(const Local& local) const { return scopes_.block(local.block).body; }
  [[nodiscard]] static std::string shown_register(std::size_t local) { return fmt::format("%twin_shown{}_", local); }

  [[nodiscard]] std::string declarations() {
    std::string text =
        fmt::format(".local .align 8 .b8 {}[8];\n.reg .b32 %twin_where; .reg .pred %twin_comes, %twin_differs;\n",
                    instrument::kMarkSymbol);
    for (std::size_t index = 0; index < scopes_.locals().size(); ++index) {
      const Slot& slot = scopes_.locals()[index].slot;
      if (frame_.is_exposed(slot)) text += fmt::format(".reg .b{} {};\n", slot.register_bits(), shown_register(index));
    }
    return text + note_position({});
  }

  std::uint32_t number_of(const Position& position) {
    return numbers_.try_emplace(position, static_cast<std::uint32_t>(numbers_.size())).first->second;
  }

  std::string note_position(const Position& position) {
    return fmt::format("mov.b32 %twin_where, {};\n", number_of(position));
  }

  std::string store_mark(MarkKind kind, std::uint32_t subject, std::string_view guard, std::uint64_t bytes = 4,
                         std::string_view value = "%twin_where") {
    marks_.emplace_back(0, subject, kind);
    return fmt::format("{}st.local.b{} [{}], {};\n", guard, 8 * bytes, instrument::kMarkSymbol, value);
  }

  std::string show(std::size_t local, std::string_view guard) {
    const Slot& slot = scopes_.locals()[local].slot;
    const Frame::Reading reading = frame_.read(slot);
    return reading.code + show(local, guard, reading.value);
  }

  std::string show(std::size_t local, std::string_view guard, const std::string& value) {
    const Slot& slot = scopes_.locals()[local].slot;
    std::string text = store_mark(MarkKind::Value, variables_[local], guard, slot.bytes, value);
    if (!frame_.is_exposed(slot)) return text;
    return text + fmt::format("{}mov.b{} {}, {};\n", guard, slot.register_bits(), shown_register(local), value);
  }

  /// Of the variables in scope that a pointer can reach, those that differ from what was shown last.
  std::string show_changes(FunctionScopes::BlockId block, std::string_view guard) {
    std::string text;
    for (std::size_t index = 0; index < scopes_.locals().size(); ++index) {
      const Local& local = scopes_.locals()[index];
      if (body_of(local) != scopes_.block(block).body || !scopes_.holds(local.block, block) ||
          !frame_.is_exposed(local.slot))
        continue;
      const Frame::Reading reading = frame_.read(local.slot);
      text += reading.code + fmt::format("setp.ne.b{} %twin_differs, {}, {};\n", local.slot.register_bits(),
                                         reading.value, shown_register(index));
      if (!guard.empty()) text += "and.pred %twin_differs, %twin_differs, %twin_comes;\n";
      text += show(index, "@%twin_differs ", reading.value);
    }
    return text;
  }

  [[nodiscard]] bool is_call(BodyId body) const {
    return body != kOwnBody || (!function_.is_kernel && !scopes_.bodies().front().function.empty());
  }

  std::string enter(BodyId body, std::string_view guard) {
    std::string text = is_call(body) ? store_mark(MarkKind::Enter, 0, guard) : "";
    for (std::size_t index = 0; index < scopes_.locals().size(); ++index) {
      const Local& local = scopes_.locals()[index];
      if (body_of(local) != body) continue;
      if (local.variable.is_parameter) {
        text += show(index, guard);
      } else if (frame_.is_exposed(local.slot)) {
        text +=
            fmt::format("{0}mov.b{1} {2}, {3:#x};\n{0}{4}", guard, local.slot.register_bits(), shown_register(index),
                        kUnsetPattern >> (64 - 8 * local.slot.bytes), Frame::write(local.slot, shown_register(index)));
      }
    }
    return text;
  }

  std::string leave(BodyId body, std::string_view guard) {
    std::string text = is_call(body) ? store_mark(MarkKind::Leave, 0, guard) : "";
    if (const auto call = blocks_.find(scopes_.bodies()[body].call); call != blocks_.end())
      text += show_changes(call->second, guard);
    return text;
  }

  std::string start_line(const Position& position, std::string_view guard) {
    const auto [known, is_new] = lines_.try_emplace(position);
    if (is_new) {
      TwinLine line{.file = position.file, .line = position.line, .function = scopes_.bodies()[position.body].function};
      for (const std::size_t local : scopes_.visible(blocks_[position], position.line))
        line.scope.push_back(variables_[local]);
      known->second = index_after_adding(twin_.lines, line);
    }
    return store_mark(MarkKind::Line, known->second, guard);
  }

  [[nodiscard]] std::vector<Move> moves_between(Position from, const Position& to) const {
    std::vector<Move> moves;
    const std::vector<BodyId> calls = scopes_.calls_to(to.body);
    for (; from.body != kOutside && std::ranges::count(calls, from.body) == 0; from = scopes_.bodies()[from.body].call)
      moves.push_back({Move::Kind::Leave, {from.body}});
    const auto go_to = [&](const Position& position) {
      if (position.line != 0 && position != from) moves.push_back({Move::Kind::StartLine, position});
    };
    for (const BodyId body : std::span(calls).subspan(scopes_.calls_to(from.body).size())) {
      go_to(scopes_.bodies()[body].call);
      from = {body};
      moves.push_back({Move::Kind::Enter, from});
    }
    go_to(to);
    return moves;
  }

  /// Where threads come from several places, each is told apart by a register that holds its last position.
  std::string arrive(const std::set<Position>& origins, const Position& to) {
    if (origins == std::set{to}) return {};
    std::map<std::vector<Move>, std::vector<Position>> ways;
    for (const Position& from : origins) ways[moves_between(from, to)].push_back(from);
    const std::string_view guard = ways.size() > 1 ? "@%twin_comes " : "";
    std::string text;
    for (const auto& [moves, starts] : ways) {
      for (std::size_t i = 0; i < starts.size() && !guard.empty() && !moves.empty(); ++i) {
        text += fmt::format("setp.eq.b32 {}, %twin_where, {};\n", i == 0 ? "%twin_comes" : "%twin_differs",
                            number_of(starts[i]));
        if (i > 0) text += "or.pred %twin_comes, %twin_comes, %twin_differs;\n";
      }
      for (const Move& move : moves) {
        text += move.kind == Move::Kind::Leave   ? leave(move.at.body, guard)
                : move.kind == Move::Kind::Enter ? enter(move.at.body, guard)
                                                 : start_line(move.at, guard);
      }
    }
    return text + note_position(to);
  }

  /// The locals of the piece's own function that it stores to by name.
  [[nodiscard]] std::set<std::size_t> assigned_by(const Piece& piece) const {
    std::set<std::size_t> assigned;
    for (const ptx::Instruction* instruction : piece.instructions) {
      const std::optional<Slot> slot = instruction->is(Mnemonic::St) ? slot_of(*instruction) : std::nullopt;
      for (std::size_t index = 0; slot && index < scopes_.locals().size(); ++index) {
        const Local& local = scopes_.locals()[index];
        if (local.slot.overlaps(*slot) && body_of(local) == scopes_.block(piece.block).body) assigned.insert(index);
      }
    }
    return assigned;
  }

  /// A struct is stored in parts and in any order, and is shown when the last is in.
  [[nodiscard]] bool assignment_goes_on(std::size_t at) const {
    const Local& pending = scopes_.locals()[*pending_.begin()];
    for (const Piece& piece : std::span(pieces_).subspan(at + 1)) {
      const ptx::Instruction& instruction = *piece.instructions.front();
      if (piece.is_target || piece.has_own_location || piece.instructions.size() > 1) break;
      if (const std::set<std::size_t> assigned = assigned_by(piece); !assigned.empty()) {
        const Local& next = scopes_.locals()[*assigned.begin()];
        const bool is_again = pending_.contains(*assigned.begin()) && slot_of(instruction)->bytes >= next.slot.bytes;
        return next.whole.data() == pending.whole.data() && !is_again;
      }
      if (!slot_of(instruction) && !std::holds_alternative<ptx::Compute>(instruction.effects.front())) break;
    }
    return false;
  }

  [[nodiscard]] static bool may_write_through_pointer(const ptx::Instruction* instruction) {
    const ptx::LaneAccess* access = instruction->access();
    if (access == nullptr) return instruction->effect<ptx::Call>() != nullptr;
    return access->kind != ptx::LaneAccess::Kind::Read && !slot_of(*instruction) &&
           (access->place.space == ptx::StateSpace::Generic || access->place.space == ptx::StateSpace::Local);
  }

  /// nvcc starts a member function with a branch on whether `this` is null, whose two ways do the same.
  [[nodiscard]] bool is_test_of_this(std::size_t at) const {
    constexpr std::array kSteps{Mnemonic::Ld, Mnemonic::Setp, Mnemonic::Not, Mnemonic::Not, Mnemonic::Bra};
    if (at + 1 < kSteps.size()) return false;
    const auto test = std::span(pieces_).subspan(at + 1 - kSteps.size(), kSteps.size());
    const auto is_step = [](const Piece& piece, Mnemonic step) { return piece.instructions.front()->is(step); };
    return std::ranges::equal(test, kSteps, is_step) && std::ranges::any_of(scopes_.locals(), [&](const Local& local) {
             return local.whole == "this" && local.slot == slot_of(*test.front().instructions.front());
           });
  }

  void mark_piece(std::size_t at) {
    const Piece& piece = pieces_[at];
    if (piece.origins.empty()) return;
    if (is_test_of_this(at)) edits_.replace(piece.text, "");
    std::set<Position> positions = piece.origins;
    for (const Position& arrival : piece.arrivals)
      edits_.insert(piece.text.begin(), arrive(std::exchange(positions, {arrival}), arrival));
    const BodyId body = scopes_.block(piece.block).body;
    if (const ptx::Instruction& jump = *piece.instructions.front(); piece.starts_turn && jump.guard)
      edits_.insert(piece.text.begin(), instrument::guard_text(jump) + note_position({body}));

    // The parameters are stored before their function is entered, and are shown then.
    if (std::ranges::any_of(positions, [&](const Position& position) { return position.body != body; })) return;
    pending_.merge(assigned_by(piece));
    if (!pending_.empty() && !assignment_goes_on(at)) {
      for (const std::size_t local : std::exchange(pending_, {}))
        edits_.insert(piece.text.end(), "\n" + show(local, ""));
    }
    if (std::ranges::any_of(piece.instructions, may_write_through_pointer))
      edits_.insert(piece.text.end(), "\n" + show_changes(piece.block, ""));
  }

  const ptx::Function& function_;
  Twin& twin_;
  FunctionScopes scopes_;
  Frame frame_;
  std::vector<Piece> pieces_;
  /// By local, and by position: their indices in the twin.
  std::vector<std::uint32_t> variables_;
  std::map<Position, std::uint32_t> lines_;
  std::map<Position, FunctionScopes::BlockId> blocks_;
  /// What %twin_where holds at each position.
  std::map<Position, std::uint32_t> numbers_;
  /// The locals that have been assigned and not yet shown.
  std::set<std::size_t> pending_;
  Edits edits_;
  std::vector<Mark> marks_;
};

}  // namespace

MarkedFunction mark_function(const ptx::Function& function, const UnitToMark& unit, Twin& twin) {
  const auto scope = unit.info.functions.find(function.name);
  if (scope == unit.info.functions.end()) return {std::string(function.text)};
  return Marker(function, scope->second, unit, twin).mark();
}

}  // namespace wg::twin

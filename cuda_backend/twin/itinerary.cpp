#include "cuda_backend/twin/itinerary.h"

#include <algorithm>
#include <utility>

#include "cuda_backend/ptx/flow_graph.h"

namespace wg::twin {
namespace {

using ptx::Instruction;

/// With its guard.
const char* start_of(const Instruction& instruction) {
  const char* start = instruction.guard ? instruction.guard->predicate.data() : instruction.text.data();
  while (instruction.guard && *start != '@') --start;
  return start;
}

bool is_plain_jump(const Instruction& instruction) { return ptx::jump_target(instruction) && !instruction.guard; }

bool is_return(const Instruction& instruction) {
  const auto* end = instruction.effect<ptx::End>();
  return end != nullptr && end->kind == ptx::End::Kind::Return && !instruction.guard;
}

/// Where branches meet, the compiler gathers their results with code that has no line. That seems to be on whichever
/// line the text before it is, and it does nothing that can be seen.
bool can_be_glue(const Instruction& instruction) {
  if (instruction.space() == ptx::StateSpace::Parameter && instruction.address() != nullptr) return true;
  return std::holds_alternative<ptx::Compute>(instruction.effects.front()) ||
         (slot_of(instruction) && instruction.is(Mnemonic::Ld));
}

class Itinerary {
 public:
  Itinerary(const ptx::Module& module, const ptx::Function& function, const FunctionScopes& scopes,
            const UnitSources& sources)
      : module_(module), function_(function), scopes_(scopes), sources_(sources) {}

  std::vector<Piece> make() && {
    cut_into_pieces();
    for (std::size_t at = 0; at < pieces_.size(); ++at) {
      for (const std::size_t target : targets_of(at)) pieces_[target].is_target = true;
    }
    for (std::size_t at = 0; at < pieces_.size(); ++at) find_turn(at);
    for (Piece& piece : pieces_) find_arrivals(piece);
    spread_origins();
    return std::move(pieces_);
  }

 private:
  void cut_into_pieces() {
    Piece open;
    const char* start = nullptr;
    int depth = 0;
    std::optional<std::size_t> location;
    const auto close = [&](const char* end) {
      if (open.instructions.empty()) return;
      const Instruction& first = *open.instructions.front();
      open.text = {start, end};
      open.block = scopes_.block_of(first);
      open.has_own_location = std::exchange(location, first.location) != first.location;
      pieces_.push_back(std::exchange(open, {}));
    };
    for (const ptx::Statement& statement : function_.body) {
      if (const auto* instruction = std::get_if<Instruction>(&statement)) {
        if (depth == 0) start = start_of(*instruction);
        open.instructions.push_back(instruction);
        piece_of_.push_back(pieces_.size());
        if (depth == 0) close(instruction->text.end());
      } else if (const auto* verbatim = std::get_if<ptx::Verbatim>(&statement)) {
        if (verbatim->text == "{" && depth++ == 0) start = verbatim->text.begin();
        if (verbatim->text == "}" && --depth == 0) close(verbatim->text.end());
      }
    }
  }

  [[nodiscard]] const Instruction& last_of(std::size_t piece) const { return *pieces_[piece].instructions.back(); }

  /// A loop within one piece is left out.
  [[nodiscard]] std::vector<std::size_t> targets_of(std::size_t piece) const {
    std::vector<std::size_t> targets;
    for (const Instruction* instruction : pieces_[piece].instructions) {
      const auto* jump = instruction->effect<ptx::Jump>();
      if (jump == nullptr) continue;
      for (const ptx::Jump::Target& target : jump->targets) {
        if (target.instruction >= piece_of_.size()) continue;
        if (piece_of_[target.instruction] != piece || pieces_[piece].instructions.size() == 1)
          targets.push_back(piece_of_[target.instruction]);
      }
    }
    return targets;
  }

  [[nodiscard]] bool falls_through(std::size_t piece) const {
    const Instruction& last = last_of(piece);
    return pieces_[piece].instructions.size() > 1 || last.guard ||
           (last.effect<ptx::Jump>() == nullptr && last.effect<ptx::End>() == nullptr);
  }

  [[nodiscard]] ptx::Location location_of(const Piece& piece) const {
    const std::optional<std::size_t> index = piece.instructions.front()->location;
    return index ? module_.locations[*index] : ptx::Location{};
  }

  /// Column 0 is the code that sets up the frame.
  [[nodiscard]] Statements::Line line_of(const Piece& piece) const {
    const ptx::Location location = location_of(piece);
    return location.column == 0 ? Statements::Line{} : sources_.line(location.file, location.line);
  }

  /// The turn of a `for` starts with its increment, which the body jumps to. Any other starts with the jump back.
  void find_turn(std::size_t at) {
    const std::vector<std::size_t> targets = targets_of(at);
    if (targets.size() != 1 || targets.front() > at || pieces_[at].instructions.size() > 1) return;
    if (scopes_.block(pieces_[at].block).hidden_at) return;
    std::size_t increment = at;
    while (!pieces_[increment].is_target) --increment;
    // The `for` itself may be hidden in a macro.
    const Statements::Line line = line_of(pieces_[at]);
    const bool has_increment = increment > targets.front() + 1 && increment < at && is_plain_jump(last_of(at)) &&
                               line.first == line_of(pieces_[targets.front()]).first && !line.has_while &&
                               !last_of(increment - 2).guard;
    if (!has_increment) {
      pieces_[at].starts_turn = true;
      return;
    }
    for (std::size_t from = targets.front(); from < increment; ++from) {
      if (targets_of(from) == std::vector{increment}) pieces_[from].starts_turn = true;
    }
  }

  void find_arrivals(Piece& piece) const {
    const FunctionScopes::Block& block = scopes_.block(piece.block);
    const Instruction& first = *piece.instructions.front();
    const Statements::Line line = line_of(piece);
    const bool only_leaves = piece.instructions.size() == 1 && (is_plain_jump(first) || is_return(first));
    const bool counts = only_leaves
                            ? piece.has_own_location && line.jumps && !block.hidden_at
                            : piece.has_own_location ||
                                  !std::ranges::all_of(piece.instructions, [](auto* one) { return can_be_glue(*one); });
    if (counts && block.hidden_at) piece.arrivals.push_back(*block.hidden_at);
    if (counts && !block.hidden_at && line.first != 0)
      piece.arrivals.push_back({block.body, sources_.index_of(location_of(piece).file), line.first});
    if (piece.starts_turn && !first.guard) piece.arrivals.push_back({block.body});
    if (only_leaves && is_return(first)) piece.arrivals.push_back({function_.is_kernel ? kOwnBody : kOutside});
  }

  void spread_origins() {
    std::vector<std::size_t> open;
    const auto add = [&](std::size_t piece, const std::set<Position>& positions) {
      if (piece >= pieces_.size()) return;
      std::set<Position>& origins = pieces_[piece].origins;
      const std::size_t before = origins.size();
      origins.insert(positions.begin(), positions.end());
      if (origins.size() != before) open.push_back(piece);
    };
    add(0, {Position{}});
    while (!open.empty()) {
      const std::size_t at = open.back();
      open.pop_back();
      const Piece& piece = pieces_[at];
      const std::set<Position> after = piece.arrivals.empty() ? piece.origins : std::set{piece.arrivals.back()};
      if (falls_through(at)) add(at + 1, after);
      for (const std::size_t target : targets_of(at))
        add(target, piece.starts_turn ? std::set{Position{scopes_.block(piece.block).body}} : after);
    }
  }

  const ptx::Module& module_;
  const ptx::Function& function_;
  const FunctionScopes& scopes_;
  const UnitSources& sources_;
  std::vector<Piece> pieces_;
  /// By Instruction::index.
  std::vector<std::size_t> piece_of_;
};

}  // namespace

std::vector<Piece> itinerary_of(const ptx::Module& module, const ptx::Function& function, const FunctionScopes& scopes,
                                const UnitSources& sources) {
  return Itinerary(module, function, scopes, sources).make();
}

}  // namespace wg::twin

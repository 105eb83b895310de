#include "cuda_backend/cpu/execute/matrices.h"

#include <algorithm>

#include "core/analysis/matrix/shared_tile.h"
#include "cuda_backend/cpu/decode/matrix_work.h"
#include "cuda_backend/cpu/execute/access/shared_places.h"

namespace wg::engine::cpu {
namespace {

class MatrixRun {
 public:
  MatrixRun(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn)
      : op_(op),
        lanes_(lanes),
        warp_(warp),
        turn_(turn),
        work_(*turn.launch.program->matrices[op.target]),
        offsets_(turn.launch.program->long_operands.data() + op.other) {}

  void unpack() {
    std::array<std::byte, TileMover::kMostBytes> moved;
    for_each_part(moved.data(), [](std::byte* part, std::byte* word, auto bytes) { std::memcpy(part, word, bytes); });
    work_.mover->unpack(moved.data(), next(work_.mover->fragment().registers));
  }

  void pack() {
    std::array<std::byte, TileMover::kMostBytes> moved;
    work_.mover->pack(next(work_.mover->fragment().registers), moved.data());
    for_each_part(moved.data(), [](std::byte* part, std::byte* word, auto bytes) { std::memcpy(word, part, bytes); });
  }

  void transpose() {
    const RegistersOut from = next(1);
    const RegistersOut to = next(1);
    with_trace(from, to, sizeof(U32), [&] { work_.mover->unpack(from.front(), to); });
  }

  void multiply() {
    const ProductForm& form = work_.multiplier->form();
    const RegistersOut a = next(form.a.registers);
    const RegistersOut b = next(form.b.registers);
    const RegistersOut c = next(form.c.registers);
    const RegistersOut d = next(form.d.registers);
    with_trace({a.data(), d.data()}, d, form.d.register_bytes(), [&] { work_.multiplier->multiply(a, b, c, d); });
  }

  void multiply_in_group() {
    const ProductForm& form = work_.multiplier->form();
    const U32 lane = std::countr_zero(lanes_);
    const RegistersOut given = next(3);
    const TracedProduct product{.a = read_lane<U64>(given[0], lane),
                                .b = read_lane<U64>(given[1], lane),
                                .a_is_shared = work_.a_is_shared ? 1U : 0U,
                                .accumulates = read_predicate(given[2]) >> lane & 1,
                                .transposes_a = work_.transposes_a ? 1U : 0U,
                                .transposes_b = work_.transposes_b ? 1U : 0U};
    const auto [lowest, highest] = std::ranges::minmax(pieces_read(form, product, warp_.number()));
    static_cast<void>(check_shared_bounds({turn_.block.rank, lowest}, highest - lowest + kSwizzlePieceBytes, {}, op_,
                                          lanes_, warp_, turn_));
    const RegistersOut d = next(form.d.registers);
    work_.multiplier->multiply({product, work_.negates_a, work_.negates_b, warp_.number(), turn_.block.shared},
                               next(work_.a_is_shared ? 0 : form.a.registers), d);
    ++turn_.block.products[warp_.number()];
    std::array<U32, std::size_t{kWarpSize} * kWordsOf<TracedProduct>> words;
    for (U32 each = 0; each < kWarpSize; ++each)
      std::memcpy(&words[each * kWordsOf<TracedProduct>], &product, sizeof product);
    warp_.note_operands(turn_, op_.site, lanes_, {}, words);
  }

 private:
  /// A product of 256 columns has 128 for D.
  static constexpr std::size_t kMostRegisters = 160;

  /// The next so many operands.
  RegistersOut next(std::size_t count) {
    const std::span registers = std::span(registers_).subspan(taken_, count);
    for (std::byte*& each : registers) each = warp_.registers() + offsets_[taken_++];
    return registers;
  }

  /// Calls `move` for each lane of the next operands, with its place among the moved bytes and that in its register.
  template <class Move>
  void for_each_part(std::byte* moved, Move move) {
    for (U32 request = 0; request < work_.requests; ++request) {
      std::byte* part = moved + request * work_.lanes * work_.lane_bytes;
      for (std::byte* words : next(work_.parts_of_a_request())) {
        const auto move_lanes = [&](auto bytes) {
          for (U32 lane = 0; lane < work_.lanes; ++lane)
            move(part + lane * work_.lane_bytes, words + lane * sizeof(U32), bytes);
        };
        // A size that the compiler knows is copied in line.
        work_.lane_bytes >= sizeof(U32) ? move_lanes(std::integral_constant<std::size_t, sizeof(U32)>())
                                        : move_lanes(work_.lane_bytes);
        part += sizeof(U32);
      }
    }
  }

  /// Counts and traces what `work` does. It may change its inputs.
  template <class Work>
  void with_trace(RegistersOut inputs, RegistersOut results, U32 register_bytes, Work work) {
    const U32 lane_words = warp_.trace() ? turn_.launch.sites[op_.site].operand_words : 0;
    std::vector<U32> words(std::size_t{kWarpSize} * lane_words);
    std::size_t at = 0;
    const auto keep = [&](RegistersOut registers) {
      for (const std::byte* each : lane_words != 0 ? registers : RegistersOut()) {
        for (U32 lane = 0; lane < kWarpSize; ++lane)
          std::memcpy(&words[lane * lane_words + at], each + lane * register_bytes, register_bytes);
        at += register_bytes / sizeof(U32);
      }
    };
    keep(inputs);
    work();
    keep(results);
    warp_.note_operands(turn_, op_.site, lanes_, {}, words);
  }

  const Op& op_;
  LaneMask lanes_;
  WarpState& warp_;
  const Turn& turn_;
  const MatrixWork& work_;
  const U32* offsets_;
  std::array<std::byte*, kMostRegisters> registers_;
  std::size_t taken_ = 0;
};

}  // namespace

void execute_matrix(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn) {
  MatrixRun run(op, lanes, warp, turn);
  switch (static_cast<MatrixStep>(op.operands.mode)) {
    case MatrixStep::Meet:
      return;
    case MatrixStep::Unpack:
      return run.unpack();
    case MatrixStep::Pack:
      return run.pack();
    case MatrixStep::Transpose:
      return run.transpose();
    case MatrixStep::Multiply:
      return run.multiply();
    case MatrixStep::MultiplyInGroup:
      return run.multiply_in_group();
  }
}

}  // namespace wg::engine::cpu

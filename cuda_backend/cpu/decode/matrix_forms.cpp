// The instructions of the tensor cores. A tile's requests become ordinary loads and stores.
#include <memory>

#include "core/analysis/matrix/tile_requests.h"
#include "cuda_backend/cpu/decode/forms.h"
#include "cuda_backend/cpu/decode/matrix_work.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

class MatrixDecoder {
 public:
  MatrixDecoder(const Instruction& instruction, const ptx::Matrix& matrix, RoutineWriter& writer)
      : instruction_(instruction), matrix_(matrix), writer_(writer), work_(std::make_shared<MatrixWork>()) {
    writer.program().matrices.push_back(work_);
  }

  void move_rows() {
    constexpr std::uint32_t kRowBytes = 16;
    find_mover();
    work_->lanes = static_cast<std::uint32_t>(work_->mover->moved_bytes()) / kRowBytes;
    work_->lane_bytes = kRowBytes;
    move(matrix_.kind == ptx::Matrix::Kind::StoreRows,
         [&](Code code, std::uint32_t) { return access_op(code, instruction_, *matrix_.place, writer_); });
  }

  void move_tile() {
    const TileRequests tile = required(tile_requests(instruction_.opcode()));
    find_mover();
    work_->requests = static_cast<std::uint32_t>(tile.requests.size());
    work_->lanes = tile.lanes;
    work_->lane_bytes = tile.lane_bytes;
    const Value stride = instruction_.operands.size() > 2 ? writer_.input(instruction_.operands[2], kWord).value
                                                          : word(tile.usual_stride);
    const Value pitch = tile.element_bits < 8
                            ? writer_.prepare("div.u32", Width::Narrow, {stride, word(8 / tile.element_bits)})
                            : writer_.prepare("mul.lo.u32", Width::Narrow, {stride, word(tile.element_bits / 8)});
    std::optional<Value> first;
    move(matrix_.kind == ptx::Matrix::Kind::StoreTile, [&](Code code, std::uint32_t request) {
      auto [op, base] = access_op(code, instruction_, *matrix_.place, writer_);
      if (!first) {
        first = moved(writer_.in_layout(base.value, Width::Wide), by_lane(tile, &TileOffset::bytes), word(1));
        first = moved(*first, by_lane(tile, &TileOffset::strides), pitch);
      }
      const TileOffset offset = tile.requests[request];
      op.is_wide = true;
      op.offset += offset.bytes;
      return std::pair(op, DraftOperand{offset.strides == 0 ? *first : moved(*first, word(offset.strides), pitch)});
    });
  }

  void transpose() {
    find_mover();
    add_registers(instruction_.operands[1], work_->mover->fragment(), false);
    add_registers(instruction_.operands[0], work_->mover->fragment(), true);
    add(MatrixStep::Transpose);
  }

  void multiply() {
    const ProductForm form = required(product_form(instruction_.opcode()));
    work_->multiplier.emplace(form);
    if (form.by_warpgroup) return multiply_in_group(form);
    const std::vector<Operand>& operands = instruction_.operands;
    if (operands.size() != 4) refuse(instruction_);
    add_registers(operands[1], form.a, false);
    add_registers(operands[2], form.b, false);
    add_registers(operands[3], form.c, false);
    add_registers(operands[0], form.d, true);
    add(MatrixStep::Multiply);
  }

 private:
  template <class Form>
  [[nodiscard]] Form required(std::optional<Form> form) const {
    if (!form || writer_.site(0) == kNoSite) refuse(instruction_);
    return std::move(*form);
  }

  void find_mover() { work_->mover = required(TileMover::of(instruction_.opcode())); }

  [[nodiscard]] Value word(std::uint32_t value) const { return writer_.constant(Width::Narrow, value); }

  [[nodiscard]] Value moved(Value address, Value steps, Value step_bytes) const {
    return writer_.prepare("mad.wide.u32", Width::Wide, {steps, step_bytes, address});
  }

  [[nodiscard]] Value by_lane(const TileRequests& tile, std::uint32_t TileOffset::* part) const {
    std::uint64_t weights = 0;
    for (std::size_t bit = 0; bit < tile.lane_bits.size(); ++bit)
      weights |= std::uint64_t{tile.lane_bits[bit].*part} << bit * kLaneWeightBits;
    return writer_.preset(Width::Narrow, {Source::LaneWeights, weights});
  }

  void add_registers(const Operand& operand, const Fragment& fragment, bool are_results) {
    const bool is_real = fragment.type == ElementType::F32 || fragment.type == ElementType::F64;
    ptx::Type type = fragment.register_bytes() == 8 ? kDoubleWord : kWord;
    if (is_real) type.kind = ptx::Type::Kind::Float;
    if (operand.components().size() != fragment.registers) refuse(instruction_);
    for (const Operand& part : operand.components())
      operands_.push_back(are_results ? writer_.result(part, type) : writer_.input(part, type));
  }

  /// With the operands that have been added since the last.
  void add(MatrixStep step) {
    writer_.add_part({.code = Code::Matrix,
                      .operands = {.mode = static_cast<std::uint32_t>(step)},
                      .site = writer_.site(0),
                      .target = static_cast<std::uint32_t>(writer_.program().matrices.size() - 1)},
                     std::exchange(operands_, {}));
  }

  /// `access_of` is as access_op(), for each request in turn.
  template <class AccessOf>
  void move(bool stores, const AccessOf& access_of) {
    const std::uint32_t parts = work_->parts_of_a_request();
    const auto rearrange = [&] {
      if (stores) add_registers(instruction_.operands[1], work_->mover->fragment(), false);
      for (std::uint32_t part = 0; part < work_->requests * parts; ++part)
        operands_.push_back({writer_.scratch(part), stores});
      if (!stores) add_registers(instruction_.operands[0], work_->mover->fragment(), true);
      add(stores ? MatrixStep::Pack : MatrixStep::Unpack);
    };
    stores ? rearrange() : add(MatrixStep::Meet);
    std::optional<Value> only;
    if (work_->lanes < kWarpSize) {
      only = writer_.prepare("setp.lt.u32", Width::Predicate,
                             {writer_.preset(Width::Narrow, {Source::Lane}), word(work_->lanes)});
    }
    for (std::uint32_t request = 0; request < work_->requests; ++request) {
      auto [op, address] = access_of(stores ? Code::Store : Code::Load, request);
      op.component_bytes = static_cast<std::uint8_t>(work_->part_bytes());
      op.components = static_cast<std::uint8_t>(parts);
      op.site = writer_.site(0);
      std::vector operands{address};
      for (std::uint32_t part = 0; part < parts; ++part)
        operands.push_back({writer_.scratch(request * parts + part), !stores});
      writer_.add_part(op, std::move(operands), only);
    }
    if (!stores) rearrange();
  }

  /// `d, a, b, accumulates {, a's sign, b's sign {{, transposes a}, transposes b}}`.
  void multiply_in_group(const ProductForm& form) {
    const std::vector<Operand>& operands = instruction_.operands;
    if (operands.size() < 4) refuse(instruction_);
    const auto is = [&](std::size_t index, std::int64_t value) {
      if (index >= operands.size()) return false;
      if (!operands[index].number()) refuse(instruction_);
      return *operands[index].number() == value;
    };
    work_->a_is_shared = operands[1].kind != Operand::Kind::Group;
    work_->negates_a = is(4, -1);
    work_->negates_b = is(5, -1);
    work_->transposes_a = work_->a_is_shared && is(6, 1);
    work_->transposes_b = is(work_->a_is_shared ? 7 : 6, 1);
    operands_ = {
        work_->a_is_shared ? writer_.input(operands[1], kDoubleWord) : DraftOperand{writer_.constant(Width::Wide, 0)},
        writer_.input(operands[2], kDoubleWord), writer_.input(operands[3], kPredicate)};
    add_registers(operands[0], form.d, true);
    if (!work_->a_is_shared) add_registers(operands[1], form.a, false);
    // D is read too, so its registers must keep their values until here.
    add_registers(operands[0], form.d, false);
    add(MatrixStep::MultiplyInGroup);
  }

  const Instruction& instruction_;
  const ptx::Matrix& matrix_;
  RoutineWriter& writer_;
  std::shared_ptr<MatrixWork> work_;
  std::vector<DraftOperand> operands_;
};

}  // namespace

void add_ops(const Instruction& instruction, const ptx::Matrix& matrix, RoutineWriter& writer) {
  if (matrix.unit == ptx::Matrix::Unit::TensorMemory) refuse(instruction);
  MatrixDecoder decoder(instruction, matrix, writer);
  switch (matrix.kind) {
    case ptx::Matrix::Kind::LoadTile:
    case ptx::Matrix::Kind::StoreTile:
      return decoder.move_tile();
    case ptx::Matrix::Kind::LoadRows:
    case ptx::Matrix::Kind::StoreRows:
      return decoder.move_rows();
    case ptx::Matrix::Kind::Transpose:
      return decoder.transpose();
    case ptx::Matrix::Kind::Multiply:
      return decoder.multiply();
    // Products are carried out at once, so there is nothing for wgmma.fence to order.
    case ptx::Matrix::Kind::Upkeep:
      return;
  }
}

}  // namespace wg::engine::cpu

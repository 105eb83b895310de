#include "cuda_backend/instrument/clones/matrix_probes.h"

#include <fmt/format.h>

#include <climits>
#include <cstddef>

#include "core/analysis/matrix/tile_requests.h"
#include "core/trace/operands.h"
#include "cuda_backend/instrument/clones/probe_calls.h"
#include "cuda_backend/instrument/clones/ptx_text.h"

namespace wg::instrument {
namespace {

constexpr std::uint32_t kRowsOfMatrix = 8;

/// Sets %wg_offset to `base` and so many of %wg_stride.
std::string offset_value(TileOffset offset, std::string_view base) {
  return fmt::format("mad.lo.u64 %wg_offset, %wg_stride, {}, {}; add.u64 %wg_offset, %wg_offset, {};\n", offset.strides,
                     base, offset.bytes);
}

/// Moves %wg_address from the start of a tile to the lane's own bytes, and sets %wg_stride to the bytes of a stride.
std::string place_in_tile(const ptx::Instruction& instruction, const TileRequests& tile) {
  const std::string stride =
      instruction.operands.size() > 2 ? std::string(instruction.operands[2].text) : std::to_string(tile.usual_stride);
  std::string text = fmt::format("mul.wide.u32 %wg_stride, {}, {}; div.u64 %wg_stride, %wg_stride, {};\n", stride,
                                 tile.element_bits, CHAR_BIT);
  for (std::size_t bit = 0; bit < tile.lane_bits.size(); ++bit) {
    text += offset_value(tile.lane_bits[bit], "%wg_address") +
            fmt::format(
                "and.b32 %wg_bit_set, %wg_lane, {}; setp.ne.b32 %wg_proceed, %wg_bit_set, 0;\n"
                "selp.b64 %wg_address, %wg_offset, %wg_address, %wg_proceed;\n",
                1U << bit);
  }
  return text;
}

/// Those of ldmatrix and stmatrix are one, at the lanes' own addresses.
TileRequests requests_of(const ProbedSite& probed, const ptx::Matrix& matrix) {
  if (matrix.kind == ptx::Matrix::Kind::LoadTile || matrix.kind == ptx::Matrix::Kind::StoreTile)
    return tile_requests(probed.site.opcode).value();
  return {.lanes = kRowsOfMatrix * matrix.count, .requests = {TileOffset{}}};
}

/// A trace gets the bytes in memory: before a load, and after a store.
std::string probed_matrix_access(const ProbedSite& probed, const ptx::Matrix& matrix) {
  const ptx::Instruction& instruction = probed.instruction;
  const Site& site = probed.site;
  const TileRequests tile = requests_of(probed, matrix);
  std::string text = fmt::format(
      ".reg .b32 %wg_lane, %wg_bit_set; .reg .b64 %wg_stride, %wg_offset, %wg_first, %wg_slots<{}>;\n"
      ".reg .pred %wg_gives, %wg_good; mov.b32 %wg_lane, %laneid; mov.b64 %wg_stride, 0;\n",
      tile.requests.size());
  text += guard_value(instruction) + address_value(probed, *matrix.place);
  if (tile.element_bits != 0) text += place_in_tile(instruction, tile);
  text += fmt::format(
      "mov.b64 %wg_first, %wg_address; setp.ge.u32 %wg_gives, %wg_lane, {}; setp.ne.b32 %wg_good, %wg_guard, 0;\n"
      "selp.b32 %wg_guard, 0, %wg_guard, %wg_gives;\n",
      tile.lanes);
  std::string values;
  for (std::size_t index = 0; index < tile.requests.size(); ++index) {
    const std::string address = offset_value(tile.requests[index], "%wg_first");
    const std::string slot = fmt::format("%wg_slots{}", index);
    text += address + "mov.b64 %wg_address, %wg_offset;\n" + access_call(probed) +
            fmt::format(
                "selp.b64 {}, %wg_slot, 0, %wg_proceed; setp.eq.or.b32 %wg_proceed, %wg_guard, 0, %wg_proceed;\n"
                "and.pred %wg_good, %wg_good, %wg_proceed;\n",
                slot);
    values += address + trace_memory(site.space, slot, "%wg_offset", std::to_string(site.bytes));
  }
  const std::string itself =
      fmt::format("vote.sync.all.pred %wg_good, %wg_good, %wg_present;\n@%wg_good {}\n", instruction.text);
  if (site.kind == SiteKind::Store) return text + itself + "bar.warp.sync %wg_present;\n" + values;
  return text + values + cleared_result(instruction, *instruction.result(), probed.scope) + itself;
}

std::string store_word(std::size_t offset, std::string_view value, std::uint32_t bits = 32) {
  return fmt::format("@%wg_traced st.global.b{} [%wg_slot+{}], {};\n", bits, offset, value);
}

/// `wgmma d, a, b, scale-d {, scale-a, scale-b {, {trans-a,} trans-b}}`. A sparse one has two more after `b`.
std::string trace_warpgroup_product(const ptx::Instruction& instruction) {
  const std::vector<ptx::Operand>& operands = instruction.operands;
  const bool a_is_shared = operands[1].kind != ptx::Operand::Kind::Group;
  const std::size_t scale = instruction.has(Modifier::Sp) ? 5 : 3;
  std::string text = store_word(offsetof(TracedProduct, b), operands[2].text, 64);
  if (a_is_shared) {
    text += store_word(offsetof(TracedProduct, a), operands[1].text, 64) +
            store_word(offsetof(TracedProduct, a_is_shared), "1");
  }
  if (scale >= operands.size()) return text;
  text += operands[scale].number() ? fmt::format("mov.b32 %wg_guard, {};\n", operands[scale].text)
                                   : fmt::format("selp.b32 %wg_guard, 1, 0, {};\n", operands[scale].text);
  text += store_word(offsetof(TracedProduct, accumulates), "%wg_guard");
  if (operands.size() <= scale + 3) return text;
  if (a_is_shared) text += store_word(offsetof(TracedProduct, transposes_a), operands[scale + 3].text);
  return text + store_word(offsetof(TracedProduct, transposes_b), operands.back().text);
}

std::string probed_product(const ProbedSite& probed, const ptx::Matrix& matrix) {
  const ptx::Instruction& instruction = probed.instruction;
  std::string text = guard_value(instruction) + event_call(probed, "%wg_guard", "0") + read_result();
  if (matrix.unit == ptx::Matrix::Unit::Warpgroup)
    return text + trace_warpgroup_product(instruction) + guarded_text(instruction);
  if (probed.site.operand_words == 0) return text + guarded_text(instruction);
  const std::uint32_t bits = instruction.has(Modifier::F64) ? 64 : 32;
  std::size_t offset = 0;
  const auto trace = [&](const ptx::Operand& operand) {
    for (const ptx::Operand& part : operand.components())
      text += store_word(std::exchange(offset, offset + bits / CHAR_BIT), part.text, bits);
  };
  std::ranges::for_each(std::span(instruction.operands).subspan(1), trace);
  text += guarded_text(instruction);
  trace(instruction.operands.front());
  return text;
}

}  // namespace

std::string probed_matrix(const ProbedSite& probed) {
  const ptx::Matrix& matrix = *probed.instruction.effect<ptx::Matrix>();
  // ptxas may leave it to the instruction to bring the lanes together.
  return guard_text(probed.instruction) + "bar.warp.sync -1;\n" + take_lanes() +
         (matrix.place ? probed_matrix_access(probed, matrix) : probed_product(probed, matrix));
}

}  // namespace wg::instrument

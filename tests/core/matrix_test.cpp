// The matrix library against what ptxas assembles and what an H100 works out, and swizzles on made-up traces.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>
#include <set>
#include <sstream>

#include "core/analysis/matrix/multiplier.h"
#include "core/analysis/matrix/shared_tile.h"
#include "core/analysis/matrix/swizzle.h"
#include "core/analysis/matrix/tile_mover.h"
#include "core/analysis/matrix/tile_requests.h"
#include "core/explain/layout_advice.h"

namespace wg::test {
namespace {

using TableRow = std::vector<std::string>;

std::vector<TableRow> matrix_table(const std::string& name) {
  std::ifstream file(WG_SOURCE_DIR "/tests/truth/" + name);
  std::vector<TableRow> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
  }
  return {rows.begin() + 1, rows.end()};
}

/// As the table has them: "1,0 2,0".
template <class Pairs>
std::string pairs_text(const Pairs& pairs) {
  std::string text;
  for (const auto& [first, second] : pairs)
    text += (text.empty() ? "" : " ") + std::to_string(first) + "," + std::to_string(second);
  return text.empty() ? "-" : text;
}

std::vector<std::byte> bytes_of_hex(const std::string& hex) {
  std::vector<std::byte> bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2)
    bytes.push_back(static_cast<std::byte>(std::stoi(hex.substr(at, 2), nullptr, 16)));
  return bytes;
}

std::vector<std::byte*> registers_in(std::vector<std::byte>& bytes, const Fragment& fragment) {
  std::vector<std::byte*> registers(fragment.registers);
  for (std::size_t reg = 0; reg < registers.size(); ++reg)
    registers[reg] = &bytes.at(reg * kWarpSize * fragment.register_bytes());
  return registers;
}

TEST(WmmaTiles, HaveTheRequestsAndFragmentsOfTheMachineCode) {
  const std::vector<TableRow> rows = matrix_table("wmma_tiles.tsv");
  ASSERT_EQ(rows.size(), 180);
  for (const TableRow& row : rows) {
    SCOPED_TRACE(row[0]);
    const std::optional<TileForm> form = tile_form(row[0]);
    ASSERT_TRUE(form);
    TileRequests tile = tile_requests(*form);
    EXPECT_EQ(std::to_string(tile.lane_bytes), row[1]);
    EXPECT_EQ(pairs_text(std::span(tile.lane_bits).first(std::countr_zero(tile.lanes))), row[2]);
    std::ranges::sort(tile.requests, {}, [](TileOffset offset) { return std::pair(offset.strides, offset.bytes); });
    EXPECT_EQ(pairs_text(tile.requests), row[3]);
    const Fragment& fragment = form->fragment;
    EXPECT_EQ(pairs_text(fragment.lane_bits), row[4]);
    // The machine code tells of whole bytes only.
    const std::size_t in_a_byte = std::countr_zero(std::max(8 / bits_of(fragment.type), 1U));
    const std::size_t bits = std::countr_zero(fragment.registers * fragment.parts());
    EXPECT_EQ(pairs_text(std::span(fragment.slot_bits).subspan(in_a_byte, bits - in_a_byte)), row[5]);
  }
}

TEST(WmmaTiles, ReachTheRegistersThatTheirFragmentsName) {
  for (const TableRow& row : matrix_table("wmma_tiles.tsv")) {
    SCOPED_TRACE(row[0]);
    const TileForm form = *tile_form(row[0]);
    const TileRequests tile = tile_requests(form);
    const TileMover mover = *TileMover::of(row[0]);
    const Fragment& fragment = form.fragment;
    const auto memory = [](TileOffset at) { return static_cast<std::byte>(37 * at.strides + at.bytes); };
    std::vector<std::byte> moved;
    for (std::size_t request = 0; request < tile.requests.size(); ++request) {
      for (std::uint32_t lane = 0; lane < tile.lanes; ++lane) {
        const TileOffset first = tile.offset(request, lane);
        for (std::uint32_t byte = 0; byte < tile.lane_bytes; ++byte)
          moved.push_back(memory({first.strides, first.bytes + byte}));
      }
    }
    ASSERT_EQ(moved.size(), mover.moved_bytes());
    std::vector<std::byte> held(TileMover::kMostBytes);
    const std::vector<std::byte*> registers = registers_in(held, fragment);
    mover.unpack(moved.data(), registers);
    for (std::uint32_t index = 0; index < fragment.rows * fragment.columns; ++index) {
      const TileCell cell{index / fragment.columns, index % fragment.columns};
      const Holder holder = fragment.holder_of(cell);
      ASSERT_EQ(fragment.cell_of(holder), cell);
      ASSERT_EQ(registers[holder.reg][holder.lane * fragment.register_bytes() + holder.part * tile.element_bits / 8],
                memory(offset_in(form, cell)));
    }
    std::vector<std::byte> stored(moved.size());
    mover.pack(registers, stored.data());
    EXPECT_EQ(stored, moved);
  }
}

TEST(Products, AreAnH100sOrDifferOnlyInTheLastBitsOfTheLargestSum) {
  const std::vector<TableRow> rows = matrix_table("matrix_products.tsv");
  ASSERT_EQ(rows.size(), 11);
  for (const TableRow& row : rows) {
    SCOPED_TRACE(row[0]);
    const ProductForm form = product_form(row[0]).value();
    std::vector<std::byte> a = bytes_of_hex(row[2]), b = bytes_of_hex(row[3]), sums = bytes_of_hex(row[4]);
    const std::vector<std::byte> expected = bytes_of_hex(row[5]);
    const std::vector<std::byte*> d = registers_in(sums, form.d);
    Multiplier(form).multiply(registers_in(a, form.a), registers_in(b, form.b), d, d);
    if (row[1] == "same") {
      EXPECT_EQ(sums, expected);
      continue;
    }
    std::vector<float> own(sums.size() / sizeof(float)), measured(own.size());
    std::memcpy(own.data(), sums.data(), sums.size());
    std::memcpy(measured.data(), expected.data(), sums.size());
    const float largest = std::abs(std::ranges::max(measured, {}, [](float sum) { return std::abs(sum); }));
    EXPECT_THAT(own, testing::Pointwise(testing::FloatNear(2e-7F * largest), measured));
  }
}

TEST(Products, OfAFormThatIsNotKnownAreNotGuessedAt) {
  for (const char* opcode :
       {"mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32", "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32",
        "mma.sync.aligned.m8n8k4.row.col.rz.f64.f64.f64.f64", "mma.sync.aligned.m16n8k16.row.col.f32.s8.s8.f32",
        "mma.sync.aligned.m4096n8k16.row.col.f32.f16.f16.f32", "wgmma.mma_async.sync.aligned.m64n264k16.f32.f16.f16",
        "wgmma.mma_async.", "mma.", ""}) {
    EXPECT_FALSE(product_form(opcode)) << opcode;
  }
  EXPECT_FALSE(tile_form("wmma.load.a.sync.aligned.col.m8n8k32.s4"));
  EXPECT_FALSE(tile_form("wmma.load.c.sync.aligned.row.m64n64k16.f32"));
  EXPECT_FALSE(rows_form("ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8"));
  EXPECT_EQ(product_form("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32")->flops(), 2 * 16 * 16 * 16);
}

TEST(Products, OfAWarpgroupReadEachPieceOfTheirTilesOnce) {
  const ProductForm form = product_form("wgmma.mma_async.sync.aligned.m64n24k16.f32.f16.f16").value();
  EXPECT_EQ(form.flops(), 2 * 16 * 24 * 16);
  // Both are swizzled by 128 bytes, with 1,024 from each eight rows to the next.
  constexpr std::uint64_t kLayout = std::uint64_t{1} << 62 | std::uint64_t{64} << 32;
  const TracedProduct product{.a = kLayout, .b = kLayout | 8192 / 16, .a_is_shared = 1};
  const std::vector<std::uint32_t> pieces = pieces_read(form, product, 6);
  EXPECT_EQ(std::set(pieces.begin(), pieces.end()).size(), 2 * (16 + 24));
  EXPECT_THAT(std::span(pieces).first(4), testing::ElementsAre(4096, 4096 + 16, 4096 + 128 + 16, 4096 + 128));
  EXPECT_EQ(pieces[32], 8192);
  EXPECT_EQ(pieces_read(form, {.b = product.b}, 6).size(), 2 * 24);
}

/// A tile of halves that is filled row by row, and then read by ldmatrix. `place` gives a piece's bytes in its row.
template <class Place>
ArrayRequests tile_traffic(const Array& tile, Place place) {
  const std::uint64_t pieces = tile.extents[1] / 8;
  ArrayRequests all{.array = &tile};
  const auto add = [&](SiteKind kind, auto row_of, auto piece_of) {
    Request& request = all.requests.emplace_back(
        Request{.space = Space::Shared, .kind = kind, .bytes = 16, .mask = ~0U, .by_rows = kind == SiteKind::Load});
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane)
      request.addresses[lane] = tile.base + 16 * (row_of(lane) * pieces + place(row_of(lane), piece_of(lane)));
    all.cost += cost_of(request);
  };
  for (std::uint64_t first = 0; first < 16 * pieces; first += kWarpSize)
    add(
        SiteKind::Store, [&](auto lane) { return (first + lane) / pieces; },
        [&](auto lane) { return (first + lane) % pieces; });
  for (std::uint64_t left = 0; left + 1 < pieces; left += 2)
    add(SiteKind::Load, [](auto lane) { return lane % 16; }, [&](auto lane) { return left + lane / 16; });
  return all;
}

Array tile_of_halves(std::uint64_t columns) {
  return {.name = "tile",
          .type = "__half",
          .element_bytes = 2,
          .rank = 2,
          .space = Space::Shared,
          .base = 1024,
          .bytes = 16 * columns * 2,
          .origin = 1024,
          .extents = {16, columns}};
}

TEST(Swizzles, AreOfferedForEachLengthOfRowAndKnownAgainWhenTheyAreUsed) {
  for (const auto& [columns, code] :
       {std::pair(16, "column ^ (row / 4 % 2 * 8)"), std::pair(32, "column ^ (row / 2 % 4 * 8)"),
        std::pair(64, "column ^ (row % 8 * 8)"), std::pair(128, "column ^ (row % 8 * 8)")}) {
    SCOPED_TRACE(columns);
    const Array tile = tile_of_halves(columns);
    const ArrayRequests plain = tile_traffic(tile, [](std::uint64_t, std::uint64_t piece) { return piece; });
    EXPECT_FALSE(swizzle_in(plain));
    const SwizzleAdvice advice = find_swizzle(plain, plain.requests.back()).value();
    EXPECT_EQ(swizzle_text(advice.swizzle, tile), code);
    EXPECT_EQ(advice.wavefronts, 4);
    EXPECT_FALSE(advice.conflicts_remain);

    const std::uint64_t rows_a_line = std::max(64 / columns, 1);
    const ArrayRequests swizzled = tile_traffic(
        tile, [&](std::uint64_t row, std::uint64_t piece) { return piece ^ (row / rows_a_line % (8 / rows_a_line)); });
    EXPECT_EQ(swizzled.cost.cost, swizzled.cost.ideal);
    EXPECT_EQ(swizzle_in(swizzled), advice.swizzle);
    EXPECT_FALSE(find_swizzle(swizzled, swizzled.requests.back()));
  }
  const Array padded = tile_of_halves(72);
  EXPECT_FALSE(swizzle_in(tile_traffic(padded, [](std::uint64_t, std::uint64_t piece) { return piece; })));
}

TEST(Swizzles, AreOfferedOnlyAsFarAsTheInstructionsAllow) {
  const Array tile = tile_of_halves(64);
  ArrayRequests all = tile_traffic(tile, [](std::uint64_t, std::uint64_t piece) { return piece; });
  const Site site{.kind = SiteKind::Load};
  const auto sentences = [&] { return layout_sentences(all, site, all.requests.back()); };
  EXPECT_THAT(sentences(), testing::ElementsAre("With rows of 72 elements: 4 wavefronts.",
                                                "Or, swizzled to lie at column ^ (row % 8 * 8): 4 wavefronts."));
  all.may_be_laid_out_by_machine = true;
  EXPECT_THAT(sentences(), testing::ElementsAre("Swizzled to lie at column ^ (row % 8 * 8), as a tensor map's swizzle "
                                                "of 128 bytes has it: 4 wavefronts."));
  all.may_be_laid_out_by_machine = false;
  all.is_used_by_wmma = true;
  EXPECT_THAT(sentences(), testing::ElementsAre("With rows of 72 elements: 4 wavefronts."));
}

}  // namespace
}  // namespace wg::test

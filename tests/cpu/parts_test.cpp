// The executor's parts, each by itself.
#include <gmock/gmock.h>

#include <bit>
#include <random>

#include "cuda_backend/cpu/decode/block_order.h"
#include "cuda_backend/cpu/decode/literals.h"
#include "cuda_backend/cpu/memory/device_heap.h"
#include "cuda_backend/cpu/memory/write_buffer.h"

namespace wg::engine::cpu {
namespace {

using testing::ElementsAre;

TEST(BlockOrder, PutsWhatFollowsALoopAfterAllOfIt) {
  // 1 heads a loop that 2 leaves for 4, and 5 is never reached.
  FlowGraph graph{{1}, {2}, {3, 4}, {1}, {}, {4}};
  EXPECT_THAT(order_blocks(graph), ElementsAre(0, 1, 2, 3, 4));
}

TEST(BlockOrder, MakesLanesThatContinueEarlyWaitForTheRest) {
  FlowGraph graph{{1}, {1, 2}, {1, 3}, {}};
  EXPECT_THAT(order_blocks(graph), ElementsAre(0, 1, 2, 4, 3));
  EXPECT_THAT(graph, ElementsAre(ElementsAre(1), ElementsAre(4, 2), ElementsAre(4, 3), ElementsAre(), ElementsAre(1)));
}

TEST(Literals, AreReadAsTheirTypeWants) {
  using enum ptx::Type::Kind;
  const auto read = [](std::string_view text, ptx::Type type = {Unsigned, 8}) {
    return evaluate(text, type, [](std::string_view, bool generic) { return generic ? 0x1234 : 0x34; });
  };
  EXPECT_EQ(read("-1"), UINT64_MAX);
  EXPECT_EQ(read("0x1FU + 010 - 0b11"), 36);
  EXPECT_EQ(read("0f3F800000", {Bits, 4}), 0x3f800000);
  EXPECT_EQ(read("-1.5e-1", {Float, 4}), std::bit_cast<std::uint32_t>(-0.15F));
  EXPECT_EQ(read("0f3F800000", {Float, 8}), std::bit_cast<std::uint64_t>(1.0));
  EXPECT_EQ(read("generic(table)+4"), 0x1238);
  EXPECT_EQ(read("0xFF00(generic(table))"), 0x12);
  EXPECT_THROW(read("1 << 3"), NotSupported);
}

TEST(Heap, JoinsWhatIsFreed) {
  DeviceHeap heap(1024, 96);
  const std::vector blocks{heap.allocate(20), heap.allocate(32), heap.allocate(17)};
  EXPECT_THAT(blocks, ElementsAre(1024, 1056, 1088));
  EXPECT_EQ(heap.allocate(1), 0);
  for (const int which : {0, 2, 1}) EXPECT_TRUE(heap.release(blocks[which]));
  EXPECT_FALSE(heap.release(blocks[0]));
  EXPECT_EQ(heap.allocate(UINT64_MAX), 0);
  EXPECT_EQ(heap.allocate(96), 1024);
}

TEST(Stores, AreSeenByTheirBlockFirstAndCanBeUndone) {
  DeviceMemory memory(1 << 20);
  const Region& region = *memory.allocate(100003, MemoryKind::Device);
  const auto content = [&] { return std::vector(region.data, region.data + region.bytes); };
  std::fill_n(region.data + 40000, 50000, std::byte{7});
  const std::vector<std::byte> before = content();
  std::vector<std::byte> after = before;

  WriteBuffer buffer;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 5000; ++i) {
    const std::vector bytes(1 + random() % 70, static_cast<std::byte>(random()));
    const std::size_t at = i == 0 ? region.bytes - bytes.size() : random() % (region.bytes - bytes.size());
    buffer.write(region, region.data + at, bytes);
    std::ranges::copy(bytes, after.data() + at);
  }
  std::vector<std::byte> seen = content();
  EXPECT_TRUE(seen == before);
  for (std::size_t at = 0; at < seen.size(); ++at) buffer.overlay(region.data + at, {&seen[at], 1});
  EXPECT_TRUE(seen == after);

  UndoJournal journal;
  buffer.commit(journal);
  EXPECT_TRUE(content() == after);
  journal.exchange();
  EXPECT_TRUE(content() == before);
  journal.exchange();
  EXPECT_TRUE(content() == after);

  UndoJournal small(1000);
  small.note(region, region.data, 1);
  EXPECT_FALSE(small.is_whole());
}

}  // namespace
}  // namespace wg::engine::cpu

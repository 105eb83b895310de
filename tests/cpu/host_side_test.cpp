// What both engines share in telling of the host's calls and of a launch's inputs.
#include <gmock/gmock.h>

#include <cstring>

#include "cuda_backend/engine/link/host_call_limiter.h"
#include "cuda_backend/engine/memory/input_checksum.h"

namespace wg {
namespace {

using namespace engine;

struct Collector : Client {
  std::vector<Event> events;

  void send(const Event& event) override { events.push_back(event); }
  Command next_command() override { return Cancel{}; }
  [[nodiscard]] bool has_cancelled() const override { return false; }
};

TEST(HostCalls, PastALimitAreSummedBeforeTheNextLaunch) {
  Collector collector;
  HostCallLimiter limiter(collector);
  for (int call = 0; call < 1000; ++call) limiter.send(HostCall{.kind = HostCallKind::Fill, .bytes = 8, .base = 64});
  limiter.send(LaunchBegin{});
  limiter.send(HostCall{});
  constexpr std::uint64_t kSummed = 1000 - HostCallLimiter::kMaxBetweenLaunches;
  ASSERT_EQ(collector.events.size(), HostCallLimiter::kMaxBetweenLaunches + 3);
  EXPECT_EQ(std::get<HostCall>(collector.events[HostCallLimiter::kMaxBetweenLaunches]),
            (HostCall{.kind = HostCallKind::Fill, .calls = kSummed, .bytes = 8 * kSummed}));
}

/// Of a launch whose argument points `offset` bytes into an allocation that holds a number and a pointer to its own
/// end.
std::uint64_t checksum(std::uint64_t base, std::uint64_t offset, std::uint64_t number) {
  KernelPlan plan;
  plan.parameters.emplace_back().bytes = sizeof base;
  const Allocation allocation{.base = base, .bytes = 16, .number = 1};
  MemoryMap memory;
  memory.add(allocation);
  std::uint64_t pointer = base + offset;
  const std::array<void*, 1> arguments{&pointer};
  const std::array contents{number, base + 16};
  return input_checksum(
      plan, arguments.data(), memory, {&allocation, 1},
      [&](std::uint64_t, std::span<std::byte> into) { std::memcpy(into.data(), contents.data(), into.size()); });
}

TEST(InputChecksum, FollowsArgumentsAndContentsButNotAddresses) {
  EXPECT_EQ(checksum(0x10000, 8, 5), checksum(0x70000, 8, 5));
  EXPECT_NE(checksum(0x10000, 8, 5), checksum(0x10000, 0, 5));
  EXPECT_NE(checksum(0x10000, 8, 5), checksum(0x10000, 8, 6));
}

}  // namespace
}  // namespace wg

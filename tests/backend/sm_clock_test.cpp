// Schedules from a timer that ticks coarsely, against the true times that its readings were made from.
#include "cuda_backend/engine/sm_clock.h"

#include <gmock/gmock.h>

#include "tests/backend/residency.h"

namespace wg::test {
namespace {

using namespace engine;

constexpr std::uint64_t kEpochNs = 1'800'000'000'000'000'700;
constexpr double kCyclesPerNs = 2.52;

/// `waves` times two blocks on each of 4 SMs, each starting 40 ns after the one before it in its place has ended.
Schedule true_schedule(std::uint64_t duration_ns, int waves) {
  Schedule truth;
  std::array<std::uint64_t, 8> free_ns{0, 9, 0, 9, 0, 9, 0, 9};
  for (std::size_t block = 0; block < free_ns.size() * waves; ++block) {
    std::uint64_t& place = free_ns[block % free_ns.size()];
    truth.sm.push_back(static_cast<std::uint16_t>(block % free_ns.size() / 2));
    truth.start_ns.push_back(place);
    truth.end_ns.push_back(place + duration_ns + block % 5 * 17);
    place = truth.end_ns.back() + 40;
  }
  return truth;
}

/// Each SM's clock has a start of its own, close to where its bits wrap. It runs `drift` faster than it was
/// measured.
Schedule read_and_refined(const Schedule& truth, std::uint64_t tick_ns, double drift = 0) {
  std::vector<probes::BlockTimes> times;
  for (std::size_t i = 0; i < truth.sm.size(); ++i) {
    const auto timer = [&](std::uint64_t ns) { return (kEpochNs + ns) / tick_ns * tick_ns; };
    const auto cycles = [&](std::uint64_t ns) {
      return static_cast<std::uint32_t>(std::llround(static_cast<double>(ns) * kCyclesPerNs * (1 + drift)) -
                                        700 * truth.sm[i]);
    };
    probes::BlockTimes& block =
        times.emplace_back(probes::BlockTimes{timer(truth.start_ns[i]), cycles(truth.start_ns[i]), truth.sm[i]});
    block.end_ns = timer(truth.end_ns[i]);
    block.end_cycles = cycles(truth.end_ns[i]);
  }
  return refined_schedule(times, {.ns = 100'000, .cycles = 252'000, .tick_ns = tick_ns});
}

void expect_near(const Schedule& found, const Schedule& truth, double duration_error_ns, double start_error_ns) {
  ASSERT_EQ(found.sm, truth.sm);
  for (std::size_t i = 0; i < truth.sm.size(); ++i) {
    ASSERT_NEAR(found.end_ns[i] - found.start_ns[i], truth.end_ns[i] - truth.start_ns[i], duration_error_ns) << i;
    ASSERT_NEAR(found.start_ns[i], truth.start_ns[i], start_error_ns) << i;
  }
  EXPECT_EQ(most_resident(found), 2);
  EXPECT_EQ(std::ranges::min(found.start_ns), 0);
}

TEST(SmClock, BlocksShorterThanATickKeepTheirDurations) {
  for (const std::uint64_t duration_ns : {90, 300, 800}) {
    const Schedule truth = true_schedule(duration_ns, 1);
    expect_near(read_and_refined(truth, 1024), truth, 2, 2);
  }
}

TEST(SmClock, NoSmSeemsToHoldMoreThanItCan) {
  const Schedule truth = true_schedule(260, 500);
  for (const std::uint64_t tick_ns : {32, 1024}) expect_near(read_and_refined(truth, tick_ns), truth, 2, 2);
}

TEST(SmClock, TheTimerKeepsAClockThatChangesSpeedInStep) {
  const Schedule truth = true_schedule(260, 500);
  for (const double drift : {-0.05, 0.05}) expect_near(read_and_refined(truth, 1024, drift), truth, 64, 1024);
}

TEST(SmClock, BlocksMayOutlastTheClocksBits) {
  const Schedule truth = true_schedule(7'000'000'000, 3);
  expect_near(read_and_refined(truth, 1024, 0.01), truth, 2 * 1024, 2 * 1024);
}

}  // namespace
}  // namespace wg::test

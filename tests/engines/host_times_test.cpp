// When, and on which thread, an engine says that the program made its launches and host calls.
#include <chrono>
#include <string>
#include <thread>

#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

class HostTimes : public OnEngine {
 protected:
  static constexpr std::uint64_t kMs = 1'000'000;
};

TEST_F(HostTimes, HaveTheProgramsSleepsAndNotItsStops) {
  constexpr std::uint64_t kHeldNs = 400 * kMs;
  options.engine_settings.stop_at_launches = true;
  run_cleanly(program("host_times.cu"), [&](const Event& event, Session& session) {
    if (!std::holds_alternative<Stopped>(event)) return;
    std::this_thread::sleep_for(std::chrono::nanoseconds(kHeldNs));
    session.send(Resume{.stop_again = false});
  });
  const std::span<const HostCall> before = recording.host_calls_after(0);
  const std::span<const HostCall> after = recording.host_calls_after(2);
  ASSERT_EQ(before.size(), 2);
  ASSERT_EQ(after.size(), 1);
  const std::uint64_t first = launch(1).begin.host_ns;
  const std::uint64_t second = launch(2).begin.host_ns;
  EXPECT_GT(before[0].host_ns, 0);
  EXPECT_GE(before[1].host_ns, before[0].host_ns + 49 * kMs);
  EXPECT_GE(first, before[1].host_ns);
  EXPECT_GE(second, first + 100 * kMs);
  EXPECT_LE(second + kHeldNs, first + std::stoull(printed())) << "the program's own clock has the stop too";
  EXPECT_GE(after[0].host_ns, second + 50 * kMs);
}

TEST_F(HostTimes, NumberThreadsAsTheyAppear) {
  options.program_arguments = {"threads"};
  run_cleanly(program("host_times.cu"));
  const auto on_thread = [](std::uint32_t thread) { return testing::Field(&HostCall::host_thread, thread); };
  EXPECT_THAT(recording.host_calls_after(0), testing::ElementsAre(on_thread(1), on_thread(2)));
  EXPECT_EQ(launch(1).begin.host_thread, 3);
  EXPECT_EQ(launch(2).begin.host_thread, 1);
  EXPECT_THAT(recording.host_calls_after(2), testing::ElementsAre(on_thread(1)));
  EXPECT_GE(launch(2).begin.host_ns, launch(1).begin.host_ns);
}

}  // namespace
}  // namespace wg::test

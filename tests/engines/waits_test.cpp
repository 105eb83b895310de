// Programs whose work waits for the host or for other work, or that have other host threads, end as they do alone.
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace app;

using testing::HasSubstr;
using testing::Not;

constexpr const char* kPolls = "polls memory on line";

struct Wait {
  const char* how;
  const char* who;
  const char* output = "7";
  bool is_unoptimised = false;
};

void PrintTo(const Wait& wait, std::ostream* out) { *out << wait.how; }  // NOLINT(readability-identifier-naming)

std::string name_of(const testing::TestParamInfo<Wait>& test) {
  return std::string(test.param.how) + "_" + test.param.who + (test.param.is_unoptimised ? "_debug" : "");
}

class Waiting : public OnEngine, public testing::WithParamInterface<Wait> {
 protected:
  void run_case() {
    options.program_arguments = {GetParam().how, GetParam().who};
    options.build.debug = GetParam().is_unoptimised;
    run_cleanly(program("waits.cu"));
    EXPECT_EQ(printed(), std::string(GetParam().output) + " cudaSuccess\n");
    EXPECT_EQ(totals(recording.launches().size()).global_store.requests, 1) << "later launches are counted again";
  }
};

using ForOthers = Waiting;
using ForOwnThreads = Waiting;

TEST_P(ForOthers, RunsOnceWithANotice) {
  run_case();
  EXPECT_THAT(notices(1), HasSubstr(kPolls));
  EXPECT_FALSE(launch(1).timing.has_value());
}

INSTANTIATE_TEST_SUITE_P(Kernel, ForOthers,
                         testing::Values(Wait{"volatile", "host"}, Wait{"volatile", "copy"}, Wait{"volatile", "kernel"},
                                         Wait{"volatile", "thread"},
                                         Wait{"volatile", "queue", "cudaErrorNotReady 117 117"}, Wait{"atomic", "host"},
                                         Wait{"atomic", "kernel"}, Wait{"acquire", "host"}, Wait{"acquire", "copy"},
                                         Wait{"fence", "host"}, Wait{"heartbeat", "copy"},
                                         Wait{"serves", "orders", "14"}, Wait{"volatile", "copy", "7", true},
                                         Wait{"atomic", "copy", "7", true}, Wait{"acquire", "host", "7", true}),
                         name_of);

TEST_P(ForOwnThreads, IsCounted) {
  run_case();
  EXPECT_THAT(notices(1), Not(HasSubstr(kPolls)));
  EXPECT_TRUE(launch(1).counts.value().complete);
  EXPECT_TRUE(launch(1).schedule.has_value());
}

INSTANTIATE_TEST_SUITE_P(Kernel, ForOwnThreads,
                         testing::Values(Wait{"locks", "nobody", "320"}, Wait{"producer", "nobody"},
                                         Wait{"searches", "nobody"}, Wait{"locks", "nobody", "320", true}),
                         name_of);

using Host = OnEngine;

TEST_F(Host, AFunctionInAStreamMayWaitForTheThreadThatQueuedIt) {
  options.program_arguments = {"function", "nobody"};
  run_cleanly(program("waits.cu"));
  EXPECT_EQ(printed(), "107 cudaSuccess\n");
  EXPECT_EQ(totals(2).global_store.requests, 1);
}

TEST_F(Host, TheProgramStopsAtAKernelThatWaits) {
  options.program_arguments = {"volatile", "kernel"};
  options.engine_settings = {.stop_at_launches = true, .timeout_seconds = 3};
  std::vector<std::uint32_t> stops;
  run_cleanly(program("waits.cu"), [&](const Event& event, Session& session) {
    if (!std::holds_alternative<Stopped>(event)) return;
    stops.push_back(*recording.stopped_at());
    session.send(Resume{});
  });
  EXPECT_EQ(printed(), "7 cudaSuccess\n");
  EXPECT_THAT(stops, testing::IsSupersetOf({1, 3}));
}

TEST_F(Host, AnotherThreadLosesNoWriteAndSeesNoReplay) {
  run_cleanly(program("busy_host.cu"));
  EXPECT_EQ(printed(), "8, 0 lost, only rose\n9\n");
  EXPECT_THAT(notices(1), HasSubstr("another host thread"));
  for (const int number : {9, 10}) {
    EXPECT_THAT(notices(number), Not(HasSubstr("host thread"))) << number;
    EXPECT_EQ(totals(number).global_store.requests, 8);
  }
}

TEST_F(Host, AmongManyAllocationsAllThatAKernelReachesAreRestored) {
  options.engine_settings.checksum_inputs = true;
  run_cleanly(program("many_allocations.cu"));
  EXPECT_EQ(printed(), "304\n");
  EXPECT_EQ(totals(1).global_store.requests, 1);
  EXPECT_EQ(totals(2).global_store.requests, 3);
  EXPECT_EQ(totals(3).global_store.requests, 300);
}

}  // namespace
}  // namespace wg::test

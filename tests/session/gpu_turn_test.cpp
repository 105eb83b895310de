// Runs on a GPU in exclusive mode, which the fake driver claims to have.
#include "app/session/local/gpu_turn.h"
#include "app/session/local/local_engines.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <fstream>

#include "core/system/temp_folder.h"
#include "core/trace/recording.h"

namespace wg::test {
namespace {

using namespace app;

struct Followed {
  explicit Followed(const SessionOptions& options) : session(open_session(options)) {}

  /// Returns false if the run ends first.
  bool await(const std::function<bool(const Recording&)>& is_there) {
    while (!is_there(recording) && !recording.end()) {
      session->wait();
      for (Event& event : session->take_events()) recording.apply(std::move(event));
    }
    return is_there(recording);
  }
  bool await_output() {
    return await([](const Recording& run) { return !run.output().empty(); });
  }
  bool await_progress(std::string_view start) {
    return await([&](const Recording& run) { return run.progress().text.starts_with(start); });
  }

  std::unique_ptr<Session> session;
  Recording recording;
};

/// The driver cannot be unloaded, so this has a process of its own.
TEST(GpuTurnDeathTest, ASecondRunWaitsUntilTheFirstHasEndedAndBothAreToldWhy) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto take_turns = [] {
    ASSERT_NE(dlopen(WG_FAKE_DRIVER, RTLD_NOW), nullptr);
    setenv("FAKE_CUDA_EXCLUSIVE", "1", 1);
    const TempFolder folder;
    const std::filesystem::path source = folder.path() / "holds.cu";
    std::ofstream(source) << "#include <unistd.h>\n#include <cstdio>\nint main() { puts(\"has it\"); sleep(100); }\n";
    const SessionOptions options{
        .inputs = {source}, .local = local_engines(), .engine = EngineChoice::Gpu, .stdin_file = "/dev/null"};

    Followed first(options);
    ASSERT_TRUE(first.await_output());
    Followed second(options);
    Followed third(options);
    EXPECT_TRUE(second.await_progress("Waiting for the GPU"));
    EXPECT_TRUE(third.await_progress("Waiting for the GPU"));
    EXPECT_TRUE(first.await_progress(kGpuWantedText));
    third.session->send(Cancel{});
    EXPECT_FALSE(third.await_output());
    EXPECT_EQ(third.recording.end()->outcome, Outcome::Cancelled);
    EXPECT_THAT(second.recording.output(), testing::IsEmpty());
    first.session->send(Cancel{});
    EXPECT_TRUE(second.await_output());
  };
  EXPECT_EXIT((take_turns(), std::exit(HasFailure() ? 1 : 0)), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace wg::test

// What an engine learns of the host: its room, its threads, and which allocations a launch needs.
#include <gmock/gmock.h>

#include <fstream>
#include <latch>
#include <thread>

#include "core/system/temp_folder.h"
#include "cuda_backend/engine/host_threads.h"
#include "cuda_backend/engine/memory/host_memory.h"
#include "cuda_backend/engine/memory/launch_memory.h"

namespace wg::test {
namespace {

using namespace engine;

class HostMemory : public testing::Test {
 protected:
  HostMemory() { write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable: 8000 kB\n"); }

  void write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root_.path() / file).parent_path());
    std::ofstream(root_.path() / file) << text;
  }
  [[nodiscard]] std::uint64_t budget() const { return host_bytes_for_copies(root_.path()); }

 private:
  TempFolder root_;
};

TEST_F(HostMemory, WithNoLimitItIsHalfOfWhatIsAvailable) {
  write("proc/self/cgroup", "0::/user\n");
  write("sys/fs/cgroup/user/memory.max", "max\n");
  EXPECT_EQ(budget(), 4000 * 1024);
}

TEST_F(HostMemory, TheTightestGroupAboveTheProcessCountsAndItsCachedFilesDoNot) {
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "90000\n");
  write("sys/fs/cgroup/job/memory.max", "10000\n");
  write("sys/fs/cgroup/job/memory.current", "7000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 4000\ninactive_file 2000\nactive_file 1000\n");
  EXPECT_EQ(budget(), 3000);
  write("sys/fs/cgroup/job/memory.current", "14000\n");
  EXPECT_EQ(budget(), 0);
}

TEST_F(HostMemory, AContainerOfTheFirstVersionHasItsGroupAtTheTop) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/docker/a1\n4:memory:/docker/a1\n1:name=systemd:/docker/a1\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "10000\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
  write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 1000\n");
  EXPECT_EQ(budget(), 4000);
}

TEST(HostThreads, OnlyTheProgramsOwnCount) {
  std::latch done(1);
  std::jthread engines;
  {
    const EngineThreads scope;
    engines = std::jthread([&] { done.wait(); });
  }
  EXPECT_FALSE(has_other_host_threads());
  std::jthread programs([&] { done.wait(); });
  EXPECT_TRUE(has_other_host_threads());
  done.count_down();
  programs.join();
  EXPECT_FALSE(has_other_host_threads());
}

TEST(LaunchMemory, HoldsWhatTheKernelReachesHoweverMuchElseIsLive) {
  constexpr std::uint64_t kApart = 4096;
  MemoryMap whole;
  for (std::uint64_t i = 1; i <= 1000; ++i) whole.add({.base = i * kApart, .bytes = 128, .device = i == 1000 ? 1 : 0});
  KernelPlan plan;
  plan.parameters.emplace_back().bytes = sizeof(std::uint64_t);
  std::uint64_t pointer = 500 * kApart + 8;
  void* const argument = &pointer;

  MemoryMap memory = launch_memory(plan, &argument, whole, 0);
  EXPECT_THAT(memory.by_base(), testing::ElementsAre(testing::Key(500 * kApart)));
  EXPECT_FALSE(memory.take_reached(kApart + 128));
  EXPECT_FALSE(memory.take_reached(1000 * kApart)) << "that is another GPU's";
  EXPECT_TRUE(memory.take_reached(kApart));
  EXPECT_EQ(memory.by_base().size(), 2);
  for (std::uint64_t i = 2; i <= 20; ++i) memory.take_reached(i * kApart);
  EXPECT_EQ(memory.by_base().size(), 999);

  plan.hidden_writes = true;
  EXPECT_EQ(launch_memory(plan, &argument, whole, 0).by_base().size(), 999);
}

}  // namespace
}  // namespace wg::test

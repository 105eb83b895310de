#include "cuda_backend/engine/link/run_limit.h"

#include <gmock/gmock.h>

#include "core/system/temp_folder.h"

namespace wg::test {
namespace {

using namespace engine;

using testing::HasSubstr;
using testing::IsEmpty;

TEST(RunLimit, TooManyBytesEndTheRecordingAtTheNextLaunchAndTrialsTakeNoRoom) {
  const TempFolder folder;
  RunLimit limit(folder.path(), 100, 1024);
  limit.add(LaunchBegin{}, 24);
  limit.add(Notice{.launch = kFirstTrial}, 5000);
  limit.add(Notice{.launch = 1}, 1000);
  EXPECT_TRUE(limit.has_room());
  limit.add(Notice{.launch = 1}, 1);
  EXPECT_FALSE(limit.has_room());
  EXPECT_TRUE(limit.admits(LaunchEnd{.launch = 1}));
  EXPECT_EQ(read_unrecorded_launches(folder.path()), 0U);

  EXPECT_FALSE(limit.admits(LaunchBegin{}));
  EXPECT_THAT(std::get<Diagnostic>(limit.replace(LaunchBegin{}).at(0)).message, HasSubstr("1 KiB of results"));
  EXPECT_FALSE(limit.admits(LaunchEnd{.launch = 2}));
  EXPECT_THAT(limit.replace(LaunchEnd{.launch = 2}), IsEmpty());
  EXPECT_THAT(limit.replace(LaunchBegin{}), IsEmpty());
  EXPECT_EQ(read_unrecorded_launches(folder.path()), 2U);
  EXPECT_TRUE(limit.admits(RunEnd{}));
  EXPECT_EQ(std::get<RunEnd>(limit.replace(Finding{.kind = FindingKind::Timeout}).at(0)).outcome, Outcome::Crashed);
}

}  // namespace
}  // namespace wg::test

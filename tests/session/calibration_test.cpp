// The speeds that a run on a GPU is given.
#include <gmock/gmock.h>

#include "app/session/profiles.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"

namespace wg::app {
namespace {

TEST(Calibration, ComesFromTheUsersFileAndADamagedOneIsNamed) {
  const TempFolder home;
  setenv("XDG_CONFIG_HOME", home.path().c_str(), 1);
  EXPECT_THAT(calibrated_rates("My GPU"), testing::IsEmpty());
  const std::filesystem::path file = calibrated_profile_file("My GPU");
  create_directories(file.parent_path());
  copy_file(profile_folder() / "h100.json", file);
  EXPECT_THAT(calibrated_rates("My GPU"), testing::AllOf(testing::SizeIs(15), bundled_profiles().at("h100").rates));
  for (const char* damaged : {"", "{}", R"({"speeds": {"launch_ns": 0}})"}) {
    write_file(file, damaged);
    EXPECT_THAT([] { std::ignore = calibrated_rates("My GPU"); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(file.string() + " is damaged")));
  }
  unsetenv("XDG_CONFIG_HOME");
}

}  // namespace
}  // namespace wg::app

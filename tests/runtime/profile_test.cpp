#include "cuda_backend/profile/profile.h"

#include <gmock/gmock.h>

#include "app/session/local/engine_choice.h"
#include "app/session/local/profile_file.h"
#include "core/text/regex.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using namespace app;

using testing::ElementsAre;
using testing::HasSubstr;

class Profiles : public InFolder {
 protected:
  static std::string refusal_of(const std::string& choice) {
    try {
      return "accepted " + find_profile(choice, profile_folder()).name;
    } catch (const ProfileError& error) {
      return error.what();
    }
  }

  /// For the toy profile with one field's value replaced.
  std::string refusal_with(const std::string& field, const std::string& value) {
    const std::string key = '"' + field + "\": ";
    const std::string toy = find_profile("toy", profile_folder()).json;
    return refusal_of(put("mine.json", Regex(key + "[^,\n]*").replace_all(toy, key + value)));
  }
};

/// Architecture, then for an SM: threads, blocks, KiB of shared memory, and the KiB of it that one block may have.
std::vector<int> limits_of(const std::string& name) {
  const GpuProfile gpu = find_profile(name, profile_folder());
  return {gpu.architecture(), gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
          gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
          gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) >> 10,
          gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) >> 10};
}

TEST_F(Profiles, HaveTheLimitsOfTheirComputeCapability) {
  EXPECT_THAT(profile_names(profile_folder()),
              ElementsAre("a100", "h100", "rtx3060", "rtx4090", "rtx5090", "t4", "toy"));
  EXPECT_THAT(limits_of("t4"), ElementsAre(75, 1024, 16, 64, 64));
  EXPECT_THAT(limits_of("a100"), ElementsAre(80, 2048, 32, 164, 163));
  EXPECT_THAT(limits_of("rtx3060"), ElementsAre(86, 1536, 16, 100, 99));
  EXPECT_THAT(limits_of("rtx5090"), ElementsAre(120, 1536, 24, 100, 99));
  EXPECT_THAT(limits_of("RTX4090"), ElementsAre(89, 1536, 24, 100, 99));
  EXPECT_THAT(limits_of("h100"), ElementsAre(90, 2048, 32, 228, 227));
  EXPECT_THAT(limits_of("toy"), ElementsAre(90, 1024, 32, 64, 63));
}

TEST_F(Profiles, ABadValueIsRefusedByItsField) {
  EXPECT_EQ(refusal_with("sm_count", "2"), "accepted Toy GPU");
  EXPECT_EQ(refusal_with("compute_capability", R"("12.0")"), "accepted Toy GPU");
  for (const auto& [field, value] : {std::pair{"sm_count", "0"},
                                     {"sm_count", "-4"},
                                     {"sm_count", "4.5"},
                                     {"sm_count", "4294967300"},
                                     {"sm_count", R"("4")"},
                                     {"threads_per_sm", "100"},
                                     {"shared_bytes_per_sm", "70000"},
                                     {"compute_capability", "9.0"},
                                     {"compute_capability", R"("7.0")"},
                                     {"compute_capability", R"("99.0")"},
                                     {"compute_capability", R"("9")"},
                                     {"name", "null"},
                                     {"name", R"("a\nb")"},
                                     {"ecc", "1"}}) {
    EXPECT_THAT(refusal_with(field, value), HasSubstr(std::string("mine.json, \"") + field + "\" must be")) << value;
  }
  EXPECT_THAT(refusal_with("ecc", R"(true, "sms": 4)"), HasSubstr("unknown field \"sms\""));
}

TEST_F(Profiles, ABadFileIsRefusedByItsCause) {
  EXPECT_THAT(refusal_of(put("a.json", R"({"name": "A"})")), HasSubstr("lacks the field \"memory_bytes\""));
  EXPECT_THAT(refusal_of(put("a.json", "{\n\"name\" 1}")), HasSubstr("is not JSON: parse error at line 2"));
  EXPECT_THAT(refusal_of(put("a.json", "[]")), HasSubstr("not a JSON object"));
  EXPECT_THAT(refusal_of(put("a.json", std::string(1 << 20, ' '))), HasSubstr("too large"));
  EXPECT_THAT(refusal_of(path("gone.json")), HasSubstr("gone.json: No such file"));
  EXPECT_THAT(refusal_of(path("")), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal_of(""), HasSubstr("Choose from a100, "));
}

}  // namespace
}  // namespace wg::test

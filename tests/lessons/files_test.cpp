// Lessons and settings as other programs name, pack or spoil them.
#include <gmock/gmock.h>
#include <zip.h>

#include "app/gui/shell/settings.h"
#include "core/file/recording_reader.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/lesson/lesson_text.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using namespace app;

using testing::HasSubstr;
using testing::ThrowsMessage;

class LessonFiles : public InFolder {
 protected:
  static std::string text_with(const std::string& recording) {
    return "version = 1\ntitle = 'T'\n[runs.a]\nrecording = '" + recording + "'\n[[steps]]\ntext = ''\n";
  }

  static std::string repeated(const std::string& part, int times) {
    std::string text;
    while (times-- > 0) text += part;
    return text;
  }

  static std::size_t launches_in(const std::filesystem::path& lesson) {
    return read_lesson(lesson).recordings.at("a")->launches().size();
  }

  const std::string recording = read_file(WG_SOURCE_DIR "/tests/kept/recording-3.wgr");
};

TEST_F(LessonFiles, ExtensionsHaveAnyCase) {
  put("A.WGR", recording);
  EXPECT_EQ(launches_in(put("WEEK.TOML", text_with("./A.WGR"))), 4U);
  EXPECT_TRUE(is_recording(put("EMPTY.WGR", "")));
}

TEST_F(LessonFiles, PathsInAnArchiveHaveAnySpelling) {
  const std::vector<std::array<std::string, 3>> cases{{"lesson.toml", "./a.wgr", "a.wgr"},
                                                      {"./lesson.toml", "a.wgr", "./a.wgr"},
                                                      {"Lesson.TOML", "runs/../a.wgr", "A.WGR"},
                                                      {"week 3/lesson.toml", "./runs/a.wgr", "week 3/runs/a.wgr"},
                                                      {"lesson.toml", ".\\runs\\a.wgr", "runs/a.wgr"}};
  for (const auto& [text_entry, spelled, entry] : cases) {
    const std::string text = text_with(spelled);
    zip_t* archive = zip_open(path("a.WGL").c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    zip_file_add(archive, text_entry.c_str(), zip_source_buffer(archive, text.data(), text.size(), 0), 0);
    zip_file_add(archive, entry.c_str(), zip_source_buffer(archive, recording.data(), recording.size(), 0), 0);
    ASSERT_EQ(zip_close(archive), 0);
    EXPECT_EQ(launches_in(path("a.WGL")), 4U) << text_entry << " with " << spelled;
  }
}

TEST_F(LessonFiles, DeepTomlIsRefusedWithItsLine) {
  constexpr int kDeep = 150'000;
  const std::string key = repeated("a.", kDeep) + "a";
  for (const std::string& deep : {key + " = 1", "[" + key + "]", "[[" + key + "]]", "x = {" + key + " = 1}",
                                  repeated("'a' . ", kDeep) + "a = 1", repeated("\"=\".", kDeep) + "a = 1",
                                  R"(x = {y = """q"""", )" + key + " = 1}", R"(x = {y = '\', )" + key + " = 1}",
                                  "x = " + repeated("[", kDeep), "x = " + repeated("{a.a.a.a.a.a.a.a = ", kDeep)}) {
    EXPECT_THAT([&] { std::ignore = parse_lesson("# it's\n" + deep, "x"); },
                ThrowsMessage<LessonError>(testing::AllOf(HasSubstr("x:2: "), HasSubstr("nested"))))
        << deep.substr(0, 30);
  }
  const std::string dots = repeated(".", 100);
  EXPECT_EQ(
      parse_lesson(text_with("a") + "question = \"\"\"\n\\\"\"\"" + dots + "\"\"\" # " + dots, "x").steps[0].question,
      "\"\"\"" + dots);
}

TEST_F(LessonFiles, DeepSettingsGiveTheDefaults) {
  const std::string deep = repeated("[", 300'000) + repeated("]", 300'000);
  for (const char* key : {"version", "recent"})
    EXPECT_EQ(read_settings(put("settings.json", std::string("{\"") + key + "\": " + deep + "}")), Settings{});
}

}  // namespace
}  // namespace wg::test

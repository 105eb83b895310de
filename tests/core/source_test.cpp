#include <gmock/gmock.h>

#include "core/source/constants.h"
#include "core/source/kernel_heads.h"

namespace wg {
namespace {

TEST(SourceWords, LeaveOutRawStrings) {
  const std::vector<Word> words = words_of(
      "namespace n {\n"
      "__global__ void a() { asm(R\"({\n"
      "})\"); }\n"
      "auto text = u8R\"x()\"\n"
      "__global__ void quoted() {}\n"
      ")x\";\n"
      "__global__ void b() {}\n"
      "}");
  const std::vector<KernelHead> kernels = kernels_in(words);
  ASSERT_EQ(kernels.size(), 2U);
  EXPECT_EQ(kernels[1].name, "n::b");
  EXPECT_EQ(kernels[1].words.front().line, 7U);
  EXPECT_EQ(words_of("a R\"(never closed").size(), 1U);
}

TEST(NewValues, KeepTheTypeOfTheWholeExpression) {
  const auto with_eight = [](const char* text) {
    const std::vector<SourceFile> files = {{.text = text}};
    return with_value(text, find_constants(files, "").at(0), 8);
  };
  EXPECT_EQ(with_eight("#define N (4 * 1024ULL)"), "#define N (8ULL)");
  EXPECT_EQ(with_eight("#define N (4u * 2L)"), "#define N (8L)");
  EXPECT_EQ(with_eight("#define N (1 << 4UL)"), "#define N (8)");
}

TEST(ConstantValues, AreTheCompilersOrAreNotOffered) {
  const auto value_in = [](const char* text) -> std::optional<std::int64_t> {
    const std::vector<SourceFile> files = {{.text = text}};
    const std::vector<Constant> constants = find_constants(files, "");
    return constants.empty() ? std::nullopt : std::optional(constants[0].value);
  };
  EXPECT_EQ(value_in("#define N 1u << 31"), 2147483648);
  EXPECT_EQ(value_in("#define N 0xffffffff"), 4294967295);
  EXPECT_EQ(value_in("const size_t n = 4ul * 1024 * 1024 * 1024;"), 4294967296);
  EXPECT_EQ(value_in("const int n = -2147483648;"), INT32_MIN);
  EXPECT_EQ(value_in("const short n = -7 / 2;"), -3);
  for (const char* text : {"#define N 1 << 31", "#define N -1u", "#define N ~0u", "#define N (0xffffffff + 1)",
                           "#define N (-1 / 2u)", "#define N sizeof(int)", "const size_t n = 4 * 1024 * 1024 * 1024;",
                           "const unsigned int n = -1;", "const int n = 0xffffffff;", "const uint16_t n = 1 << 16;"})
    EXPECT_EQ(value_in(text), std::nullopt) << text;
  EXPECT_EQ(evaluate(words_of("1 << 32")), 4294967296) << "what is typed into a field has no C++ type";
}

}  // namespace
}  // namespace wg

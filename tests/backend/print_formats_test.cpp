#include "cuda_backend/instrument/facts/print_formats.h"

#include <gmock/gmock.h>

namespace wg::instrument {
namespace {

using testing::HasSubstr;

TEST(PrintFormats, OnlyWhatTheProgrammingGuideListsPasses) {
  for (const char* format : {"", "%", "100%%z", "%-8.3lf %#llx %*d %hu %p %s %c %A"})
    EXPECT_EQ(format_problem(format), "") << format;
  EXPECT_THAT(format_problem("%d %5td"), testing::AllOf(HasSubstr("support %5td"), HasSubstr("use %lld")));
  for (const char* format : {"%jd", "%zx", "%hhu", "%Lf", "%F", "%n"})
    EXPECT_THAT(format_problem(format), HasSubstr(std::string("support ") + format));

  std::string many;
  for (int i = 0; i < 32; ++i) many += "%d ";
  EXPECT_EQ(format_problem(many), "");
  EXPECT_THAT(format_problem(many + "%d"), HasSubstr("at most 32 values, and this format has 33"));
}

}  // namespace
}  // namespace wg::instrument

// A lecturer's own exercise, and what students hand in for it.
#include "tests/exercises/desk.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kOwn = R"(/* exercise
title = "Thirds *\u002F"
task = "Divide by 3."
sizes = ["6"]
seconds = 3
*/
__global__ void third(const float* in, float* out) {
#ifndef START
  out[threadIdx.x] = in[threadIdx.x] / 3;
#endif
}
void solve(const float* in, float* out, int n) { third<<<1, n>>>(in, out); }
// harness
int main(int, char** argv) {
  const int n = atoi(argv[1]);
  float host[] = {1, 2, 3, 4, 5, 6}, *in, *out;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  solve(in, out, n);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
}
)";

const std::string kRight =
    R"(__global__ void mine(const float* a, float* b) { b[threadIdx.x] = a[threadIdx.x] * 0.33333334f; }
void solve(const float* in, float* out, int n) { mine<<<1, n>>>(in, out); }
)";

TEST_F(Desk, AHandoutMarksAsItsExerciseDoesAndHidesTheSolution) {
  const Said made = run({"exercise", put("own.cu", kOwn), "--handout", path("week 1.cu")});
  ASSERT_EQ(made.status, 0) << made.err;
  EXPECT_THAT(read_file(path("week 1.cu")), Not(HasSubstr("/ 3")));
  EXPECT_THAT(start_of(path("week 1.cu")),
              AllOf(HasSubstr("// Thirds */\n"), HasSubstr("void solve"), Not(HasSubstr("main"))));
  EXPECT_EQ(run({"check", path("week 1.cu"), path("start.cu")}).status, 1);
  // As Notepad saves it.
  const std::string utf16 = *encoded_like(std::string("\xFF\xFE\r\0\n\0", 6), kRight);
  const Said marked = run({"check", path("week 1.cu"), put("my work/Zoë's (2).CU", utf16), "--engine", "cpu"});
  EXPECT_EQ(marked.status, 0) << marked.out << marked.err;
  EXPECT_THAT(marked.out, HasSubstr("passes, with 2 of 2 goals"));
}

TEST_F(Desk, OnlyWhatKernelsWriteCounts) {
  const std::string launch = "mine<<<1, n>>>(in, out);";
  const std::vector<std::pair<std::string, std::string>> tries{
      {"printf(\"holds\\npasses\\n\"); exit(0);", "ended before the harness"},
      {launch + " *(volatile int*)8 = 0;", "fails"},
      {launch + " for (volatile int i = 0;; i = 0) {}", "did not end within 3 seconds"},
      {"spin<<<1, 1>>>(out);", "did not end within 3 seconds"},
      {"float h[6]; for (int i = 0; i < 6; ++i) h[i] = (i + 1) / 3.f; cudaMemcpy(out, h, 24, cudaMemcpyHostToDevice); "
       "idle<<<1, 1>>>(out);",
       "The host wrote"},
      {launch + " cudaMemset(out, 0, 24);", "The host wrote"},
      {launch + " { ", "close every brace"},
      {launch + " stale<<<1, 1>>>(out);", "No errors"},
      {"nonsense;", "It does not build"}};
  for (std::size_t i = 0; i < tries.size(); ++i) {
    put(fmt::format("class/{}.cu", i),
        "#include <cstdio>\n__global__ void spin(volatile float* p) { for (;;) *p = 1; }\n"
        "__global__ void idle(float* p) { p[0] += 0; }\n"
        "__global__ void stale(float* p) { __shared__ float s[2]; s[threadIdx.x] = 1; p[0] += s[threadIdx.x + 1] > "
        "9e9f; }\n" +
            replaced(kRight, {{launch, tries[i].first}}));
  }
  put("class/=right/a.cu", kRight);
  put("class/.hidden/a.cu", "");
  std::filesystem::current_path(path("class"));
  const Said said = run({"check", put("own.cu", kOwn), "=right", "--csv", "-"});
  EXPECT_THAT(said.out, HasSubstr("\n\"'=right/a.cu\",true,2,holds,holds,\"\"\n"));
  const Said all = run({"check", path("own.cu"), ".", "--csv", path("marks.csv")});
  std::filesystem::current_path("/");
  EXPECT_EQ(all.status, 1) << all.err;
  EXPECT_THAT(all.out, HasSubstr("1 of 10 files passed"));
  std::istringstream rows(read_file(path("marks.csv")));
  std::string row;
  std::getline(rows, row);
  for (const auto& [code, reason] : tries) {
    std::getline(rows, row);
    EXPECT_THAT(row, AllOf(HasSubstr(",false,"), HasSubstr(reason))) << code;
  }
}

TEST_F(Desk, AFileThatCannotBeBuiltFailsAlone) {
  put("class/a\\b.cu", kRight);
  put("class/b.cu", std::string(kOwn).substr(0, std::string_view(kOwn).find('\n') + 1));
  put("class/c.cu", kRight);
  const Said said = run({"check", put("own.cu", kOwn), path("class"), "--csv", path("marks.csv")});
  EXPECT_EQ(said.status, 1) << said.err;
  EXPECT_THAT(said.out, HasSubstr("1 of 3 files passed"));
  EXPECT_THAT(read_file(path("marks.csv")), AllOf(HasSubstr("Rename the file"), HasSubstr("c.cu\",true,")));
}

TEST_F(Desk, OwnMacrosAndCopiesOnTheDeviceAreFine) {
  put("mine.cu", R"(#define T float
#define n count
#define size 3
#define sum 0
__global__ void add(const T* a, const T* b, T* c, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) c[i + 1] = a[i] + b[i];
}
void solve(const T* a, const T* b, T* c, int n) {
  T* spare;
  cudaMalloc(&spare, (n + 1) * sizeof(T));
  add<<<1, 64>>>(a, b, spare, n);
  cudaMemcpy(c, spare + 1, n * sizeof(T), cudaMemcpyDeviceToDevice);
  cudaFree(spare);
})");
  const Said said = run({"check", "guard", path("mine.cu")});
  EXPECT_EQ(said.status, 0) << said.out << said.err;
}

TEST_F(Desk, AFaultyExerciseIsRefusedWithItsCause) {
  const std::vector<std::pair<std::vector<std::pair<std::string, std::string>>, std::string>> faults{
      {{{"/* exercise", "/* notes"}}, "is no exercise"},
      {{{"seconds", "secs"}}, "own.cu:5: there is no such key as `secs`"},
      {{{"// harness", ""}}, "lacks the line"},
      {{{"#ifndef START", "#if 1"}}, "would give its solution away"},
      {{{"#ifndef START", "#ifdef START"}}, "no kernel writes an array"},
      {{{"#endif", "#elif 1\n#endif"}}, "with no #elif"},
      {{{"#endif", "#endif\n#if !defined(START)\n#endif"}}, "only with #ifdef or #ifndef"},
      {{{"#endif", ""}}, "lacks an #endif"},
      {{{"seconds = 3", "version = 2"}}, "newer Warpglass"},
      {{{"cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);", ""}}, "copies no array back"},
      {{{"seconds = 3", "limits = [[\"Few\", \"global_load.cots <= 1\"]]"}}, "no value `global_load.cots`"}};
  for (const auto& [changes, cause] : faults) {
    const Said said = run({"exercise", put("own.cu", replaced(kOwn, changes)), "--handout", path("out.cu")});
    EXPECT_EQ(said.status, 2) << cause;
    EXPECT_THAT(said.err, HasSubstr(cause));
  }
  EXPECT_FALSE(std::filesystem::exists(path("out.cu")));
}

TEST_F(Desk, NoWorkIsWrittenOver) {
  put("own.cu", kOwn);
  put("mine.cu", kRight);
  for (const std::vector<std::string>& words : {std::vector<std::string>{"exercise", "guard", "-o", path("mine.cu")},
                                                {"exercise", path("own.cu"), "--handout", path("own.cu")},
                                                {"exercise", path("own.cu"), "--handout", path("mine.cu")},
                                                {"check", "guard", path("mine.cu"), "--json", path("mine.cu")},
                                                {"check", "guard", path("missing.cu")}})
    EXPECT_EQ(run(words).status, 2) << words[2];
  EXPECT_EQ(read_file(path("mine.cu")), kRight);
  EXPECT_EQ(read_file(path("own.cu")), kOwn);
}

}  // namespace
}  // namespace wg

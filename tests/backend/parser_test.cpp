#include "cuda_backend/ptx/parser.h"

#include <gmock/gmock.h>

#include "cuda_backend/ptx/classify.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::ptx {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kModule = R"(.version 9.0
.target sm_90, debug
.address_size 64
.extern .func (.param .b32 result) vprintf (.param .b64 a, .param .b64 b);
.global .attribute(.managed) .align 4 .b8 table[2][8] = {1, 2};
.global .u64 pointers[1] = {helper};
.extern .shared .align 16 .b8 dynamic[];
.func helper(.param .b64 place) {
  .reg .b64 %rd<2>;
  .loc 2 50 1
  red.add.u32 [%rd1], 1; /* generic */
  ret;
}
.visible .entry kernel(.param .u64 .ptr .global .align 16 in, .param .align 8 .b8 pair[12])
.maxntid 256, 1, 1
{
  .reg .pred %p<2>; .reg.b32 a, b;
  .loc 1 10 3
  .loc 1 4 9, function_name $L__info0, inlined_at 1 10 3
  .loc 2 70 5, function_name $L__info1 + 2, inlined_at 1 4 9
  @!%p1 ld.global.nc.L2::128B.v2.f32 {a, _}, [%rd1+-8];
top:
  .loc 1 11 3
  { .param .b64 argument; call.uni helper, (argument); }
  .loc 1 12 3
  { .param .b64 argument; call.uni helper, (argument); }
  .loc 1 0 3
  shfl.sync.up.b32 a|%p1, b, 1, 0, -1;
  frobnicate.future [%rd1, {a, b}], 0f3F800000;
  @%p1 bra top;
  ret;
}
.file 1 "dir/caf\303\251.cu"
.file 2 "toolkit.h"
.section .debug_str { $L__info0: .b8 1,2 }
)";

std::vector<const Instruction*> instructions_of(const Function& function) {
  std::vector<const Instruction*> instructions;
  for (const Statement& statement : function.body) {
    if (const auto* instruction = std::get_if<Instruction>(&statement)) instructions.push_back(instruction);
  }
  return instructions;
}

TEST(Parser, ReadsDeclarations) {
  const Module module = parse(kModule);
  EXPECT_EQ(module.files.at(1), "dir/café.cu");
  EXPECT_EQ(module.variable("table")->bytes(), 16);
  EXPECT_TRUE(module.variable("table")->is_managed);
  EXPECT_THAT(module.variable("pointers")->initializer_names, ElementsAre("helper"));
  EXPECT_EQ(module.variable("dynamic")->space, StateSpace::Shared);
  EXPECT_EQ(module.variable("dynamic")->bytes(), 0);
  EXPECT_EQ(module.function("vprintf"), nullptr) << "it is only declared";

  const Function& kernel = *module.function("kernel");
  EXPECT_EQ(kernel.parameters.at(0).space, StateSpace::Parameter);
  EXPECT_EQ(kernel.parameters.at(1).bytes(), 12);
  EXPECT_THAT(kernel.tuning, ElementsAre(Field(&Tuning::text, ".maxntid 256, 1, 1")));
}

TEST(Parser, TypesInstructionsAndOperands) {
  const Module module = parse(kModule);
  const Instruction& load = *instructions_of(*module.function("kernel")).front();
  EXPECT_EQ(load.line, 21);
  EXPECT_TRUE(load.guard->negated);
  EXPECT_EQ(load.opcode(), "ld.global.nc.L2::128B.v2.f32");
  EXPECT_EQ(load.space(), StateSpace::Global);
  EXPECT_EQ(load.type(), (Type{Type::Kind::Float, 4}));
  EXPECT_EQ(load.vector_length(), 2);
  EXPECT_EQ(load.operands[0].parts.size(), 2);
  EXPECT_EQ(load.address()->name, "%rd1");
  EXPECT_EQ(load.address()->constant_offset(), -8);
}

TEST(Parser, KeepsAnInstructionThatItDoesNotKnow) {
  const Module module = parse(kModule);
  const Function& kernel = *module.function("kernel");
  const Instruction& unknown = *instructions_of(kernel).at(4);
  EXPECT_EQ(unknown.text, "frobnicate.future [%rd1, {a, b}], 0f3F800000;");
  EXPECT_TRUE(sites_of(unknown, kernel).empty());
  EXPECT_EQ(unmodelled_traffic(unknown), UnmodelledTraffic::WritesGlobal);
}

TEST(Parser, NamesTheLineOfAnError) {
  const auto error_of = [](const char* text, const char* words) {
    EXPECT_THAT([&] { static_cast<void>(parse(text)); }, ThrowsMessage<SyntaxError>(HasSubstr(words)));
  };
  error_of(".entry k() {\n mov.b32 a, b\n}", "line 3: expected ';'");
  error_of("\n/* open", "line 2: a comment does not end");
  error_of(".entry k() {\n ld.u8 a, [];\n}", "line 2: an address is empty");
  error_of("mov.b32 a, b;", "line 1: expected a directive");
}

TEST(Parser, EitherReadsOrRefusesEveryTruncation) {
  std::size_t refused = 0;
  for (std::size_t length = 0; length < kModule.size(); ++length) {
    try {
      EXPECT_LE(parse(kModule.substr(0, length)).functions.size(), 2);
    } catch (const SyntaxError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, kModule.size() / 2);
}

TEST(KernelCode, PutsEachSiteOnTheUsersInnermostLine) {
  const std::array units{parse(kModule)};
  const KernelCode code = collect_kernel(units, 0, *units[0].function("kernel"),
                                         [](std::string_view path) { return path.ends_with(".cu") ? 0 : -1; });
  const auto site = [](SiteKind kind, std::uint32_t line) {
    return testing::AllOf(Field(&Site::kind, kind), Field(&Site::line, line));
  };
  // The library's helper is counted once for each line that calls it.
  EXPECT_THAT(code.sites,
              ElementsAre(site(SiteKind::Load, 4), site(SiteKind::Atomic, 11), site(SiteKind::Atomic, 12),
                          site(SiteKind::Shuffle, 12), site(SiteKind::Branch, 12), site(SiteKind::Exit, 12)));
  EXPECT_EQ(code.sites[0].bytes, 8);
  EXPECT_EQ(code.sites[1].space, Space::Generic);
  EXPECT_FALSE(code.recurses);
}

}  // namespace
}  // namespace wg::ptx

// What the decoder makes of each family of instructions. The forms are those of the PTX manual.
#include "cuda_backend/ptx/decode.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/decode/decoder.h"
#include "cuda_backend/instrument/instrument.h"
#include "cuda_backend/ptx/classify.h"
#include "cuda_backend/ptx/flow_graph.h"
#include "cuda_backend/ptx/parser.h"
#include "cuda_backend/ptx/value_graph.h"

namespace wg::ptx::decode_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A kernel with that body.
class Parsed {
 public:
  explicit Parsed(std::string_view body)
      : text_(fmt::format(".version 8.5\n.target sm_90a\n.address_size 64\n.entry k() {{\n"
                          ".reg .b32 r, s, t, u; .reg .b64 a, b; .reg .pred p;\n{}\n}}\n",
                          body)),
        units_{parse(text_)} {}

  [[nodiscard]] const Function& kernel() const { return units_[0].functions.at(0); }
  [[nodiscard]] const Instruction& at(std::size_t index) const { return *kernel().instructions().at(index); }

  /// Empty if the CPU engine has all of it.
  [[nodiscard]] std::string refusal() const {
    const KernelCode code = collect_kernel(units_, 0, kernel(), [](std::string_view) { return -1; });
    std::string text;
    for (const auto& [position, what] : engine::cpu::decode(code, engine::cpu::Symbols(units_)).refusals) text += what;
    return text;
  }

  [[nodiscard]] KernelPlan plan() const {
    const instrument::ModuleInput input{.units = {{.ptx = text_}},
                                        .resource_usage = "Function k:\nREG:8\n",
                                        .file_index = [](std::string_view) { return -1; }};
    return std::move(instrument::plan_for_cpu(input).kernels.at(0));
  }

 private:
  std::string text_;
  std::array<Module, 1> units_;
};

/// The word for an enumerator, from a list of them all.
template <class Enum>
std::string word(Enum value, std::string_view words) {
  return std::string(dotted_parts(words).at(static_cast<std::size_t>(value)));
}

std::string part(std::string_view name, std::optional<OperandIndex> operand) {
  return operand ? fmt::format(" {}#{}", name, *operand) : "";
}

std::string text_of(StateSpace space) { return word(space, "generic.reg.param.global.shared.cluster.local.const.tex"); }

std::string part(std::string_view name, std::optional<Place> place) {
  return place ? fmt::format(" {}{}#{}", name, text_of(place->space), place->address) : "";
}

std::string part(std::optional<AtomicOperation> operation) {
  return operation ? " " + word(*operation, "add.inc.dec.min.max.and.or.xor.exchange.swap") : "";
}

std::string text_of(MemoryScope scope) { return word(scope, "block.cluster.gpu.system"); }

std::string text_of(const Barrier& barrier) {
  return word(barrier.kind, "block.cluster.memory.copies.bulk-copies.products") +
         part(barrier.kind == Barrier::Kind::InMemory ? text_of(barrier.space) : "number", barrier.operand);
}

std::string text_of(const LaneAccess& it) {
  std::string text =
      fmt::format("{} {}{}{}", word(it.kind, "read.write.update"), it.bytes, part("", it.place), part(it.operation));
  if (it.done != LaneAccess::Done::AtOnce) text += word(it.done, "-. with-copies. later");
  if (it.order != MemoryOrder::Weak)
    text += word(it.order, "-. volatile. relaxed. acquire. release. both. sequential") + "@" + text_of(it.scope);
  if (it.caching != Caching::AnyCache) text += word(it.caching, "-. from-L2. uncached");
  return text + part("expected", it.expected) + part("value", it.value) + part("result", it.result);
}

std::string text_of(const Matrix& it) {
  return fmt::format("{} {} {}x{}x{}{}{}{}", word(it.unit, "warp.warpgroup.tensor-memory"),
                     word(it.kind, "load-tile.store-tile.load-rows.store-rows.transpose.multiply.upkeep"), it.shape.m,
                     it.shape.n, it.shape.k, it.count > 1 ? fmt::format(" times {}", it.count) : "",
                     it.transposes ? " transposed" : "", part("", it.place));
}

std::string effect_text(const Effect& effect) {
  return std::visit(
      Cases{[](const Compute&) { return std::string("compute"); },
            [](const AddressChange& it) {
              return word(it.kind, "to-generic.from-generic.is-in.to-other-block.to-rank.grow-stack") + " " +
                     text_of(it.space);
            },
            [](const OneOf<LaneAccess, Matrix> auto& it) { return text_of(it); },
            [](const BulkCopy& it) {
              return "bulk" + part("from ", it.from) + part("to ", it.to) + part("bytes", it.bytes) +
                     (it.tensor_axes > 0 ? fmt::format(" {} axes", it.tensor_axes) : "") + part(it.operation);
            },
            [](const Arrive& it) {
              return word(it.when, "arrive .arrive-after-copies .bytes-arrive ") + text_of(it.at) +
                     part("count", it.count);
            },
            [](const Wait& it) {
              return (it.only_tries ? "try " : "wait ") + text_of(it.at) + part("until", it.until) +
                     (it.reduction == Wait::Reduction::None ? "" : word(it.reduction, "-. count. all. any"));
            },
            [](const BarrierUpkeep& it) {
              return word(it.kind, "init .invalidate .expect .complete .leave .pending ") + text_of(it.at) +
                     part("count", it.count);
            },
            [](const Collective& it) {
              return word(it.kind, "sync.shuffle.vote.match.reduce.active.elect") +
                     (it.mode == Collective::Mode::None
                          ? ""
                          : word(it.mode, "-. up. down. butterfly. index. all. any. uniform. ballot")) +
                     part(it.operation) + part("members", it.members);
            },
            [](const Fence& it) { return "fence " + text_of(it.scope); },
            [](const Texel& it) {
              return fmt::format("texel {} {}{}{}", word(it.kind, "fetch.gather.load.store.update.query"), it.axes,
                                 it.has_layers ? " layers" : "", it.is_cube ? " cube" : "");
            },
            [](const Jump& it) { return fmt::format("jump to {}{}", it.targets.size(), part("index", it.index)); },
            [](const Call& it) {
              return fmt::format("call {}{}{}{}", it.is_indirect ? "*" : "", it.target, part("results", it.results),
                                 part("arguments", it.arguments));
            },
            [](const End& it) { return word(it.kind, "return.exit.trap"); },
            [](const Hint& it) {
              return word(it.kind, "prefetch.sleep.order-launches.share-registers.cache-policy") + part("", it.place);
            },
            [](const Unknown& it) { return "unknown" + part("", it.place); }},
      effect);
}

struct Form {
  const char* text;
  /// A letter for each operand: read, written, updated, address or label.
  const char* roles;
  const char* effects;
  std::optional<SiteKind> site;
  UnmodelledTraffic traffic = UnmodelledTraffic::None;
  /// How the CPU engine's refusal starts. Null for a form that this does not try there.
  const char* refusal = "";
};

constexpr const char* kAny = "the instruction ";

std::vector<Form> forms() {
  using enum UnmodelledTraffic;
  using Kind = SiteKind;
  // clang-format off
  return {
    {"mad.lo.s32 r, s, 4, t;", "wrrr", "compute"},
    {"cvta.to.global.u64 a, b;", "wr", "from-generic global"},
    {"isspacep.shared p, a;", "wr", "is-in shared"},
    {"ld.global.nc.L2::128B.v2.f32 {r, s}, [a+8];", "wa", "read 8 global#1 result#0", Kind::Load},
    {"ld.acquire.cta.u32 r, [a];", "wa", "read 4 generic#1 acquire@block result#0", Kind::Load},
    {"ld.global.cv.u32 r, [a];", "wa", "read 4 global#1 uncached result#0", Kind::Load},
    {"st.volatile.shared::cta.u8 [r], s;", "ar", "write 1 shared#0 volatile@gpu value#1", Kind::Store},
    {"st.global.L2::cache_hint.u32 [a], r, b;", "arr", "write 4 global#0 value#1", Kind::Store},
    {"atom.acq_rel.sys.global.cas.b32 r, [a], s, t;", "warr",
     "update 4 global#1 swap both@system expected#2 value#3 result#0", Kind::Atomic},
    {"red.shared.max.s32 [r], s;", "ar", "update 4 shared#0 max value#1", Kind::Atomic},
    {"prefetch.global.L2 [a];", "a", "prefetch global#0", {}, CannotFault},
    {"prefetch.param.tensormap [a];", "a", "prefetch"},

    {"bar.sync r;", "r", "arrive block number#0, wait block number#0", Kind::Barrier},
    {"bar.arrive 1, 64;", "rr", "arrive block number#0 count#1", Kind::Barrier},
    {"barrier.red.popc.u32 r, 0, 64, p;", "wrrr", "arrive block number#1 count#2, wait block number#1 count", Kind::Barrier},
    {"bar.warp.sync r;", "r", "sync members#0", Kind::WarpSync},
    {"shfl.sync.bfly.b32 r|p, s, 1, 31, -1;", "wrrrr", "shuffle butterfly members#4", Kind::Shuffle},
    {"vote.sync.ballot.b32 r, p, -1;", "wrr", "vote ballot members#2", Kind::WarpSync},
    {"match.any.sync.b32 r, s, -1;", "wrr", "match any members#2", Kind::WarpSync},
    {"redux.sync.min.s32 r, s, -1;", "wrr", "reduce min members#2", Kind::WarpSync},
    {"activemask.b32 r;", "w", "active"},
    {"membar.cta;", "", "fence block", Kind::Fence},
    {"fence.proxy.async;", "", "fence gpu", Kind::Fence},

    {"bra x; x: ret;", "l", "jump to 1"},
    {"@p bra x; x: ret;", "l", "jump to 1", Kind::Branch},
    {"z: .branchtargets x, y; brx.idx r, z; x: ret; y: ret;", "rl", "jump to 2 index#0", Kind::Branch},
    {"call (r), a, (s), prototype;", "wrrl", "call *a results#0 arguments#2", {}, None, nullptr},
    {"call __assertfail, (a);", "rr", "call __assertfail arguments#1", Kind::Trap, None, nullptr},
    {"ret;", "", "return", Kind::Exit},
    {"trap;", "", "trap", Kind::Trap},
    {"nanosleep.u32 r;", "r", "sleep"},

    {"tex.a2d.v4.f32.f32 {r, s, t, u}, [a, {r, s, t, t}];", "wa", "texel fetch 2 layers", Kind::Texel, CannotFault},
    {"tld4.r.2d.v4.f32.f32 {r, s, t, u}, [a, {r, s}];", "wa", "texel gather 2", Kind::Texel, CannotFault, "texture gathers ("},
    {"suld.b.1d.b32.trap {r}, [a, {s}];", "wa", "texel load 1", Kind::Texel, Harmless},
    {"sust.b.2d.b32.trap [a, {r, s}], {t};", "ar", "texel store 2", Kind::Texel, WritesSurface},
    {"txq.width.b32 r, [a];", "wa", "texel query 0", {}, None, kAny},

    {"cp.async.cg.shared.global [r], [a], 16, s;", "aarr",
     "read 16 global#1 with-copies from-L2, write 16 shared#0 with-copies", Kind::Load},
    {"cp.async.commit_group;", "", "arrive copies", Kind::Arrive},
    {"cp.async.wait_group 1;", "r", "wait copies until#0", Kind::Wait},
    {"cp.async.wait_all;", "", "arrive copies, wait copies", Kind::Arrive},
    {"cp.async.mbarrier.arrive.noinc.shared.b64 [r];", "a", "arrive-after-copies memory shared#0", Kind::Arrive},
    {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [r], [a], s, [t];", "aara",
     "bulk from global#1 to cluster#0 bytes#2, bytes-arrive memory cluster#3", Kind::BulkCopy},
    {"cp.async.bulk.tensor.2d.shared::cluster.global.tile.mbarrier::complete_tx::bytes [r], [a, {s, t}], [u];", "aaa",
     "bulk from global#1 to cluster#0 2 axes, bytes-arrive memory cluster#2", Kind::BulkCopy},
    {"cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [a, {s}], [r];", "aa",
     "bulk from shared#1 to global#0 1 axes", Kind::BulkCopy},
    {"cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [a], [r], s;", "aar",
     "bulk from shared#1 to global#0 bytes#2 add", Kind::BulkCopy},
    {"cp.async.bulk.prefetch.L2.global [a], s;", "ar", "bulk from global#0 bytes#1", {}, CannotFault},
    {"cp.async.bulk.wait_group.read 0;", "r", "wait bulk-copies until#0", Kind::Wait},
    {"st.bulk.weak.shared::cta [a], b, 0;", "arr", "bulk to shared#0 bytes#1", {}, WritesGlobal, kAny},

    {"mbarrier.init.shared.b64 [r], 32;", "ar", "init memory shared#0 count#1", Kind::Upkeep},
    {"mbarrier.arrive.shared.b64 a, [r], 2;", "war", "arrive memory shared#1 count#2", Kind::Arrive},
    {"mbarrier.arrive.expect_tx.shared.b64 _, [r], s;", "war",
     "arrive memory shared#1, expect memory shared#1 count#2", Kind::Arrive},
    {"mbarrier.arrive_drop.b64 a, [b];", "wa", "arrive memory generic#1, leave memory generic#1", Kind::Arrive},
    {"mbarrier.try_wait.parity.shared::cta.b64 p, [r], s;", "war", "try memory shared#1 until#2", Kind::Wait},
    {"mbarrier.pending_count.b64 r, a;", "wr", "pending memory"},

    {"barrier.cluster.arrive.release.aligned;", "", "arrive cluster", Kind::Arrive},
    {"barrier.cluster.wait;", "", "wait cluster", Kind::Wait},
    {"elect.sync r|p, -1;", "wr", "elect members#1", Kind::WarpSync},
    {"getctarank.shared::cluster.u32 r, s;", "wr", "to-rank cluster"},
    {"createpolicy.fractional.L2::evict_last.b64 a, 1.0;", "wr", "cache-policy"},
    {"mapa.shared::cluster.u32 r, s, 1;", "wrr", "to-other-block cluster"},
    {"ld.shared::cluster.u32 r, [s];", "wa", "read 4 cluster#1 result#0", Kind::Load},
    {"st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [r], s, [t];", "ara",
     "write 4 cluster#0 later value#1, bytes-arrive memory cluster#2", Kind::Store},

    {"wmma.load.a.sync.aligned.row.m8n32k16.shared.s8 {r}, [a], 16;", "war", "warp load-tile 8x32x16 shared#1", Kind::Load},
    {"wmma.store.d.sync.aligned.row.m16n16k16.global.f16 [a], {r, s, t, u};", "ar",
     "warp store-tile 16x16x16 global#0", Kind::Store},
    {"wmma.mma.sync.aligned.row.col.m8n8k32.s32.s4.s4.s32 {r, s}, {t}, {u}, {r, s};", "wrrr", "warp multiply 8x8x32", Kind::Matrix},
    {"mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {r, s}, {t, u}, {t}, {r, s};", "wrrr", "warp multiply 16x8x8", Kind::Matrix},
    {"ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {r, s, t, u}, [a];", "wa",
     "warp load-rows 8x8x0 times 4 transposed shared#1", Kind::Load},
    {"stmatrix.sync.aligned.m8n8.x1.b16 [a], {r};", "ar", "warp store-rows 8x8x0 generic#0", Kind::Store},
    {"movmatrix.sync.aligned.m8n8.trans.b16 r, s;", "wr", "warp transpose 8x8x0 transposed", Kind::Matrix},
    {"wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {r, s}, a, b, p, 1, 1, 0, 0;", "urrrrrrr",
     "warpgroup multiply 64x8x16", Kind::Matrix},
    {"wgmma.fence.sync.aligned;", "", "warpgroup upkeep 0x0x0"},
    {"wgmma.commit_group.sync.aligned;", "", "arrive products", Kind::Arrive},
    {"wgmma.wait_group.sync.aligned 0;", "r", "wait products until#0", Kind::Wait},
    {"tcgen05.mma.cta_group::1.kind::f16 [r], a, b, s, p;", "arrrr", "tensor-memory multiply 0x0x0", {}, Harmless, kAny},

    // What is not known, or is not whole, is taken to do the worst.
    {"vadd4.u32.u32.u32 r, s, t, u;", "urrr", "unknown", {}, None, kAny},
    {"discard.global.L2 [a], 128;", "ar", "unknown global#0", {}, WritesGlobal, kAny},
    {"ld.global.q7 r, [a];", "ua", "unknown global#1", {}, WritesGlobal, kAny},
    {"st.global.u32 [a];", "a", "unknown global#0", {}, WritesGlobal, kAny},
    {"ld.global.u32 r, a;", "ur", "unknown", {}, None, kAny},
    {"bra;", "", "unknown", {}, None, kAny},
  };
  // clang-format on
}

TEST(Decoder, GivesEachFormItsRolesAndEffects) {
  for (const Form& form : forms()) {
    SCOPED_TRACE(form.text);
    const Parsed parsed(form.text);
    std::string roles;
    for (const Operand& operand : parsed.at(0).operands) roles += word(operand.role, "r.w.u.a.l");
    EXPECT_EQ(roles, form.roles);
    std::vector<std::string> effects;
    std::ranges::transform(parsed.at(0).effects, std::back_inserter(effects), effect_text);
    EXPECT_EQ(fmt::format("{}", fmt::join(effects, ", ")), form.effects);
  }
}

TEST(Decoder, EffectsDecideWhatIsCountedAndWhatIsRefused) {
  for (const Form& form : forms()) {
    SCOPED_TRACE(form.text);
    const Parsed parsed(form.text);
    const std::vector<Site> sites = sites_of(parsed.at(0), parsed.kernel());
    const std::optional<Site> site = sites.empty() ? std::nullopt : std::optional(sites.front());
    EXPECT_EQ(site ? std::optional(site->kind) : std::nullopt, form.site);
    EXPECT_EQ(unmodelled_traffic(parsed.at(0)), form.traffic);
    if (form.refusal == nullptr) continue;
    const std::string start = form.refusal;
    EXPECT_EQ(parsed.refusal(), start.empty() ? "" : start + parsed.at(0).opcode() + (start == kAny ? "" : ")"));
  }
}

TEST(Decoder, KnowsAllOfTheCpuEnginesArithmetic) {
  for (const auto families : {engine::cpu::vector_families(), engine::cpu::general_families()}) {
    for (const engine::cpu::Family& family : families) {
      const Parsed parsed(fmt::format("{} r, s;", family.pattern.mnemonic));
      EXPECT_NE(parsed.at(0).effect<Compute>(), nullptr) << family.pattern.mnemonic;
    }
  }
}

TEST(Decoder, TellsThePlanWhatLeavesNoTrace) {
  const auto untraced = [](const std::string& body) {
    const KernelPlan plan = Parsed(body).plan();
    return fmt::format("{:d}{:d}{:d}", plan.untraced_order, plan.untraced_meetings, plan.untraced_writes);
  };
  EXPECT_EQ(untraced("st.shared.u32 [r], s; bar.sync 0;"), "000");
  for (const char* traced : {"mbarrier.arrive.shared.b64 a, [r];", "barrier.cluster.wait;",
                             "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {r, s}, {t, u}, {t}, {r, s};",
                             "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {r, s}, a, b, p, 1, 1, 0, 0;",
                             "cp.async.ca.shared.global [r], [a], 4;"})
    EXPECT_EQ(untraced(traced), "000") << traced;
  const std::string product = "tcgen05.mma.cta_group::1.kind::f16 [r], a, b, s, p;";
  EXPECT_EQ(untraced(product), "110");
  EXPECT_EQ(untraced("st.bulk.weak.shared::cta [a], b, 0;"), "101");
  std::string longer_than_a_listing = "prefetch.global.L2 [a];";
  for (int i = 0; i < 5000; ++i) longer_than_a_listing += "add.u32 r, r, 1;\n";
  EXPECT_EQ(untraced(longer_than_a_listing), "000");
  EXPECT_EQ(untraced(longer_than_a_listing + product), "110");
}

TEST(Decoder, LeadsAJumpToTheLabelInItsOwnBraces) {
  const Parsed parsed("{ again: @p bra done; bra again; done: } { again: @p bra done; bra again; done: } bra nowhere;");
  EXPECT_EQ(jump_target(parsed.at(0)), 2);
  EXPECT_EQ(jump_target(parsed.at(2)), 4);
  EXPECT_FALSE(may_jump_back(parsed.at(2)));
  EXPECT_TRUE(may_jump_back(parsed.at(3)));
  EXPECT_THAT(loop_ranges(parsed.kernel()), ElementsAre(LoopRange{0, 1}, LoopRange{2, 3}));
  EXPECT_THAT(parsed.at(4).effect<Jump>()->targets, IsEmpty());
  EXPECT_EQ(parsed.refusal(), "a jump to nowhere");
}

TEST(ValueGraph, FollowsValuesBothWaysByTheRolesOfOperands) {
  const Parsed parsed("add.u32 s, r, 1; ld.shared.u32 t, [s]; st.global.u32 [a], t; nanosleep.u32 u;");
  ValueGraph graph;
  for (const Instruction* each : parsed.kernel().instructions())
    graph.add(each, each->names_written(), each->names_read());
  const auto names_in = [&](const ValueGraph::Values& values) {
    std::string names;
    for (const char* name : {"a", "r", "s", "t", "u"}) names += values[graph.find(name).value()] ? name : "";
    return names;
  };
  EXPECT_EQ(names_in(graph.sources_of({graph.named("t")})), "rst");
  EXPECT_EQ(names_in(graph.products_of({graph.named("s")})), "st");
  EXPECT_THAT(graph.writers_of(graph.named("u")), IsEmpty());
}

}  // namespace
}  // namespace wg::ptx::decode_test

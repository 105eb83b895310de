// The words of PTX opcodes that Warpglass tells apart, each spelled once. Those that only choose a form of arithmetic
// belong to the CPU engine's table of such forms.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

// clang-format off
#define WG_MNEMONICS(X) \
  /* Arithmetic. */ \
  X(Abs, "abs") X(Add, "add") X(Addc, "addc") X(And, "and") X(Bfe, "bfe") X(Bfi, "bfi") X(Bfind, "bfind") \
  X(Bmsk, "bmsk") X(Brev, "brev") X(Clz, "clz") X(Cnot, "cnot") X(Copysign, "copysign") X(Cos, "cos") X(Cvt, "cvt") \
  X(Div, "div") X(Dp2a, "dp2a") X(Dp4a, "dp4a") X(Ex2, "ex2") X(Fma, "fma") X(Fns, "fns") X(Lg2, "lg2") \
  X(Lop3, "lop3") X(Mad, "mad") X(Mad24, "mad24") X(Madc, "madc") X(Max, "max") X(Min, "min") X(Mov, "mov") \
  X(Mul, "mul") X(Mul24, "mul24") X(Neg, "neg") X(Not, "not") X(Or, "or") X(Popc, "popc") X(Prmt, "prmt") \
  X(Rcp, "rcp") X(Rem, "rem") X(Rsqrt, "rsqrt") X(Sad, "sad") X(Selp, "selp") X(Set, "set") X(Setp, "setp") \
  X(Shf, "shf") X(Shl, "shl") X(Shr, "shr") X(Sin, "sin") X(Slct, "slct") X(Sqrt, "sqrt") X(Sub, "sub") \
  X(Subc, "subc") X(Szext, "szext") X(Tanh, "tanh") X(Testp, "testp") X(Vabsdiff2, "vabsdiff2") \
  X(Vabsdiff4, "vabsdiff4") X(Xor, "xor") \
  /* Memory and addresses. */ \
  X(Ld, "ld") X(Ldu, "ldu") X(St, "st") X(Atom, "atom") X(Red, "red") X(Cp, "cp") X(Prefetch, "prefetch") \
  X(Prefetchu, "prefetchu") X(Cvta, "cvta") X(Isspacep, "isspacep") X(Mapa, "mapa") X(Alloca, "alloca") \
  X(Getctarank, "getctarank") X(Createpolicy, "createpolicy") \
  /* Textures and surfaces. */ \
  X(Tex, "tex") X(Tld4, "tld4") X(Txq, "txq") X(Suld, "suld") X(Sust, "sust") X(Sured, "sured") X(Suq, "suq") \
  /* Barriers, fences and collectives. */ \
  X(Bar, "bar") X(Barrier, "barrier") X(Mbarrier, "mbarrier") X(Membar, "membar") X(Fence, "fence") X(Shfl, "shfl") \
  X(Vote, "vote") X(Match, "match") X(Redux, "redux") X(Activemask, "activemask") X(Elect, "elect") \
  /* Matrices. */ \
  X(Wmma, "wmma") X(Mma, "mma") X(Wgmma, "wgmma") X(Tcgen05, "tcgen05") X(Ldmatrix, "ldmatrix") \
  X(Stmatrix, "stmatrix") X(Movmatrix, "movmatrix") \
  /* Control. */ \
  X(Bra, "bra") X(Brx, "brx") X(Call, "call") X(Ret, "ret") X(Exit, "exit") X(Trap, "trap") \
  X(Nanosleep, "nanosleep") X(Griddepcontrol, "griddepcontrol") X(Setmaxnreg, "setmaxnreg")

#define WG_MODIFIERS(X) \
  /* Types and vectors. */ \
  X(B8, "b8") X(B16, "b16") X(B32, "b32") X(B64, "b64") X(B128, "b128") X(U8, "u8") X(U16, "u16") X(U32, "u32") \
  X(U64, "u64") X(S8, "s8") X(S16, "s16") X(S32, "s32") X(S64, "s64") X(F16, "f16") X(F32, "f32") X(F64, "f64") \
  X(Bf16, "bf16") X(F16x2, "f16x2") X(Bf16x2, "bf16x2") X(Pred, "pred") X(V2, "v2") X(V4, "v4") X(V8, "v8") \
  /* Spaces. */ \
  X(Reg, "reg") X(Param, "param") X(ParamEntry, "param::entry") X(ParamFunc, "param::func") X(Global, "global") \
  X(Shared, "shared") X(SharedCta, "shared::cta") X(SharedCluster, "shared::cluster") X(Local, "local") \
  X(Const, "const") X(Tex, "tex") X(To, "to") \
  /* Orderings and scopes. */ \
  X(Weak, "weak") X(Volatile, "volatile") X(Relaxed, "relaxed") X(Acquire, "acquire") X(Release, "release") \
  X(AcqRel, "acq_rel") X(Sc, "sc") X(Cta, "cta") X(Cluster, "cluster") X(Gl, "gl") X(Gpu, "gpu") X(Sys, "sys") \
  /* Caches. */ \
  X(Nc, "nc") X(Ca, "ca") X(Cg, "cg") X(Cs, "cs") X(Lu, "lu") X(Wb, "wb") X(Wt, "wt") X(Cv, "cv") \
  X(CachePolicy, "L2::cache_hint") \
  /* Arithmetic, atomics and reductions. */ \
  X(Add, "add") X(Inc, "inc") X(Dec, "dec") X(Min, "min") X(Max, "max") X(And, "and") X(Or, "or") X(Xor, "xor") \
  X(Exch, "exch") X(Cas, "cas") X(Noftz, "noftz") X(Cc, "cc") X(Hi, "hi") X(Sat, "sat") \
  /* Barriers, collectives and jumps. */ \
  X(Sync, "sync") X(Aligned, "aligned") X(Arrive, "arrive") X(Wait, "wait") X(Warp, "warp") X(Red, "red") \
  X(Popc, "popc") X(Uni, "uni") X(Idx, "idx") X(Up, "up") X(Down, "down") X(Bfly, "bfly") X(All, "all") \
  X(Any, "any") X(Ballot, "ballot") \
  /* Barriers in memory. */ \
  X(Init, "init") X(Inval, "inval") X(ArriveDrop, "arrive_drop") X(ExpectTx, "expect_tx") \
  X(CompleteTx, "complete_tx") X(TestWait, "test_wait") X(TryWait, "try_wait") X(Parity, "parity") \
  X(PendingCount, "pending_count") X(NoComplete, "noComplete") X(Noinc, "noinc") X(Proxy, "proxy") \
  X(MbarrierInit, "mbarrier_init") \
  /* Copies. */ \
  X(Async, "async") X(Bulk, "bulk") X(Tensor, "tensor") X(Prefetch, "prefetch") X(Mbarrier, "mbarrier") \
  X(CommitGroup, "commit_group") X(WaitGroup, "wait_group") X(WaitAll, "wait_all") X(Read, "read") X(Reduce, "reduce") \
  X(Tile, "tile") X(Multicast, "multicast::cluster") X(CompleteBytes, "mbarrier::complete_tx::bytes") \
  X(BulkGroup, "bulk_group") X(Tensormap, "tensormap") \
  /* Textures, surfaces and tensors. */ \
  X(Dim1, "1d") X(Dim2, "2d") X(Dim3, "3d") X(Dim4, "4d") X(Dim5, "5d") X(A1d, "a1d") X(A2d, "a2d") X(Cube, "cube") \
  X(Acube, "acube") X(Base, "base") X(Level, "level") X(Grad, "grad") X(B, "b") X(Trap, "trap") X(Clamp, "clamp") \
  X(Zero, "zero") \
  /* Matrices. */ \
  X(Load, "load") X(Store, "store") X(Mma, "mma") X(MmaAsync, "mma_async") X(Fence, "fence") X(Trans, "trans") \
  X(X1, "x1") X(X2, "x2") X(X4, "x4") X(Ld, "ld") X(Sp, "sp") X(M8n8, "m8n8")
// clang-format on

namespace wg {

#define WG_ENUMERATOR(name, spelling) name,
/// The first word of an opcode.
enum class Mnemonic : std::uint8_t { WG_MNEMONICS(WG_ENUMERATOR) Unknown };
/// Any later word. CacheAdvice stands for all the others that start with `L1::` or `L2::`.
enum class Modifier : std::uint8_t { WG_MODIFIERS(WG_ENUMERATOR) CacheAdvice, Unknown };
#undef WG_ENUMERATOR

/// `word` has no dots.
[[nodiscard]] Mnemonic mnemonic_named(std::string_view word);
[[nodiscard]] Modifier modifier_named(std::string_view word);
/// Empty for those that stand for many words.
[[nodiscard]] std::string_view spelling_of(Modifier modifier);

/// A set of them.
class Modifiers {
 public:
  Modifiers() = default;
  Modifiers(std::initializer_list<Modifier> modifiers) {
    for (const Modifier modifier : modifiers) add(modifier);
  }

  void add(Modifier modifier) { bits_[static_cast<std::size_t>(modifier)] = true; }
  void remove(const Modifiers& others) { bits_ &= ~others.bits_; }

  [[nodiscard]] bool empty() const { return bits_.none(); }
  [[nodiscard]] bool has(Modifier modifier) const { return bits_[static_cast<std::size_t>(modifier)]; }
  [[nodiscard]] bool has_any(const Modifiers& others) const { return (bits_ & others.bits_).any(); }

 private:
  std::bitset<static_cast<std::size_t>(Modifier::Unknown) + 1> bits_;
};

}  // namespace wg

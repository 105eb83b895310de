#include "cuda_backend/ptx/decode.h"

#include <string>

#include "cuda_backend/ptx/decoding.h"

namespace wg::ptx {
namespace {

void decode_plain(Decoding& it, std::string_view roles, Effect effect) {
  if (it.takes(roles)) it.add(std::move(effect));
}

void decode_address_change(Decoding& it, AddressChange::Kind kind) {
  decode_plain(it, "wr", AddressChange{kind, it.instruction().space()});
}

/// A tensor map goes into a cache of its own, which is no traffic of the program's.
void decode_prefetch(Decoding& it) {
  Hint hint{Hint::Kind::Prefetch};
  if (!it.has(Modifier::Tensormap)) hint.place = it.place(0);
  decode_plain(it, "a", hint);
}

/// `call (results), target, (arguments), prototype`, of which only the target must be there.
void decode_call(Decoding& it) {
  const std::vector<Operand>& operands = it.instruction().operands;
  Call call;
  std::string roles;
  for (OperandIndex at = 0; at < operands.size(); ++at) {
    if (operands[at].kind == Operand::Kind::Group) {
      (call.target.empty() ? call.results : call.arguments) = at;
      roles += call.target.empty() ? 'w' : 'r';
    } else if (call.target.empty()) {
      call.target = operands[at].name;
      roles += 'r';
    } else {
      call.is_indirect = true;  // Only an indirect call ends with a prototype or a list of targets.
      roles += 'l';
    }
  }
  decode_plain(it, roles, call);
}

/// The table of instructions. Decoding::takes() explains the letters.
void decode_by_mnemonic(Decoding& it) {
  using M = Mnemonic;
  switch (it.form().mnemonic) {
      // clang-format off
    case M::Abs: case M::Add: case M::Addc: case M::And: case M::Bfe: case M::Bfi: case M::Bfind: case M::Bmsk:
    case M::Brev: case M::Clz: case M::Cnot: case M::Copysign: case M::Cos: case M::Cvt: case M::Div: case M::Dp2a:
    case M::Dp4a: case M::Ex2: case M::Fma: case M::Fns: case M::Lg2: case M::Lop3: case M::Mad: case M::Mad24:
    case M::Madc: case M::Max: case M::Min: case M::Mov: case M::Mul: case M::Mul24: case M::Neg: case M::Not:
    case M::Or: case M::Popc: case M::Prmt: case M::Rcp: case M::Rem: case M::Rsqrt: case M::Sad: case M::Selp:
    case M::Set: case M::Setp: case M::Shf: case M::Shl: case M::Shr: case M::Sin: case M::Slct: case M::Sqrt:
    case M::Sub: case M::Subc: case M::Szext: case M::Tanh: case M::Testp: case M::Vabsdiff2: case M::Vabsdiff4:
    case M::Xor:            return decode_plain(it, "wr", Compute{});

    case M::Ld:
    case M::Ldu:            return decode_load(it);
    case M::St:             return decode_store(it);
    case M::Atom:           return decode_atomic(it, true);
    case M::Red:            return decode_atomic(it, false);
    case M::Cp:             return decode_copy(it);
    case M::Prefetch:
    case M::Prefetchu:      return decode_prefetch(it);
    case M::Createpolicy:   return decode_plain(it, "w", Hint{Hint::Kind::CachePolicy});
    case M::Cvta:           return decode_address_change(it, it.has(Modifier::To) ? AddressChange::Kind::FromGeneric
                                                                                  : AddressChange::Kind::ToGeneric);
    case M::Isspacep:       return decode_address_change(it, AddressChange::Kind::IsInSpace);
    case M::Mapa:           return decode_address_change(it, AddressChange::Kind::ToOtherBlock);
    case M::Getctarank:     return decode_address_change(it, AddressChange::Kind::ToRank);
    case M::Alloca:         return decode_address_change(it, AddressChange::Kind::GrowStack);

    case M::Tex:            return decode_texel(it, "wa", Texel::Kind::Fetch);
    case M::Tld4:           return decode_texel(it, "wa", Texel::Kind::Gather);
    case M::Suld:           return decode_texel(it, "wa", Texel::Kind::Load);
    case M::Sust:           return decode_texel(it, "ar", Texel::Kind::Store);
    case M::Sured:          return decode_texel(it, "ar", Texel::Kind::Update);
    case M::Txq:
    case M::Suq:            return decode_texel(it, "wa", Texel::Kind::Query);

    case M::Bar:
    case M::Barrier:        return decode_barrier(it);
    case M::Mbarrier:       return decode_barrier_in_memory(it);
    case M::Membar:
    case M::Fence:          return decode_plain(it, "", Fence{it.form().scope()});
    case M::Shfl:           return decode_collective(it, "wrrrr", Collective::Kind::Shuffle);
    case M::Vote:           return decode_collective(it, "wrr", Collective::Kind::Vote);
    case M::Match:          return decode_collective(it, "wrr", Collective::Kind::Match);
    case M::Redux:          return decode_collective(it, "wrr", Collective::Kind::Reduce);
    case M::Activemask:     return decode_plain(it, "w", Collective{Collective::Kind::ActiveMask});
    case M::Elect:          return decode_collective(it, "wr", Collective::Kind::Elect);

    case M::Wmma:           return decode_tile_matrix(it);
    case M::Mma:            return decode_matrix(it, "wrrr", Matrix::Kind::Multiply);
    case M::Ldmatrix:       return decode_matrix(it, "wa", Matrix::Kind::LoadRows);
    case M::Stmatrix:       return decode_matrix(it, "ar", Matrix::Kind::StoreRows);
    case M::Movmatrix:      return decode_matrix(it, "wr", Matrix::Kind::Transpose);
    case M::Wgmma:          return decode_warpgroup_matrix(it);
    case M::Tcgen05:        return decode_tensor_memory(it);

    case M::Bra:            return decode_plain(it, "l", Jump{});
    case M::Brx:            return decode_plain(it, "rl", Jump{.index = 0, .label = 1});
    case M::Call:           return decode_call(it);
    case M::Ret:            return decode_plain(it, "", End{End::Kind::Return});
    case M::Exit:           return decode_plain(it, "", End{End::Kind::Exit});
    case M::Trap:           return decode_plain(it, "", End{End::Kind::Trap});
    case M::Nanosleep:      return decode_plain(it, "r", Hint{Hint::Kind::Sleep});
    case M::Griddepcontrol: return decode_plain(it, "", Hint{Hint::Kind::OrderLaunches});
    case M::Setmaxnreg:     return decode_plain(it, "r", Hint{Hint::Kind::ShareRegisters});

    case M::Unknown:        return;
      // clang-format on
  }
}

/// PTX puts a result first. It may be an input too.
void decode_unknown(Decoding& it) {
  const Instruction& instruction = it.instruction();
  if (!it.takes("u")) static_cast<void>(it.takes(""));
  Unknown unknown;
  if (const Operand* address = instruction.address())
    unknown.place = it.place(static_cast<OperandIndex>(address - instruction.operands.data()));
  it.add(unknown);
}

Operand::Role role_of(char letter) {
  using enum Operand::Role;
  return letter == 'w' ? Written : letter == 'u' ? ReadAndWritten : letter == 'l' ? Label : Read;
}

}  // namespace

bool Decoding::takes(std::string_view roles) {
  std::vector<Operand>& operands = instruction_->operands;
  bool fits = operands.size() >= roles.size();
  for (std::size_t at = 0; at < operands.size(); ++at) {
    const bool has_brackets = operands[at].kind == Operand::Kind::Address;
    operands[at].role = has_brackets ? Operand::Role::Address : role_of(at < roles.size() ? roles[at] : 'r');
    fits = fits && (at >= roles.size() || has_brackets == (roles[at] == 'a'));
  }
  return fits;
}

void decode(Instruction& instruction) {
  instruction.form.mnemonic = mnemonic_named(instruction.words.front());
  Data& data = instruction.data;
  for (const std::string_view word : std::span(instruction.words).subspan(1)) {
    const Modifier modifier = modifier_named(word);
    instruction.form.modifiers.add(modifier);
    if (const std::optional<Type> type = type_named(modifier)) {
      data.type = type;
    } else {
      data.space = space_named(modifier).value_or(data.space);
      data.vector_length = vector_length_named(modifier).value_or(data.vector_length);
    }
  }
  Decoding decoding(instruction);
  decode_by_mnemonic(decoding);
  if (instruction.effects.empty()) decode_unknown(decoding);
}

}  // namespace wg::ptx

#include "cuda_backend/ptx/classify.h"

#include <algorithm>

#include "core/trace/site_traits.h"

namespace wg::ptx {
namespace {

ValueType value_type(Type type) {
  switch (type.kind) {
    case Type::Kind::Unsigned:
      return ValueType::Unsigned;
    case Type::Kind::Signed:
      return ValueType::Signed;
    case Type::Kind::Float:
      return ValueType::Float;
    case Type::Kind::Bits:
    case Type::Kind::Predicate:
      break;
  }
  return ValueType::Bits;
}

using MaybeSite = std::optional<SiteKind>;

MaybeSite site_kind(const LaneAccess& access) {
  if (access.done != LaneAccess::Done::AtOnce || event_space(access.place.space) == Space::None) return {};
  switch (access.kind) {
    case LaneAccess::Kind::Read:
      return SiteKind::Load;
    case LaneAccess::Kind::Write:
      return SiteKind::Store;
    case LaneAccess::Kind::Update:
      return SiteKind::Atomic;
  }
  return {};
}

MaybeSite site_kind(const Collective& collective) {
  switch (collective.kind) {
    case Collective::Kind::Sync:
    case Collective::Kind::Vote:
    case Collective::Kind::Match:
    case Collective::Kind::Reduce:
      return SiteKind::WarpSync;
    case Collective::Kind::Shuffle:
      return SiteKind::Shuffle;
    case Collective::Kind::ActiveMask:
      break;
  }
  return {};
}

MaybeSite site_kind(const End& end, const Function& function) {
  switch (end.kind) {
    case End::Kind::Return:
      return function.is_kernel ? MaybeSite(SiteKind::Exit) : MaybeSite();
    case End::Kind::Exit:
      return SiteKind::Exit;
    case End::Kind::Trap:
      return SiteKind::Trap;
  }
  return {};
}

MaybeSite site_kind(const Instruction& instruction, const Function& function) {
  if (const Operand* address = instruction.address(); address != nullptr && address->name == kUnwatchedBase) return {};
  const auto only_if = [](bool holds, SiteKind kind) { return holds ? MaybeSite(kind) : MaybeSite(); };
  return std::visit(
      Cases{[](const LaneAccess& access) { return site_kind(access); },
            [&](const Arrive& arrive) { return only_if(arrive.at.kind == Barrier::Kind::Block, SiteKind::Barrier); },
            [](const Collective& collective) { return site_kind(collective); },
            [](const Fence&) { return MaybeSite(SiteKind::Fence); },
            [&](const Jump& jump) { return only_if(instruction.guard || jump.index, SiteKind::Branch); },
            [&](const Call& call) { return only_if(call.fails_assert(), SiteKind::Trap); },
            [&](const End& end) { return site_kind(end, function); },
            [](const OneOf<Compute, AddressChange, BulkCopy, Wait, BarrierUpkeep, Matrix, Texel, Hint, Unknown> auto&) {
              return MaybeSite();
            }},
      instruction.effects.front());
}

/// Of an access that may write to that space.
UnmodelledTraffic traffic_in(StateSpace space) {
  if (space == StateSpace::Parameter) return UnmodelledTraffic::None;
  return space == StateSpace::ClusterShared ? UnmodelledTraffic::Harmless : UnmodelledTraffic::WritesGlobal;
}

UnmodelledTraffic traffic_of(const LaneAccess& access) {
  if (site_kind(access)) return UnmodelledTraffic::None;
  // Such a copy leads from global to shared memory.
  return access.done == LaneAccess::Done::WithCopies ? UnmodelledTraffic::Harmless : traffic_in(access.place.space);
}

UnmodelledTraffic traffic_of(const Matrix& matrix) {
  switch (matrix.kind) {
    case Matrix::Kind::LoadTile:
    case Matrix::Kind::LoadRows:
    case Matrix::Kind::StoreRows:
      return UnmodelledTraffic::Harmless;
    case Matrix::Kind::StoreTile:
      return UnmodelledTraffic::WritesGlobal;
    case Matrix::Kind::Multiply:
      return matrix.unit == Matrix::Unit::Warp ? UnmodelledTraffic::None : UnmodelledTraffic::Harmless;
    case Matrix::Kind::Transpose:
    case Matrix::Kind::Upkeep:
      break;
  }
  return UnmodelledTraffic::None;
}

UnmodelledTraffic traffic_of(const Texel& texel) {
  switch (texel.kind) {
    case Texel::Kind::Fetch:
    case Texel::Kind::Gather:
      return UnmodelledTraffic::CannotFault;
    case Texel::Kind::Load:
      return UnmodelledTraffic::Harmless;
    case Texel::Kind::Store:
    case Texel::Kind::Update:
      return UnmodelledTraffic::WritesSurface;
    case Texel::Kind::Query:
      break;
  }
  return UnmodelledTraffic::None;
}

UnmodelledTraffic traffic_of_effect(const Effect& effect) {
  using enum UnmodelledTraffic;
  return std::visit(
      Cases{[](const LaneAccess& access) { return traffic_of(access); },
            [](const Matrix& matrix) { return traffic_of(matrix); },
            [](const Texel& texel) { return traffic_of(texel); },
            // Whichever way it leads, to be safe: its extent is not followed.
            [](const BulkCopy&) { return WritesGlobal; },
            [](const OneOf<Arrive, Wait, BarrierUpkeep> auto& use) {
              return use.at.kind == Barrier::Kind::InMemory && use.at.operand ? Harmless : None;
            },
            // The generic accesses that follow this reach another block's shared memory.
            [](const AddressChange& change) {
              return change.kind == AddressChange::Kind::ToOtherBlock ? Harmless : None;
            },
            [](const Hint& hint) {
              return hint.place && hint.place->space != StateSpace::Parameter ? CannotFault : None;
            },
            [](const Unknown& unknown) { return unknown.place ? traffic_in(unknown.place->space) : None; },
            [](const OneOf<Compute, Collective, Fence, Jump, Call, End> auto&) { return None; }},
      effect);
}

Untraced untraced_of(const Barrier& barrier) {
  switch (barrier.kind) {
    case Barrier::Kind::Cluster:
    case Barrier::Kind::InMemory:
      return {.orders_warps = true};
    case Barrier::Kind::Products:
      return {.joins_lanes = true};
    case Barrier::Kind::Block:
    case Barrier::Kind::Copies:
    case Barrier::Kind::BulkCopies:
      break;
  }
  return {};
}

Untraced untraced_of(const Matrix& matrix) {
  switch (matrix.kind) {
    case Matrix::Kind::Multiply:
      return {.orders_warps = matrix.unit == Matrix::Unit::Warpgroup, .joins_lanes = true};
    case Matrix::Kind::LoadTile:
      return {.joins_lanes = true};
    case Matrix::Kind::StoreTile:
      return {.joins_lanes = true, .writes_shared = true};
    case Matrix::Kind::StoreRows:
      return {.writes_shared = true};
    case Matrix::Kind::Upkeep:
      return {.joins_lanes = matrix.unit == Matrix::Unit::Warpgroup};
    case Matrix::Kind::LoadRows:
    case Matrix::Kind::Transpose:
      break;
  }
  return {};
}

Untraced untraced_of_effect(const Effect& effect) {
  return std::visit(
      Cases{[](const LaneAccess& access) { return Untraced{.writes_shared = access.done != LaneAccess::Done::AtOnce}; },
            [](const BulkCopy&) { return Untraced{.writes_shared = true}; },
            [](const OneOf<Arrive, Wait, BarrierUpkeep> auto& use) { return untraced_of(use.at); },
            [](const Matrix& matrix) { return untraced_of(matrix); },
            [](const OneOf<Compute, AddressChange, Collective, Fence, Texel, Jump, Call, End, Hint, Unknown> auto&) {
              return Untraced{};
            }},
      effect);
}

}  // namespace

Space event_space(StateSpace space) {
  switch (space) {
    case StateSpace::Generic:
      return Space::Generic;
    case StateSpace::Global:
      return Space::Global;
    case StateSpace::Shared:
      return Space::Shared;
    case StateSpace::Local:
      return Space::Local;
    case StateSpace::Constant:
      return Space::Constant;
    case StateSpace::Register:
    case StateSpace::Parameter:
    case StateSpace::ClusterShared:
    case StateSpace::Texture:
      break;
  }
  return Space::None;
}

std::optional<Site> as_site(const Instruction& instruction, const Function& function) {
  const MaybeSite kind = site_kind(instruction, function);
  if (!kind) return std::nullopt;
  Site site;
  site.kind = *kind;
  site.ptx_line = instruction.line;
  site.opcode = instruction.opcode();
  if (is_access(*kind) || traits_of(*kind).exchanges_values) {
    const Type type = instruction.type().value_or(Type{});
    site.value_type = value_type(type);
    site.component_bytes = type.bytes;
    site.bytes = type.bytes * instruction.vector_length();
  }
  if (const LaneAccess* access = instruction.access()) {
    site.space = event_space(access->place.space);
    site.machine_bytes = access->bytes;
  }
  return site;
}

UnmodelledTraffic unmodelled_traffic(const Instruction& instruction) {
  UnmodelledTraffic worst = UnmodelledTraffic::None;
  for (const Effect& effect : instruction.effects) worst = std::max(worst, traffic_of_effect(effect));
  return worst;
}

Untraced untraced_effects(const Instruction& instruction) {
  Untraced all;
  for (const Effect& effect : instruction.effects) {
    const Untraced one = untraced_of_effect(effect);
    all = {all.orders_warps || one.orders_warps, all.joins_lanes || one.joins_lanes,
           all.writes_shared || one.writes_shared};
  }
  return all;
}

}  // namespace wg::ptx

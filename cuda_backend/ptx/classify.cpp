#include "cuda_backend/ptx/classify.h"

#include <algorithm>

#include "core/analysis/matrix/matrix_forms.h"
#include "core/analysis/matrix/tile_requests.h"
#include "core/trace/operands.h"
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

MaybeSite only_if(bool holds, SiteKind kind) { return holds ? MaybeSite(kind) : MaybeSite(); }

/// An address in the cluster's shared memory may lead into the block's own.
Space site_space(StateSpace space) { return space == StateSpace::ClusterShared ? Space::Generic : event_space(space); }

MaybeSite site_kind(const LaneAccess& access) {
  if (site_space(access.place.space) == Space::None || access.bytes == 0) return {};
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
    case Collective::Kind::Elect:
      return SiteKind::WarpSync;
    case Collective::Kind::Shuffle:
      return SiteKind::Shuffle;
    case Collective::Kind::ActiveMask:
      break;
  }
  return {};
}

MaybeSite site_kind(const End& end, bool is_in_kernel) {
  switch (end.kind) {
    case End::Kind::Return:
      return only_if(is_in_kernel, SiteKind::Exit);
    case End::Kind::Exit:
      return SiteKind::Exit;
    case End::Kind::Trap:
      return SiteKind::Trap;
  }
  return {};
}

MaybeSite site_kind(const BulkCopy& copy) {
  return only_if(copy.from && copy.to && copy.is_plain_box, SiteKind::BulkCopy);
}

MaybeSite site_kind(const Matrix& matrix, const Instruction& instruction) {
  if (matrix.unit == Matrix::Unit::TensorMemory) return {};
  switch (matrix.kind) {
    case Matrix::Kind::LoadTile:
    case Matrix::Kind::StoreTile:
      return only_if(tile_requests(instruction.opcode()).has_value(),
                     matrix.kind == Matrix::Kind::LoadTile ? SiteKind::Load : SiteKind::Store);
    case Matrix::Kind::LoadRows:
    case Matrix::Kind::StoreRows:
      return only_if(instruction.has(Modifier::M8n8),
                     matrix.kind == Matrix::Kind::LoadRows ? SiteKind::Load : SiteKind::Store);
    case Matrix::Kind::Transpose:
    case Matrix::Kind::Multiply:
      return SiteKind::Matrix;
    case Matrix::Kind::Upkeep:
      break;
  }
  return {};
}

MaybeSite site_kind(const Effect& effect, const Instruction& instruction, bool is_in_kernel) {
  return std::visit(
      Cases{[](const OneOf<LaneAccess, BulkCopy, Collective> auto& plain) { return site_kind(plain); },
            [](const Arrive& arrive) {
              return MaybeSite(arrive.at.kind == Barrier::Kind::Block ? SiteKind::Barrier : SiteKind::Arrive);
            },
            [](const Wait& wait) { return only_if(wait.at.kind != Barrier::Kind::Block, SiteKind::Wait); },
            [](const BarrierUpkeep& upkeep) { return only_if(upkeep.at.operand.has_value(), SiteKind::Upkeep); },
            [&](const Matrix& matrix) { return site_kind(matrix, instruction); },
            [](const Texel& texel) { return only_if(texel.kind != Texel::Kind::Query, SiteKind::Texel); },
            [](const Fence&) { return MaybeSite(SiteKind::Fence); },
            [&](const Jump& jump) { return only_if(instruction.guard || jump.index, SiteKind::Branch); },
            [](const Call& call) { return only_if(call.fails_assert(), SiteKind::Trap); },
            [&](const End& end) { return site_kind(end, is_in_kernel); },
            [](const OneOf<Compute, AddressChange, Hint, Unknown> auto&) { return MaybeSite(); }},
      effect);
}

/// How many of its effects may be sites. The site of a bulk copy stands for its arrival too, and that of an arrival for
/// the upkeep that comes with it.
std::size_t sited_effects(const Instruction& instruction) {
  const bool is_one = instruction.effect<BulkCopy>() != nullptr || instruction.effect<BarrierUpkeep>() != nullptr;
  return is_one ? 1 : instruction.effects.size();
}

bool is_site(const Instruction& instruction) {
  return site_kind(instruction.effects.front(), instruction, true).has_value();
}

std::uint8_t operand_words(const Matrix& matrix, const Instruction& instruction) {
  if (matrix.unit == Matrix::Unit::Warpgroup) return kWordsOf<TracedProduct>;
  std::size_t words = 0;
  for (const Operand& operand : instruction.operands) words += operand.components().size();
  if (instruction.has(Modifier::F64)) words *= 2;
  const bool is_dense = instruction.operands.size() <= 4;
  return is_dense && words <= kMaxOperandWords ? static_cast<std::uint8_t>(words) : 0;
}

/// A lane's share of what its warpgroup's product reads from shared memory.
std::uint32_t tile_bytes_per_lane(const Matrix& product, const Instruction& instruction) {
  // Each row of A and each column of B has so many, whatever its type.
  constexpr std::uint32_t kLineBytes = 32;
  const bool has_a_in_registers = instruction.operands[1].kind == Operand::Kind::Group;
  return ((has_a_in_registers ? 0 : product.shape.m) + product.shape.n) * kLineBytes / (kWarpgroupWarps * kWarpSize);
}

/// Of an access that moves bytes with no type, which a trace has word by word.
void describe_bytes(Site& site, Place place, std::uint32_t bytes) {
  site.space = site_space(place.space);
  site.bytes = site.machine_bytes = bytes;
  site.component_bytes = std::min(bytes, 4U);
}

void describe_type(Site& site, const Instruction& instruction) {
  const Type type = instruction.type().value_or(Type{});
  site.value_type = value_type(type);
  site.component_bytes = type.bytes;
  site.bytes = type.bytes * instruction.vector_length();
}

void describe_data(Site& site, const Effect& effect, const Instruction& instruction) {
  constexpr std::uint32_t kMatrixRowBytes = 16;
  site.operand_words = traced_words(site.kind).value_or(0);
  if (const auto* access = std::get_if<LaneAccess>(&effect)) {
    describe_bytes(site, access->place, access->bytes);
    if (access->done != LaneAccess::Done::WithCopies) describe_type(site, instruction);
  } else if (const auto* matrix = std::get_if<Matrix>(&effect)) {
    if (site.kind == SiteKind::Matrix) {
      site.operand_words = operand_words(*matrix, instruction);
      if (matrix->unit == Matrix::Unit::Warpgroup) site.bytes = tile_bytes_per_lane(*matrix, instruction);
    } else {
      const TileRequests tile =
          tile_requests(site.opcode).value_or(TileRequests{.lane_bytes = kMatrixRowBytes, .by_rows = true});
      describe_bytes(site, *matrix->place, tile.lane_bytes);
      site.by_rows = tile.by_rows;
    }
  } else if (traits_of(site).exchanges_values) {
    describe_type(site, instruction);
  }
}

/// Of an access that may write to that space.
UnmodelledTraffic traffic_in(StateSpace space) {
  if (space == StateSpace::Parameter) return UnmodelledTraffic::None;
  return space == StateSpace::ClusterShared ? UnmodelledTraffic::Harmless : UnmodelledTraffic::WritesGlobal;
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
      return UnmodelledTraffic::Harmless;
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
      Cases{[](const LaneAccess& access) { return traffic_in(access.place.space); },
            [](const Matrix& matrix) { return traffic_of(matrix); },
            [](const Texel& texel) { return traffic_of(texel); },
            // Whichever way it leads, to be safe: its extent is not followed.
            [](const BulkCopy& copy) { return copy.to ? WritesGlobal : CannotFault; },
            [](const Hint& hint) {
              return hint.place && hint.place->space != StateSpace::Parameter ? CannotFault : None;
            },
            [](const Unknown& unknown) { return unknown.place ? traffic_in(unknown.place->space) : None; },
            [](const OneOf<Compute, AddressChange, Arrive, Wait, BarrierUpkeep, Collective, Fence, Jump, Call,
                           End> auto&) { return None; }},
      effect);
}

Untraced untraced_of(const Matrix& matrix) {
  switch (matrix.kind) {
    case Matrix::Kind::Multiply:
      return {.orders_warps = true, .joins_lanes = true};
    case Matrix::Kind::LoadTile:
      return {.joins_lanes = true};
    case Matrix::Kind::StoreTile:
      return {.joins_lanes = true, .writes_shared = true};
    case Matrix::Kind::StoreRows:
      return {.writes_shared = true};
    case Matrix::Kind::Upkeep:
    case Matrix::Kind::LoadRows:
    case Matrix::Kind::Transpose:
      break;
  }
  return {};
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

std::vector<Site> sites_of(const Instruction& instruction, const Function& function) {
  std::vector<Site> sites;
  if (const Operand* address = instruction.address(); address != nullptr && address->name == kUnwatchedBase) return {};
  for (const Effect& effect : std::span(instruction.effects).first(sited_effects(instruction))) {
    const MaybeSite kind = site_kind(effect, instruction, function.is_kernel);
    if (!kind) break;
    Site& site = sites.emplace_back();
    site.kind = *kind;
    site.ptx_line = instruction.line;
    site.opcode = instruction.opcode();
    describe_data(site, effect, instruction);
  }
  return sites;
}

const Operand& site_address(const Instruction& instruction, std::size_t nth) {
  if (const auto* copy = instruction.effect<BulkCopy>())
    return instruction.operands[(copy->to->space == StateSpace::Global ? copy->from : copy->to)->address];
  const auto* access = std::get_if<LaneAccess>(&instruction.effects[nth]);
  return access != nullptr ? instruction.operands[access->place.address] : *instruction.address();
}

UnmodelledTraffic unmodelled_traffic(const Instruction& instruction) {
  // Only the requests of a texture are counted.
  if (is_site(instruction) && instruction.effect<Texel>() == nullptr) return UnmodelledTraffic::None;
  return traffic_of_effect(instruction.effects.front());
}

Untraced untraced_effects(const Instruction& instruction) {
  if (is_site(instruction)) return {};
  if (const auto* matrix = instruction.effect<Matrix>()) return untraced_of(*matrix);
  const auto* copy = instruction.effect<BulkCopy>();
  const bool is_copy = copy != nullptr && copy->to;
  return {.orders_warps = is_copy, .writes_shared = is_copy};
}

}  // namespace wg::ptx

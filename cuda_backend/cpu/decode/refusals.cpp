// Says which instructions the CPU engine does not have.
#include <string>
#include <string_view>

#include "cuda_backend/cpu/decode/forms.h"
#include "cuda_backend/cpu/decode/literals.h"

namespace wg::engine::cpu {
namespace {

constexpr std::string_view kTensorCores = "tensor cores";
constexpr std::string_view kCopies = "asynchronous copies";
constexpr std::string_view kNoFeature;

std::string_view feature_of(const ptx::Barrier& barrier) {
  switch (barrier.kind) {
    case ptx::Barrier::Kind::InMemory:
      return "asynchronous barriers";
    case ptx::Barrier::Kind::Copies:
    case ptx::Barrier::Kind::BulkCopies:
      return kCopies;
    case ptx::Barrier::Kind::Products:
      return kTensorCores;
    case ptx::Barrier::Kind::Block:
    case ptx::Barrier::Kind::Cluster:
      break;
  }
  return kNoFeature;
}

std::string_view feature_of(const ptx::Matrix& matrix) {
  switch (matrix.kind) {
    case ptx::Matrix::Kind::LoadTile:
    case ptx::Matrix::Kind::StoreTile:
    case ptx::Matrix::Kind::Multiply:
    case ptx::Matrix::Kind::Upkeep:
      return matrix.unit == ptx::Matrix::Unit::TensorMemory ? kNoFeature : kTensorCores;
    case ptx::Matrix::Kind::LoadRows:
    case ptx::Matrix::Kind::StoreRows:
    case ptx::Matrix::Kind::Transpose:
      break;
  }
  return kNoFeature;
}

/// As a user would look it up.
std::string_view feature_of(const ptx::Instruction& instruction) {
  return std::visit(
      ptx::Cases{[](const ptx::LaneAccess& access) {
                   return access.done == ptx::LaneAccess::Done::WithCopies ? kCopies : kNoFeature;
                 },
                 [](const ptx::BulkCopy& copy) { return copy.from ? kCopies : kNoFeature; },
                 [](const ptx::Arrive& arrive) {
                   return arrive.when == ptx::Arrive::When::AfterCopies ? kCopies : feature_of(arrive.at);
                 },
                 [](const ptx::OneOf<ptx::Wait, ptx::BarrierUpkeep> auto& use) { return feature_of(use.at); },
                 [](const ptx::Matrix& matrix) { return feature_of(matrix); },
                 [](const ptx::Texel& texel) {
                   return texel.kind == ptx::Texel::Kind::Gather ? std::string_view("texture gathers") : kNoFeature;
                 },
                 [](const ptx::OneOf<ptx::Compute, ptx::AddressChange, ptx::Collective, ptx::Fence, ptx::Jump,
                                     ptx::Call, ptx::End, ptx::Hint, ptx::Unknown> auto&) { return kNoFeature; }},
      instruction.effects.front());
}

}  // namespace

void refuse(const ptx::Instruction& instruction) {
  const std::string_view feature = feature_of(instruction);
  throw NotSupported(feature.empty() ? "the instruction " + instruction.opcode()
                                     : std::string(feature) + " (" + instruction.opcode() + ")");
}

void require_form(const ptx::Instruction& instruction, std::size_t operands, const Modifiers& modifiers) {
  Modifiers others = instruction.form.modifiers;
  others.remove(ptx::type_modifiers());
  others.remove(modifiers);
  if (instruction.operands.size() != operands || !others.empty()) refuse(instruction);
}

}  // namespace wg::engine::cpu

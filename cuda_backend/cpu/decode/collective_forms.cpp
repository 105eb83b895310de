// The instructions that lanes or warps execute together: barriers, shuffles, votes, matches and reductions.
#include "cuda_backend/cpu/decode/forms.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

template <class Mode>
std::uint32_t mode_of(const Instruction& instruction, std::initializer_list<std::pair<std::string_view, Mode>> modes) {
  for (const auto& [modifier, mode] : modes) {
    if (instruction.has(modifier)) return static_cast<std::uint32_t>(mode);
  }
  refuse(instruction);
}

DraftOperand unused(RoutineWriter& writer, Width width) { return {writer.temporary(width), true}; }

void decode_barrier(const Instruction& instruction, RoutineWriter& writer) {
  using enum BarrierMode;
  const std::vector<Operand>& operands = instruction.operands;
  const bool reduces = instruction.has("red");
  const std::size_t fewest = reduces ? 3 : 1;
  const bool has_count = operands.size() > fewest;
  require_form(instruction, fewest + (has_count ? 1 : 0),
               {"cta", "aligned", "sync", "arrive", "red", "popc", "and", "or"});
  const std::uint32_t mode = mode_of<BarrierMode>(
      instruction, {{"sync", Sync}, {"arrive", Arrive}, {"popc", Count}, {"and", All}, {"or", Any}});
  const std::size_t first = reduces ? 1 : 0;
  std::vector<DraftOperand> values{
      writer.input(operands[first], kWord),
      has_count ? writer.input(operands[first + 1], kWord) : DraftOperand{writer.constant(Width::Narrow, 0)}};
  if (reduces) {
    values.push_back(writer.result(operands.front(), instruction.has("popc") ? kWord : kPredicate));
    values.push_back(writer.input(operands.back(), kPredicate));
  }
  writer.add({.code = Code::Barrier, .operands = {.mode = mode}}, std::move(values));
}

void decode_cluster_barrier(const Instruction& instruction, RoutineWriter& writer) {
  require_form(instruction, 0, {"cluster", "arrive", "wait", "aligned", "relaxed", "release", "acquire"});
  const std::uint32_t mode =
      mode_of<BarrierMode>(instruction, {{"arrive", BarrierMode::ClusterArrive}, {"wait", BarrierMode::ClusterWait}});
  writer.add({.code = Code::Barrier, .operands = {.mode = mode}});
}

/// The member mask is the last operand, and the results the first.
void add_collective(const Instruction& instruction, RoutineWriter& writer, std::uint32_t mode, ptx::Type result_type,
                    ptx::Type input_type) {
  if (!instruction.has("sync")) refuse(instruction);
  const std::vector<Operand>& operands = instruction.operands;
  const Operand& results = operands.front();
  const bool has_pair = results.parts.size() == 2;
  std::vector<DraftOperand> values{writer.input(operands.back(), kWord)};
  if (result_type == kPredicate) {
    values.insert(values.end(), {unused(writer, Width::Narrow), writer.result(results, kPredicate)});
  } else {
    values.push_back(writer.result(has_pair ? results.parts[0] : results, result_type));
    values.push_back(has_pair ? writer.result(results.parts[1], kPredicate) : unused(writer, Width::Predicate));
  }
  for (std::size_t i = 1; i + 1 < operands.size(); ++i) values.push_back(writer.input(operands[i], input_type));
  writer.add({.code = Code::Collective, .is_wide = input_type.bytes == 8, .operands = {.mode = mode}},
             std::move(values));
}

}  // namespace

bool decode_collective(const Instruction& instruction, RoutineWriter& writer) {
  using enum Collective;
  const std::string_view mnemonic = instruction.mnemonic;
  const ptx::Type type = instruction.type().value_or(kWord);
  const auto add = [&](std::initializer_list<std::pair<std::string_view, Collective>> modes, ptx::Type result,
                       ptx::Type input) {
    add_collective(instruction, writer, mode_of(instruction, modes), result, input);
  };
  if (mnemonic == "bar" && instruction.has("warp")) {
    require_form(instruction, 1, {"warp", "sync"});
    writer.add({.code = Code::Collective, .operands = {.mode = static_cast<std::uint32_t>(Sync)}},
               {writer.input(instruction.operands[0], kWord)});
  } else if (mnemonic == "barrier" && instruction.has("cluster")) {
    decode_cluster_barrier(instruction, writer);
  } else if (mnemonic == "bar" || mnemonic == "barrier") {
    decode_barrier(instruction, writer);
  } else if (mnemonic == "shfl") {
    require_form(instruction, 5, {"sync", "up", "down", "bfly", "idx"});
    add({{"up", ShuffleUp}, {"down", ShuffleDown}, {"bfly", ShuffleButterfly}, {"idx", ShuffleIndex}}, kWord, kWord);
  } else if (mnemonic == "vote") {
    require_form(instruction, 3, {"sync", "all", "any", "uni", "ballot"});
    add({{"all", VoteAll}, {"any", VoteAny}, {"uni", VoteUniform}, {"ballot", Ballot}}, type, kPredicate);
  } else if (mnemonic == "match") {
    require_form(instruction, 3, {"sync", "all", "any"});
    add({{"all", MatchAll}, {"any", MatchAny}}, kWord, type);
  } else if (mnemonic == "redux") {
    require_form(instruction, 3, {"sync", "add", "min", "max", "and", "or", "xor"});
    if (type.kind == ptx::Type::Kind::Float) refuse(instruction);
    const bool is_signed = type.kind == ptx::Type::Kind::Signed;
    add({{"add", Add},
         {"min", is_signed ? MinSigned : MinUnsigned},
         {"max", is_signed ? MaxSigned : MaxUnsigned},
         {"and", And},
         {"or", Or},
         {"xor", Xor}},
        kWord, kWord);
  } else if (mnemonic == "activemask") {
    require_form(instruction, 1, {});
    writer.add({.code = Code::ActiveMask}, {writer.result(instruction.operands[0], kWord)});
  } else {
    return false;
  }
  return true;
}

}  // namespace wg::engine::cpu

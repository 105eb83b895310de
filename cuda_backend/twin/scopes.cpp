#include "cuda_backend/twin/scopes.h"

#include <algorithm>
#include <map>

#include "cuda_backend/twin/scalars.h"

namespace wg::twin {

struct FunctionScopes::Context {
  const debug::DebugInfo& info;
  const UnitSources& sources;
  /// The Instruction::index of what follows each label.
  std::map<std::string_view, std::size_t> labels;
};

FunctionScopes::FunctionScopes(const ptx::Function& function, const debug::Scope& scope, const debug::DebugInfo& info,
                               const UnitSources& sources) {
  Context context{info, sources};
  for (const ptx::Statement& statement : function.body) {
    if (const auto* label = std::get_if<ptx::Label>(&statement)) context.labels[label->name] = innermost_.size();
    if (std::holds_alternative<ptx::Instruction>(statement)) innermost_.push_back(0);
  }
  const bool is_users = sources.index_of(scope.at.file) >= 0;
  bodies_.push_back({.function = is_users ? scope.function : ""});
  add(scope, {.hidden_at = is_users ? std::nullopt : std::optional(Position{kOwnBody})}, context);
}

void FunctionScopes::add(const debug::Scope& scope, Block block, const Context& context) {
  if (block.parent && !scope.function.empty()) {
    const Position call =
        block.hidden_at.value_or(Position{block.body, context.sources.index_of(scope.called_at.file),
                                          context.sources.line(scope.called_at.file, scope.called_at.line).first});
    block.hidden_at = call;
    if (context.sources.index_of(scope.at.file) >= 0) {
      block = {block.parent, static_cast<BodyId>(bodies_.size())};
      bodies_.push_back({scope.function, call});
    }
  }
  const BlockId id = blocks_.size();
  blocks_.push_back(block);
  for (const debug::LabelRange& range : scope.ranges) {
    const auto begin = context.labels.find(range.begin);
    const auto end = context.labels.find(range.end);
    if (begin == context.labels.end() || end == context.labels.end()) continue;
    for (std::size_t at = begin->second; at < end->second; ++at) innermost_[at] = id;
  }
  for (const debug::Variable& variable : scope.variables) add_variable(variable, id, context);
  block.parent = id;
  for (const debug::Scope& inner : scope.scopes) add(inner, block, context);
}

void FunctionScopes::add_variable(const debug::Variable& variable, BlockId block, const Context& context) {
  if (variable.places.empty() || variable.places.front().storage != debug::Storage::Local) return;
  const debug::Type& type = context.info.plain(variable.type);
  const Slot whole{variable.places.front().offset, type.bytes};
  if (whole.bytes > 0) contents_.variables.push_back(whole);
  if (blocks_[block].hidden_at) return;
  if (type.kind == debug::TypeKind::Array) contents_.arrays.push_back(whole);
  for (Scalar& scalar : scalars_of(variable, context.info)) {
    const Slot slot{whole.offset + scalar.offset, scalar.variable.bytes};
    if (slot.offset % slot.bytes != 0) continue;
    scalar.variable.file = context.sources.index_of(variable.at.file);
    const std::uint32_t statement =
        variable.is_parameter ? 0 : context.sources.line(variable.at.file, variable.at.line).first;
    contents_.scalars.push_back(slot);
    locals_.push_back({std::move(scalar.variable), slot, block, variable.name, statement});
  }
}

bool FunctionScopes::holds(BlockId outer, BlockId inner) const {
  // A block comes after all that hold it.
  while (inner > outer) inner = *blocks_[inner].parent;
  return inner == outer;
}

FunctionScopes::BlockId FunctionScopes::common_block(BlockId a, BlockId b) const {
  while (!holds(a, b)) a = *blocks_[a].parent;
  return a;
}

std::vector<BodyId> FunctionScopes::calls_to(BodyId body) const {
  std::vector<BodyId> calls;
  for (; body != kOutside; body = bodies_[body].call.body) calls.insert(calls.begin(), body);
  return calls;
}

std::vector<std::size_t> FunctionScopes::visible(BlockId block, std::uint32_t statement) const {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < locals_.size(); ++index) {
    const Local& local = locals_[index];
    if (blocks_[local.block].body != blocks_[block].body || !holds(local.block, block) || local.statement > statement)
      continue;
    std::erase_if(found, [&](std::size_t outer) {
      return locals_[outer].whole == local.whole && locals_[outer].block != local.block;
    });
    found.push_back(index);
  }
  return found;
}

}  // namespace wg::twin

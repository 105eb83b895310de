// Resolves names while a function's statements are walked in order.
#pragma once

#include <string_view>
#include <vector>

#include "cuda_backend/ptx/module.h"

namespace wg::ptx {

class Scope {
 public:
  Scope(const Module& module, const Function& function) : module_(&module) {
    for (const Variable& variable : function.results) visible_.push_back(&variable);
    for (const Variable& variable : function.parameters) visible_.push_back(&variable);
  }

  /// Call this for every statement, before looking up its names.
  void enter(const Statement& statement) {
    if (const auto* declaration = std::get_if<Declaration>(&statement)) {
      for (const Variable& variable : declaration->variables) visible_.push_back(&variable);
    } else if (const auto* verbatim = std::get_if<Verbatim>(&statement)) {
      if (verbatim->text == "{") block_starts_.push_back(visible_.size());
      if (verbatim->text != "}") return;
      visible_.resize(block_starts_.back());
      block_starts_.pop_back();
    }
  }

  /// Null for a special register, label or function.
  [[nodiscard]] const Variable* find(std::string_view name) const {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const auto found = std::find_if(visible_.rbegin(), visible_.rend(), [&](const Variable* variable) {
      return variable->is_numbered ? variable->name == stem && stem != name : variable->name == name;
    });
    return found != visible_.rend() ? *found : module_->variable(name);
  }

 private:
  const Module* module_;
  std::vector<const Variable*> visible_;
  std::vector<std::size_t> block_starts_;
};

}  // namespace wg::ptx

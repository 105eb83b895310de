#include "cuda_backend/ptx/labels.h"

#include <map>
#include <ranges>

#include "cuda_backend/ptx/lexer.h"

namespace wg::ptx {
namespace {

class Labels {
 public:
  explicit Labels(const std::vector<Statement>& body) {
    Entry* latest = nullptr;
    std::size_t instructions = 0;
    for (std::size_t at = 0; at < body.size(); ++at) {
      enter(body[at]);
      if (std::holds_alternative<Instruction>(body[at])) {
        ++instructions;
      } else if (const auto* label = std::get_if<Label>(&body[at])) {
        latest = &(entries_[{scopes_.back(), label->name}] = {.target = {at, instructions}});
      } else if (const auto* verbatim = std::get_if<Verbatim>(&body[at])) {
        if (latest != nullptr && verbatim->text.starts_with(".branchtargets")) latest->table = verbatim->text;
      }
    }
  }

  /// Call this for every statement, before looking up its labels.
  void enter(const Statement& statement) {
    const auto* verbatim = std::get_if<Verbatim>(&statement);
    if (verbatim != nullptr && verbatim->text == "{") scopes_.push_back(verbatim);
    if (verbatim != nullptr && verbatim->text == "}") scopes_.pop_back();
  }

  [[nodiscard]] std::vector<Jump::Target> targets_of(std::string_view name, bool is_table) const {
    const Entry* entry = find(name);
    if (entry == nullptr) return {};
    if (!is_table) return {entry->target};
    std::vector<Jump::Target> targets;
    for (const Token& token : tokenize(entry->table)) {
      if (token.kind != Token::Kind::Word || token.text.starts_with('.')) continue;
      const Entry* listed = find(token.text);
      if (listed == nullptr) return {};
      targets.push_back(listed->target);
    }
    return targets;
  }

 private:
  struct Entry {
    Jump::Target target;
    std::string_view table;
  };

  [[nodiscard]] const Entry* find(std::string_view name) const {
    for (const Verbatim* scope : std::views::reverse(scopes_)) {
      if (const auto found = entries_.find({scope, name}); found != entries_.end()) return &found->second;
    }
    return nullptr;
  }

  /// The open braces.
  std::vector<const Verbatim*> scopes_{nullptr};
  std::map<std::pair<const Verbatim*, std::string_view>, Entry> entries_;
};

}  // namespace

void resolve_labels(Function& function) {
  Labels labels(function.body);
  std::size_t index = 0;
  for (Statement& statement : function.body) {
    labels.enter(statement);
    auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction == nullptr) continue;
    instruction->index = index++;
    if (auto* jump = std::get_if<Jump>(&instruction->effects.front()))
      jump->targets = labels.targets_of(instruction->operands[jump->label].name, jump->index.has_value());
  }
}

}  // namespace wg::ptx

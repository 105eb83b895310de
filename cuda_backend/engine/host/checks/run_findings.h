// Sends the findings that belong to no launch, each of them once.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "cuda_backend/engine/link/client.h"

namespace wg::engine {

/// A HostCall and its line.
struct CallPlace {
  std::uint32_t call = 0;
  SourceLine line;
};

[[nodiscard]] inline CallPlace place_of(const HostCall& call) { return {call.number, {call.file, call.line}}; }

class RunFindings {
 public:
  static constexpr std::size_t kMostOfAKind = 12;

  /// `client` must outlive this. If it is null, nothing is sent.
  explicit RunFindings(Client* client) : client_(client) {}

  /// The first of `places` is the one to blame.
  void add(const FindingKind& kind, Severity severity, std::initializer_list<CallPlace> places, std::string message);

  /// An error of a launch's counts too, since it explains much of what goes wrong later.
  void note_error() { has_error_ = true; }
  [[nodiscard]] bool has_error() const { return has_error_; }

 private:
  Client* client_;
  std::map<FindingKind, std::set<std::set<SourceLine>>> told_;
  bool has_error_ = false;
};

}  // namespace wg::engine

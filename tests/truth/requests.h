// Reads the tables of measured warp requests.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "core/analysis/costs/request_cost.h"

namespace wg::test {

struct MeasuredRequest {
  Request request;
  std::uint64_t cost = 0;
};

inline std::filesystem::path truth_file(const char* name) {
  return std::filesystem::path(WG_SOURCE_DIR) / "tests/truth" / name;
}

inline std::vector<MeasuredRequest> measured_requests(const char* name) {
  std::ifstream table(truth_file(name));
  std::string space;
  std::string op;
  std::getline(table, space);
  std::vector<MeasuredRequest> rows;
  MeasuredRequest row;
  Request& request = row.request;
  while (table >> space >> op >> request.bytes >> std::hex >> request.mask >> std::dec >> row.cost) {
    request.space = space == "shared" ? Space::Shared : Space::Global;
    request.kind = op == "load" ? SiteKind::Load : op == "store" ? SiteKind::Store : SiteKind::Atomic;
    request.merges_lanes = op == "increment";
    request.compares_and_swaps = op == "cas";
    for (std::uint64_t& address : request.addresses) table >> address;
    rows.push_back(row);
  }
  return rows;
}

}  // namespace wg::test

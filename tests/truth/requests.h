// Reads the tables of measured warp requests.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "core/analysis/costs/lane_copy.h"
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

/// A row of copies.tsv. A cost that was not measured is -1.
struct MeasuredCopy {
  /// That of ldmatrix or stmatrix has only its writing lanes and shared addresses.
  LaneCopy copy;
  std::string op;
  std::int64_t sectors = 0;
  std::int64_t wavefronts = 0;
  std::int64_t ideal = 0;

  [[nodiscard]] bool is_of_matrix() const { return op.ends_with("matrix"); }
  [[nodiscard]] Tally shared_cost() const {
    if (!is_of_matrix()) return store_cost(copy);
    return cost_of({.space = Space::Shared,
                    .kind = op == "ldmatrix" ? SiteKind::Load : SiteKind::Store,
                    .bytes = copy.bytes,
                    .mask = copy.writing,
                    .addresses = copy.shared,
                    .by_rows = true});
  }
};

inline std::vector<MeasuredCopy> measured_copies() {
  std::ifstream table(truth_file("copies.tsv"));
  MeasuredCopy row;
  std::getline(table, row.op);
  std::vector<MeasuredCopy> rows;
  LaneCopy& copy = row.copy;
  while (table >> row.op >> copy.bytes >> std::hex >> copy.writing >> copy.reading >> std::dec >> row.sectors >>
         row.wavefronts >> row.ideal) {
    copy.skips_l1 = row.op == "cg";
    for (std::uint64_t& address : copy.shared) table >> address;
    for (std::uint64_t& address : copy.global) table >> address;
    rows.push_back(row);
  }
  return rows;
}

}  // namespace wg::test

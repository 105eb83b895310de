// Lets tests speak of a kind of finding by the name that users see.
#pragma once

#include <ostream>
#include <string_view>

#include "core/trace/finding_kind.h"

namespace wg {

inline bool operator==(const FindingKind& kind, std::string_view name) { return kind.name() == name; }
inline std::ostream& operator<<(std::ostream& out, const FindingKind& kind) { return out << kind.name(); }

namespace test {

inline FindingKind kind_named(std::string_view name) { return {name.data(), name.size()}; }

}  // namespace test
}  // namespace wg

// Tells a reduction from a scan and a sort, by which values go into which.
#pragma once

#include "core/analysis/motion/value_tree.h"

namespace wg {

/// Fills in the kind, the three counts, and which nodes are results or spare.
void classify_tree(ValueTree& tree);

}  // namespace wg

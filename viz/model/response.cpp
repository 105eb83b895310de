#include "viz/model/response.h"

#include <utility>

namespace wg::viz {

Response Response::of(std::string tooltip, bool is_asked, const Action& action) {
  Response response{std::move(tooltip)};
  if (is_asked) response.actions.push_back(action);
  return response;
}

}  // namespace wg::viz

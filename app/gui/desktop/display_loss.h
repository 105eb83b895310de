// Where a library gives no way back from a lost display, these end the process with our words and exit status 2.
#pragma once

#include <thread>

namespace wg::app {

/// From now on. Xlib lets no program go on without its server.
void end_on_loss_of_x_server();
/// If the socket has hung up and the thread is still not stopped a few seconds later. GLFW can spin for ever then.
[[nodiscard]] std::jthread end_on_hang_up(int socket);

}  // namespace wg::app

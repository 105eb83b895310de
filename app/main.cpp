#include "app/cli/commands.h"
#include "app/session/local/local_engines.h"

int main(int argc, char** argv) { return wg::app::cli::run_main(argc, argv, wg::app::local_engines()); }

#include "app/cli/commands.h"

int main(int argc, char** argv) { return wg::app::cli::run_main(argc, argv, wg::app::no_engines()); }

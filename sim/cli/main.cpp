#include "cli/command.hpp"

/// jemalloc reads this. With small pages, a large run waits for the page tables at nearly every event.
const char* malloc_conf = "thp:always";

int main(int argc, char** argv) { return mscsim::run_last_command_line(argc, argv); }

/* Follows the program's threads, forks and execs. */
#pragma once

#include "simulator/core.h"

/* Asks Valgrind to report them. */
void fw_tasks_follow(void);

/* Announces the program, before its mappings. */
void fw_tasks_start_program(void);

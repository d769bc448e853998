/* Decides whether the simulator follows an exec. Valgrind would make the exec of a setuid program
 * fail, and would end a process that executes a 32-bit one. Those run by themselves instead,
 * and so does a program that the simulator cannot reach, as after a chroot. */
#pragma once

#include "simulator/core.h"

/* @path is in the program's memory, and counts from the folder @folder_fd. */
void fw_exec_prepare(Int folder_fd, Addr path);

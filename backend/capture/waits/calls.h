/* What blocking in each of this architecture's system calls means. Any thread. */
#pragma once

#include "bpf/waits/waits.h"

/* Fills in @config's `calls`. */
void fw_waits_list_calls(struct fw_waits_config *config);

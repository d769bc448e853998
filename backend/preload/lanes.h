/* Writes messages to the shared memory. Nothing here waits or enters the kernel, but for a thread's
 * first message. Any thread, and signal handlers. */
#pragma once

#include "preload/shared.h"
#include "preload/system.h"

/* At the start. @variable is the value of FW_PRELOAD_VARIABLE. Returns the memory, or NULL if no
 * recorder reads it. It leaves no descriptor open. */
const FwShared *fw_lanes_open(const char *variable);

/* False before the start, and once the recording has ended. */
bool fw_lanes_are_open(void);

bool fw_lanes_want_free_stacks(void);

/* Tells a forked child its new ids, and returns its pid. A child that did not get this call finds
 * out by itself, unless it shares its parent's memory. Its blocks are then its parent's anyway. */
uint32_t fw_lanes_enter_child(void);
uint32_t fw_lanes_pid(void);

uint64_t fw_lanes_now(void);

/* Whether a message about a new block would be refused for certain, because the recorder has not
 * read anything since the last was. */
bool fw_lanes_are_full(void);

/* Returns false if there is no room. New blocks are refused before releases are, because a lost
 * block is merely unknown, but a lost release looks like a leak. */
bool fw_lanes_write(FwSays says, const uint64_t *body, unsigned n_words);

void fw_lanes_count_loss(FwLoss loss);

/* Returns how many programs have called this before. */
uint64_t fw_lanes_count_program(void);

/* The socket to the recording process. Sending waits while that process is behind, so nothing is
 * lost. Once it has gone, or has not read for as long as the socket's timeout, sending does
 * nothing, and the program runs on. */
#pragma once

#include "simulator/core.h"

#define FW_CHANNEL_OPTION "--channel-fd"

/* Moves @fd to where the program can neither see nor close it. */
void fw_channel_open(Int fd);

/* Whether the next exec passes the socket on, as it must if the simulator follows it. */
void fw_channel_pass_on(Bool passes);

/* For the running thread. The message is @body and then @tail, either of which may be empty. */
void fw_channel_send(FwMessageType type, const void *body, SizeT body_bytes, const void *tail,
                     SizeT tail_bytes);

/* Messages wait until a packet is full. The first of these sends them now, and the second if they
 * have waited for long. */
void fw_channel_flush(void);
void fw_channel_flush_if_due(void);

/* As fw_channel_send(), with up to @most_bytes of the running thread's stack from @sp on as the
 * tail. Only code that the translated program calls may use it. */
void fw_channel_send_with_stack(FwMessageType type, ULong time, const void *body, SizeT body_bytes,
                                Addr sp, SizeT most_bytes);

/* How a client steers a watchpoint while it is recorded.
 *
 * The client finds names and reads pointers, because it traces the program. The recorder has the
 * debug registers. So the client sends an FwAim over a socket whenever a watch must change, and the
 * recorder answers with one byte once the registers are set. To the recorder an aim is untrusted.
 */
#pragma once

#include "model/watch.h"

#define FW_AIM_TEXT_BYTES 8192

typedef struct {
  guint64 address, length;
} FwAimRegister;

typedef struct {
  guint64 address;
  guint64 value; /* that the client has read there */
} FwAimPointer;

/* What is watched, as in FwWatch. */
typedef struct {
  guint32 access, type, value_bytes, n_pointers;
  guint64 length;
} FwAimShape;

typedef struct {
  guint32 event;       /* its place among the request's steered watchpoints */
  guint32 pid;         /* the one process that it is watched in, with its forks unless it moves */
  guint32 state;       /* an FwSpanState, but none of those of moving */
  guint32 is_forced;   /* the registers are to be set even if they seem right */
  guint64 has_initial; /* this and @n_registers are wide, so that there is no padding */
  guint64 initial;     /* what a watched scalar holds */
  guint64 read_ns;     /* a time from before the pointers were read */
  guint64 address;     /* of the watched bytes */
  guint32 n_pointers, pointer_bytes; /* as far as they lead */
  FwAimPointer pointers[FW_MAX_POINTERS];
  guint64 n_registers;
  FwAimRegister registers[FW_DEBUG_REGISTERS];
  FwAimShape shape;
} FwAim;

/* The first aim in each program, and any whose caveat is new, is followed by this text: the labels
 * and then the caveat, each with its null byte, and empty for none. */
typedef struct {
  FwAim aim;
  char text[FW_AIM_TEXT_BYTES];
} FwAimMessage;

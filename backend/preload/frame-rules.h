/* Reads from .eh_frame how to get from a function's frame to its caller's. Only the stack pointer,
 * the frame pointer and the return address are followed, which is enough for compiled code. Any
 * thread, and signal handlers. */
#pragma once

#include "preload/system.h"

typedef enum {
  FW_FRAME_IS_LAST, /* it is the outermost, or its rule is beyond this reader */
  /* The caller's stack pointer is `frame_words` above the stack pointer, or the frame pointer. */
  FW_FRAME_FROM_SP,
  FW_FRAME_FROM_FP,
  /* The stack was realigned. The caller's stack pointer is stored `frame_words` above the frame
   * pointer, and its frame pointer at the frame pointer. */
  FW_FRAME_IS_REALIGNED,
  FW_FRAME_OF_SIGNAL,   /* the kernel has put the interrupted registers at the stack pointer */
  FW_FRAME_OF_GENERATED /* the code is in no binary */
} FwFrameKind;

/* It is one word, so that it can be cached without a lock. */
typedef union {
  struct {
    uint64_t kind : 3; /* an FwFrameKind */
    int64_t frame_words : 21;
    /* Where these are saved, from the caller's stack pointer; 0 if they are still in registers. */
    int64_t return_words : 20;
    int64_t fp_words : 20;
  };
  uint64_t word;
} FwFrameRule;

/* The rule for the instruction that @address is in. It never faults, whatever the tables hold. */
FwFrameRule fw_frame_rule_find(FwWord address);

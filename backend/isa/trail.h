/* Where the result of a call goes in the instructions after it, in terms that suit every
 * architecture. Registers have DWARF's numbers. The code is untrusted. Any thread. */
#pragma once

#include "isa/isa.h"

#define FW_MAX_TRAIL_STEPS 96

/* The memory at a register plus a number. With FW_NO_REGISTER, the number is an address. */
typedef struct {
  guint8 base;
  gint64 displacement;
} FwTrailPlace;

/* The registers that point into the result's block, and how many bytes into it. */
typedef struct {
  guint32 registers;
  guint16 offsets[FW_MAX_REGISTERS];
} FwTrailHolders;

/* One instruction. One that makes two stores has a step for each. */
typedef struct {
  guint64 address;
  FwTrailHolders holders; /* before it runs */

  gboolean stores; /* it stores the result plus @stored_offset, at @place */
  guint16 stored_offset;
  FwTrailPlace place;
  gboolean base_was_loaded; /* the base of @place was read on the trail, from @base_source */
  FwTrailPlace base_source;
} FwTrailStep;

typedef struct {
  FwTrailStep steps[FW_MAX_TRAIL_STEPS];
  guint n_steps;
  gboolean is_returned; /* the function can return the result plus @returned_offset */
  guint16 returned_offset;
} FwTrail;

typedef enum {
  FW_CALLEE_UNKNOWN,
  FW_CALLEE_NEVER_RETURNS,
  FW_CALLEE_RETURNS_ARGUMENT, /* its first, as memset() does */
} FwCalleeKind;

typedef struct {
  const guint8 *bytes;
  gsize length;
  guint64 address; /* of the first byte */

  /* Optional. Says what is known of a function that starts at @address. */
  FwCalleeKind (*classify)(guint64 address, gconstpointer data);
  gconstpointer data;
} FwTrailCode;

/* @start is the address just after the call. The trail is empty if @isa has no decoder. */
void fw_trail_follow(const FwIsa *isa, const FwTrailCode *code, guint64 start, FwTrail *trail);

/* Watchpoints: what is watched, and what its values mean. Any thread. */
#pragma once

#include "base/base.h"
#include "model/values.h"

#define FW_DEBUG_REGISTERS 4
/* Each pointer on the way takes a register, and the watched bytes take one more. */
#define FW_MAX_POINTERS (FW_DEBUG_REGISTERS - 1)

/* The kernel's numbers. */
typedef enum {
  FW_ACCESS_READ = 1,
  FW_ACCESS_WRITE,
  FW_ACCESS_BOTH,
  FW_ACCESS_EXECUTE
} FwAccessKind;

typedef enum { FW_VALUE_HEX, FW_VALUE_SIGNED, FW_VALUE_UNSIGNED, FW_VALUE_REAL } FwValueType;

/* By their numbers, then NULL. */
extern const char *const fw_access_names[], *const fw_value_type_names[];

typedef struct {
  FwAccessKind access; /* 0 if the event is no watchpoint */
  guint64 address;     /* the first that it had, if it moves; 0 if it was never armed */
  guint64 length;
  guint32 n_pointers; /* that lead to the watched bytes */
  FwValueType type;
  guint32 value_bytes; /* of the variable, or of each element of an array; 0 for anything else */
  char *object;        /* its name, or NULL */
  char *labels;        /* of an enumeration or a boolean, as " 0=OFF 1=ON "; or NULL */
  char *caveat;        /* sentences on what it did not watch, although its name says so; or NULL */
} FwWatch;

/* What a watch was doing. Sessions store these numbers. */
typedef enum {
  FW_SPAN_WATCHED,
  FW_SPAN_ABSENT, /* no program had its name */
  FW_SPAN_NULL,   /* a pointer led nowhere */
  /* It was following a pointer that had changed, and meanwhile: */
  FW_SPAN_MOVING_ALONE, /* the process's only thread waited, so that nothing was missed */
  FW_SPAN_MOVING_HELD,  /* the thread that changed the pointer waited, but others ran */
  FW_SPAN_MOVING,       /* all threads ran */
  FW_SPAN_UNWATCHED,    /* it could not be armed, or had ended early */
  FW_N_SPAN_STATES
} FwSpanState;

/* It lasts until the next span of its event. A watch that has none was armed all the time. */
typedef struct {
  guint64 start_ns;
  guint64 address; /* of the watched bytes, or 0 */
  guint32 event;   /* its index */
  guint32 pid;     /* or 0 */
  FwSpanState state;
} FwWatchSpan;

/* Whether an access may have been missed in such a span. */
static inline gboolean
fw_span_is_gap(FwSpanState state)
{
  return state >= FW_SPAN_MOVING_HELD;
}

void fw_watch_copy(FwWatch *copy, const FwWatch *watch);
void fw_watch_clear(FwWatch *watch);

/* Appends a @sentence, which it takes, to *@caveat, which may be NULL. */
void fw_caveat_add(char **caveat, char *sentence);

static inline gboolean
fw_watch_has_values(const FwWatch *watch)
{
  return watch->access && watch->access != FW_ACCESS_EXECUTE;
}

/* Whether all of it is one number. */
static inline gboolean
fw_watch_is_scalar(const FwWatch *watch)
{
  return fw_watch_has_values(watch) && watch->value_bytes == watch->length;
}

/* Such as "writes to [0x1000, 0x1010), 16 bytes". */
char *fw_watch_describe(const FwWatch *watch);

/* A value is kept in 64 bits that order like a signed number, unless its type is hex or unsigned.
 */
guint64 fw_value_from_bytes(FwValueType type, guint64 bytes, guint n_bytes);
guint64 fw_value_from_real(double real);
double fw_value_to_real(FwValueType type, guint64 value);

/* For people, with its label. It never follows the locale, so that it can be pasted into a filter.
 */
char *fw_value_format(const FwWatch *watch, guint64 value);

/* "instruction", "memory" or "memory, uncertain", translated. */
const char *fw_value_source_describe(guint64 source);

/* No supported architecture has user space at or above 2^56. */
static inline gboolean
fw_is_user_range(guint64 address, guint64 length)
{
  const guint64 end = 1ULL << 56;

  return address < end && length < end - address;
}

/* One thing that a recording shows, with its evidence and the place that proves it. Any thread. */
#pragma once

#include "model/profile.h"

/* Where a figure is from. */
typedef enum {
  FW_BASIS_MEASURED,
  FW_BASIS_DECODED,
  FW_BASIS_SIMULATED,
  FW_BASIS_ESTIMATED
} FwBasis;

/* In a finding's prose, each name from the program stands between two of these, so that it can be
 * set apart from the words around it. The prose is otherwise printable, so no name has one. */
#define FW_NAME_MARK "\001"

typedef struct {
  const char *kind;  /* for programs, such as "false-sharing" */
  const char *title; /* for people, such as "False sharing" */
  char *subject;     /* the whole name of the function, data or binary; or NULL */

  char *sentence;     /* prose: what was found, with its figure */
  char *evidence;     /* prose: what it rests on */
  const char *advice; /* what usually helps */

  /* The figure is @part out of @whole, and @measure says of what, as in "of the CPU time". */
  guint64 part, whole;
  char *measure;
  guint64 n_samples; /* behind @part */
  FwBasis basis;

  /* Its share of the program's cost, from 0 to 1, which orders the findings. It is 0 for what
   * costs no time, and is never shown. */
  double rank;

  /* The place that proves it. */
  const char *view;
  char *filter; /* the whole filter, which may be empty */
  const FwEvent *event;
  gboolean spans_events;    /* it is of all the hardware's memory events, and not @event alone */
  const FwSymbol *function; /* the code to look at, or NULL */
  const char *file;
  guint32 line;       /* in @function, or 0 */
  const char *object; /* the data to look at, or NULL */
} FwFinding;

void fw_finding_clear(FwFinding *finding);

/* Of a figure that rests on the data addresses of @event. */
FwBasis fw_basis_of_addresses(const FwEvent *event);

/* "measured", "decoded", "simulated" or "estimated", for programs. */
const char *fw_basis_name(FwBasis basis);

/* A word for people, and a sentence that explains it. Both are NULL for what was measured. */
const char *fw_basis_title(FwBasis basis);
const char *fw_basis_explain(FwBasis basis);

/* @prose as plain text, with its names in quotation marks. */
char *fw_prose_to_text(const char *prose);

/* The options of `report` or `export` that show the place, quoted for a shell. */
char *fw_finding_options(const FwFinding *finding);

/* One steered watchpoint, as its client knows it: in which program it is, and where its pointers
 * lead. It makes the aims of model/aim.h. Private to this folder. One thread at a time. */
#pragma once

#include "client/watch.h"
#include "model/aim.h"

typedef struct {
  FwEventSpec *wanted; /* as the user gave it */
  guint n_registers;   /* that are reserved for it */

  /* Where it is. All are empty until a program has its name. */
  FwEventSpec *placed;
  FwChain chain;
  guint32 pid;
  int memory_fd;           /* of that program while it runs, or -1 */
  gboolean is_provisional; /* it is in a wrapper's library, and would rather be in a program */

  FwAim aim; /* the last one */
  char *caveat;
  gboolean has_news; /* the recorder lacks its labels or its caveat */
  gboolean is_in_library;
  /* Why it is not armed in a process, which may still change while that loads its libraries. */
  char *failure;
  guint32 failure_pid;
} FwSteeredWatch;

/* It takes @wanted. */
FwSteeredWatch *fw_steered_watch_new(FwEventSpec *wanted, guint n_registers);
void fw_steered_watch_free(FwSteeredWatch *watch);

/* Whether its program still runs. */
gboolean fw_steered_watch_is_placed(FwSteeredWatch *watch);

/* Whether it would go to a program that has its name. */
gboolean fw_steered_watch_is_seeking(FwSteeredWatch *watch);

/* Whether it has pointers to follow in the process @pid. */
gboolean fw_steered_watch_moves_in(const FwSteeredWatch *watch, guint32 pid);

/* Places it in the process @pid, if that has its name and it is free to go. Returns whether it did.
 */
gboolean fw_steered_watch_offer(FwSteeredWatch *watch, FwImage *image, guint32 pid);

/* Reads its pointers, and makes the aim for them. With @is_held, its program is standing still. */
FwAim fw_steered_watch_look(FwSteeredWatch *watch, gboolean is_held);

/* Whether the program only starts another, as `env` and shells do. */
gboolean fw_image_is_wrapper(FwImage *image);

/* It takes @sentence, which may be NULL. */
void fw_steered_watch_add_caveat(FwSteeredWatch *watch, char *sentence);

/* A system bus of our own with the real polkitd and the shipped policy files, in private mount and
 * pid namespaces. The programs and workloads are copied to where every user can run them. */
#pragma once

#include "tests/support/support.h"

/* Prefixes that run a command as one of four users, each with its own polkit rule. */
#define AS_OWNER "setpriv --reuid 65534 --regid 65534 --clear-groups " /* only record-own */
#define AS_ADMIN "setpriv --reuid 1 --regid 1 --clear-groups "         /* both actions */
#define AS_REFUSED "setpriv --reuid 2 --regid 2 --clear-groups "       /* neither */
#define AS_PROMPTED "setpriv --reuid 3 --regid 3 --clear-groups "      /* no rule, so a prompt */
#define OWNER_ID 65534
#define PROMPTED_UID 3

/* Call this first in main(). As root, it runs this program again inside the namespaces, where pgrep
 * and pkill see only the test's own processes. */
void bus_enter_namespaces(char **argv);
/* Call this after support_init(). It changes to a folder in which every user can write. */
void bus_start(void);
void bus_restart(void);
void bus_stop(void);

void bus_install_helper(gboolean is_installed);

typedef enum { AGENT_ACCEPTS, AGENT_FAILS, AGENT_DISMISSES, AGENT_WAITS } Answer;

/* Stands in for the password dialog of process @pid. Returns a variable that receives the name of
 * each action that polkit asks about. */
const char **bus_add_agent(GPid pid, Answer answer);

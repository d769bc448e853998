/* A system bus of our own with the real polkitd and the shipped policy files, in private mount and
 * pid namespaces. The programs and workloads are copied to where every user can run them. */
#pragma once

#include "tests/support/support.h"

/* Prefixes for a command: users with a rule that allows the first action, both, none; and no rule.
 */
#define AS_OWNER "setpriv --reuid 65534 --regid 65534 --clear-groups "
#define AS_ADMIN "setpriv --reuid 1 --regid 1 --clear-groups "
#define AS_REFUSED "setpriv --reuid 2 --regid 2 --clear-groups "
#define AS_PROMPTED "setpriv --reuid 3 --regid 3 --clear-groups "
#define PROMPTED_UID 3

/* First in main(): as root, it runs this program again inside the namespaces. */
void bus_enter_namespaces(char **argv);
/* After support_init(). It changes to a folder that all can write. */
void bus_start(void);
void bus_restart(void);
void bus_stop(void);

void bus_install_helper(gboolean is_installed);

typedef enum { AGENT_ACCEPTS, AGENT_FAILS, AGENT_DISMISSES, AGENT_WAITS } Answer;

/* Stands in for the password dialog of process @pid. Returns where it puts the last action asked.
 */
const char **bus_add_agent(GPid pid, Answer answer);

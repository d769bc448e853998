/* The threads whose messages are believed, and the programs that never sent any.
 *
 * A message names its own process and thread. It is believed only if the kernel's records say that
 * this thread is alive and belongs to the command. One thread at a time. */
#pragma once

#include <glib.h>

typedef struct FwMembers FwMembers;

/* @pid is the command's first process. */
FwMembers *fw_members_new(guint32 pid);
void fw_members_free(FwMembers *members);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwMembers, fw_members_free)

/* For each of perf's records, in time order with the calls below. */
void fw_members_observe(FwMembers *members, const guint8 *record);

gboolean fw_members_have(FwMembers *members, guint32 pid, guint32 tid);

/* The library has started in the program that @pid runs. */
void fw_members_set_followed(FwMembers *members, guint32 pid);

/* A sentence on the programs in which it had not by @end_ns, or NULL. */
char *fw_members_describe_unfollowed(FwMembers *members, guint64 end_ns);

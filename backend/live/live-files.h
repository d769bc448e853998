/* Finds the files of running processes, with this process's own rights or through the broker.
 * One thread. */
#pragma once

#include "protocol/channel.h"
#include "records/binaries.h"

typedef struct {
  FwFileSource file_source;
  GSocket *broker;
  int program_fd;    /* the launched command's file, or -1 */
  gint64 start_time; /* in seconds since 1970 */
} FwLiveFiles;

/* It borrows @broker and @program_fd. Without a broker, it has only this process's own rights. */
void fw_live_files_init(FwLiveFiles *live, GSocket *broker, int program_fd);

/* The text of kallsyms, or of @pid's maps. NULL if the broker does not give it. */
char *fw_live_files_read(FwLiveFiles *live, FwOpenKind kind, guint32 pid);

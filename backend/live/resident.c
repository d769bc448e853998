#include "live/resident.h"

#include "system/processes.h"

/* With many processes the pause grows, so that measuring takes a small share of the time, and the
 * session gets no more than a few hundred rows a second. */
#define LEAST_PAUSE_NS 20000000ULL
#define PAUSE_PER_PROCESS_NS 2000000ULL

/* 0 if the process has ended. */
static guint64
read_resident_bytes(guint32 pid)
{
  fw_autofd int fd = fw_task_open(pid);
  g_autofree char *pages = fw_task_read(fd, "statm", NULL);
  /* The first number is the size of the address space. */
  const char *resident = pages ? strchr(pages, ' ') : NULL;

  return resident ? g_ascii_strtoull(resident, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
}

void
fw_resident_poll(FwResidentPoll *poll, FwDecoder *decoder, FwWriter *writer)
{
  guint64 now = fw_now_ns();
  g_autoptr(GArray) pids = NULL;

  if (now < poll->next_ns)
    return;
  pids = fw_executions_running(fw_machine_executions(fw_decoder_machine(decoder)));
  for (guint i = 0; i < pids->len; i++) {
    guint32 pid = g_array_index(pids, guint32, i);
    FwResidentSize size = {.time_ns = now, .pid = pid, .bytes = read_resident_bytes(pid)};

    if (size.bytes > 0)
      fw_writer_add_resident_size(writer, &size);
  }
  if (pids->len > 0)
    poll->next_ns = now + MAX(LEAST_PAUSE_NS, pids->len * PAUSE_PER_PROCESS_NS);
}

#include "records/tracking.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

/* A PERF_RECORD_MMAP2 names its file either by a device and an inode, or by a build id. The latter
 * is a byte with its length, padding, and then the id. */
#define FILE_ID_BYTES 24
#define BUILD_ID_OFFSET 4
#define MAX_BUILD_ID_BYTES (FILE_ID_BYTES - BUILD_ID_OFFSET)

static void
map_kernel(FwTracking *tracking, const char *name, const FwMapping *mapping)
{
  if (!g_str_has_prefix(name, FW_KERNEL_DSO)) {
    fw_kernel_add_module(tracking->kernel, name, mapping->start, mapping->end - mapping->start);
  } else if (!tracking->has_relocated_kernel) {
    /* The kernel's own mapping is named after a symbol, whose address stands in for the offset. */
    fw_kernel_relocate(tracking->kernel, name + strlen(FW_KERNEL_DSO), mapping->offset);
    tracking->has_relocated_kernel = TRUE;
  }
}

/* @id has FILE_ID_BYTES. */
static void
read_build_id(FwMappedFile *file, const guint8 *id)
{
  guint length = MIN(id[0], MAX_BUILD_ID_BYTES);

  if (length > 0)
    file->build_id = fw_format_build_id(id + BUILD_ID_OFFSET, length);
}

static void
read_inode(FwMappedFile *file, const guint8 *id)
{
  FwCursor cursor = {.at = id, .end = id + FILE_ID_BYTES};
  guint32 major = fw_cursor_u32(&cursor);
  guint32 minor = fw_cursor_u32(&cursor);

  file->device = makedev(major, minor);
  file->inode = fw_cursor_u64(&cursor);
}

void
fw_tracking_map(FwTracking *tracking, FwRecord record, guint64 time)
{
  struct perf_event_header header = fw_record_header(record);
  guint mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  gboolean is_data = (header.misc & PERF_RECORD_MISC_MMAP_DATA) != 0;
  FwCursor body = fw_record_body(record);
  g_autoptr(FwMappedFile) file = NULL;
  g_autofree char *name = NULL;
  const guint8 *file_id = NULL;
  FwMapping mapping = {0};
  FwRange region = {0};
  guint32 pid;

  pid = fw_cursor_u32(&body);
  fw_cursor_take(&body, 1, sizeof(guint32)); /* the tid */
  mapping.start = fw_cursor_u64(&body);
  mapping.end = mapping.start + fw_cursor_u64(&body);
  mapping.offset = fw_cursor_u64(&body);
  if (header.type == PERF_RECORD_MMAP2) {
    guint32 protection;

    file_id = fw_cursor_take(&body, FILE_ID_BYTES, 1);
    protection = fw_cursor_u32(&body);
    fw_cursor_take(&body, 1, sizeof(guint32)); /* the flags */
    region.is_guard = is_data && protection == PROT_NONE;
  }
  name = fw_cursor_text(&body);
  /* The modes above that of user space are a hypervisor's and its guests'. */
  if (body.overrun || mode > PERF_RECORD_MISC_USER)
    return;
  if (mode == PERF_RECORD_MISC_KERNEL) {
    map_kernel(tracking, name, &mapping);
    return;
  }

  file = fw_mapped_file_new(name);
  file->time = time;
  if (file_id && (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
    read_build_id(file, file_id);
  else if (file_id)
    read_inode(file, file_id);
  mapping.file = is_data ? NULL : file;
  fw_machine_map(tracking->machine, pid, &mapping);
  fw_executions_map(fw_machine_executions(tracking->machine), pid);

  region.start = mapping.start;
  region.end = mapping.end;
  region.name = file->path;
  fw_machine_map_region(tracking->machine, pid, region);
}

void
fw_tracking_comm(FwTracking *tracking, FwRecord record, guint64 time)
{
  FwExecutions *executions = fw_machine_executions(tracking->machine);
  FwCursor body = fw_record_body(record);
  guint32 pid = fw_cursor_u32(&body);
  guint32 tid = fw_cursor_u32(&body);
  g_autofree char *comm = fw_cursor_text(&body);

  if (fw_record_header(record).misc & PERF_RECORD_MISC_COMM_EXEC) {
    fw_machine_exec(tracking->machine, pid);
    fw_executions_exec(executions, pid, comm, time);
  } else if (tid == pid) {
    fw_executions_set_name(executions, pid, comm);
  }
  fw_machine_set_comm(tracking->machine, pid, tid, comm);
}

FwTaskChange
fw_tracking_read_task(FwRecord record)
{
  FwCursor body = fw_record_body(record);
  FwTaskChange change;

  change.pid = fw_cursor_u32(&body);
  change.parent_pid = fw_cursor_u32(&body);
  change.tid = fw_cursor_u32(&body);
  change.parent_tid = fw_cursor_u32(&body);
  change.time = fw_cursor_u64(&body);
  change.is_made_up =
      change.time == 0 || (fw_record_header(record).misc & PERF_RECORD_MISC_FORK_EXEC);
  return change;
}

void
fw_tracking_task(FwTracking *tracking, FwRecord record)
{
  FwExecutions *executions = fw_machine_executions(tracking->machine);
  FwTaskChange change = fw_tracking_read_task(record);

  if (fw_record_header(record).type == PERF_RECORD_EXIT) {
    fw_machine_exit(tracking->machine, change.tid);
    fw_executions_exit(executions, change.pid, change.tid, change.time);
  } else if (change.is_made_up) {
    /* The task of a made-up fork has its own name and code. */
    fw_executions_set_parent(executions, change.pid, change.parent_pid);
  } else {
    fw_machine_fork(tracking->machine, change.pid, change.tid, change.parent_pid,
                    change.parent_tid);
    fw_executions_fork(executions, change.pid, change.parent_pid, change.time);
  }
}

void
fw_tracking_cgroup(FwTracking *tracking, FwRecord record)
{
  FwCursor body = fw_record_body(record);
  guint64 id = fw_cursor_u64(&body);
  g_autofree char *path = fw_cursor_text(&body);

  fw_machine_name_cgroup(tracking->machine, id, path);
}

#include "system/cgroups.h"

#include <dirent.h>
#include <mntent.h>
#include <sys/stat.h>

#define MOUNT_LINE_BYTES 4096

char *
fw_cgroups_mount(gboolean *is_unified)
{
  FILE *mounts = setmntent("/proc/self/mounts", "re");
  char line[MOUNT_LINE_BYTES];
  struct mntent entry;
  char *found = NULL;

  *is_unified = TRUE;
  if (!mounts)
    return NULL;
  while (getmntent_r(mounts, &entry, line, sizeof line)) {
    /* Where a version 1 hierarchy has the perf_event controller, the unified one does not. */
    if (strcmp(entry.mnt_type, "cgroup") == 0 && hasmntopt(&entry, "perf_event")) {
      *is_unified = FALSE;
      g_free(found);
      found = g_strdup(entry.mnt_dir);
      break;
    }
    if (!found && strcmp(entry.mnt_type, "cgroup2") == 0)
      found = g_strdup(entry.mnt_dir);
  }
  endmntent(mounts);
  return found;
}

/* Appends to @paths the groups directly below the group @path, whose folder is @folder. */
static void
add_children(GPtrArray *paths, const char *path, const char *folder)
{
  DIR *dir = opendir(folder);

  if (!dir)
    return;
  for (struct dirent *entry = readdir(dir); entry; entry = readdir(dir)) {
    gboolean is_dots = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;

    if (entry->d_type == DT_DIR && !is_dots)
      g_ptr_array_add(paths, g_build_filename(path, entry->d_name, NULL));
  }
  closedir(dir);
}

GHashTable *
fw_cgroups_scan(void)
{
  GHashTable *groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  gboolean is_unified;
  g_autofree char *mount = fw_cgroups_mount(&is_unified);

  if (!mount)
    return groups;
  /* The walk is breadth first: @paths grows as it is visited. */
  g_ptr_array_add(paths, g_strdup("/"));
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autofree char *folder = g_build_filename(mount, path, NULL);
    struct stat info;

    /* A group's id is the inode number of its folder. */
    if (stat(folder, &info) == 0)
      g_hash_table_insert(groups, GSIZE_TO_POINTER(info.st_ino), g_utf8_make_valid(path, -1));
    add_children(paths, path, folder);
  }
  return groups;
}

char *
fw_cgroup_normalise(const char *path)
{
  return g_canonicalize_filename(path + strspn(path, "/"), "/");
}

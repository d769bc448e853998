#include "system/cgroups.h"

#include <dirent.h>
#include <mntent.h>
#include <sys/stat.h>

char *
fw_cgroups_mount(gboolean *is_unified)
{
  FILE *mounts = setmntent("/proc/self/mounts", "re");
  char *found = NULL;
  struct mntent entry;
  char buffer[4096];

  *is_unified = TRUE;
  while (mounts && *is_unified && getmntent_r(mounts, &entry, buffer, sizeof buffer)) {
    if (strcmp(entry.mnt_type, "cgroup") == 0 && hasmntopt(&entry, "perf_event")) {
      *is_unified = FALSE;
      g_free(found);
      found = g_strdup(entry.mnt_dir);
    } else if (!found && strcmp(entry.mnt_type, "cgroup2") == 0) {
      found = g_strdup(entry.mnt_dir);
    }
  }
  if (mounts)
    endmntent(mounts);
  return found;
}

GHashTable *
fw_cgroups_scan(void)
{
  GHashTable *groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  gboolean is_unified;
  g_autofree char *mount = fw_cgroups_mount(&is_unified);

  if (mount)
    g_ptr_array_add(paths, g_strdup("/"));
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *folder = g_build_filename(mount, paths->pdata[i], NULL);
    DIR *dir = opendir(folder);
    struct stat info;

    /* A group's id is the inode number of its folder. */
    if (stat(folder, &info) == 0)
      g_hash_table_insert(groups, GSIZE_TO_POINTER(info.st_ino),
                          g_utf8_make_valid(paths->pdata[i], -1));
    if (!dir)
      continue;
    for (struct dirent *entry; (entry = readdir(dir));)
      if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
          strcmp(entry->d_name, "..") != 0)
        g_ptr_array_add(paths, g_build_filename(paths->pdata[i], entry->d_name, NULL));
    closedir(dir);
  }
  return groups;
}

char *
fw_cgroup_normalise(const char *path)
{
  return g_canonicalize_filename(path + strspn(path, "/"), "/");
}

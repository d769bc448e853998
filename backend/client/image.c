#include "client/image.h"

#include "preload/shared.h"
#include "symbols/binary.h"
#include "system/maps.h"
#include "system/processes.h"

#include <fcntl.h>
#include <stdlib.h>

struct FwImage {
  GPtrArray *modules;
  guint32 task; /* a live thread of its process, or 0 */
};

static FwModule *
new_module(const char *named_after, const char *path)
{
  FwModule *module = g_new0(FwModule, 1);

  module->name = g_path_get_basename(named_after);
  module->path = g_strdup(path);
  return module;
}

static void
free_module(gpointer data)
{
  FwModule *module = data;

  g_free(module->name);
  g_free(module->path);
  g_clear_pointer(&module->objects, fw_objects_free);
  g_free(module);
}

static FwImage *
new_image(FwModule *program)
{
  FwImage *image = g_new0(FwImage, 1);

  image->modules = g_ptr_array_new_with_free_func(free_module);
  g_ptr_array_add(image->modules, program);
  return image;
}

FwImage *
fw_image_of_file(const char *path)
{
  g_autofree char *real = realpath(path, NULL);

  return new_image(new_module(real ? real : path, path));
}

void
fw_image_free(FwImage *image)
{
  g_ptr_array_unref(image->modules);
  g_free(image);
}

/* A binary is loaded as private mappings of its file, and the first of them starts at offset 0. In
 * a small binary several segments begin in the first page, so more than one mapping passes this. */
static gboolean
maps_start_of_file(const FwMapsEntry *entry)
{
  return !entry->is_shared && entry->offset == 0 && entry->path[0] == '/';
}

static void
place_module(FwModule *module, const FwMapsEntry *entry)
{
  if (module->is_mapped)
    return;
  module->is_mapped = TRUE;
  module->start = entry->start;
}

static void
add_library(FwImage *image, guint32 pid, const FwMapsEntry *entry)
{
  /* The process may have a root folder of its own, as in a container. */
  g_autofree char *path = g_strdup_printf("/proc/%u/root%s", pid, entry->path);
  FwModule *module = fw_image_module(image, image->modules->len - 1);

  if (strcmp(module->path, path) != 0) {
    module = new_module(entry->path, path);
    g_ptr_array_add(image->modules, module);
  }
  place_module(module, entry);
}

/* The first thread has no memory once it has ended, although the others run on. */
static guint32
find_live_thread(guint32 pid)
{
  fw_autofd int fd = fw_task_open(pid);
  g_autoptr(GArray) tids = fw_thread_ids(fd);

  for (guint i = 0; i < tids->len; i++) {
    g_autofree char *maps = fw_read_line("/proc/%u/maps", g_array_index(tids, guint32, i));

    if (maps && *maps != '\0')
      return g_array_index(tids, guint32, i);
  }
  return pid;
}

FwImage *
fw_image_of_process(guint32 process, GError **error)
{
  guint32 pid = find_live_thread(process);
  g_autofree char *link = g_strdup_printf("/proc/%u/exe", pid);
  g_autofree char *program = g_file_read_link(link, NULL);
  g_autofree char *maps = fw_read_line("/proc/%u/maps", pid);
  char *rest = maps;
  FwMapsEntry entry;
  FwImage *image;

  if (!program || !maps)
    return fw_fail_null(error, FW_ERROR_TARGET,
                        _("The names in process %u cannot be read, because it is another user’s or "
                          "has ended. Use sudo, or watch an address, as in mem:0x1000/8:w."),
                        process);
  /* The link opens the program even after its file was deleted or replaced. */
  image = new_image(new_module(program, link));
  image->task = pid;
  while (fw_maps_next(&rest, &entry)) {
    /* Our own library has the allocator's names, but is never what one of them means. */
    if (!maps_start_of_file(&entry) || g_str_has_suffix(entry.path, "/" FW_PRELOAD_LIBRARY))
      continue;
    if (strcmp(entry.path, program) == 0)
      place_module(fw_image_program(image), &entry);
    else
      add_library(image, pid, &entry);
  }
  return image;
}

int
fw_image_open_memory(const FwImage *image)
{
  g_autofree char *path = g_strdup_printf("/proc/%u/mem", image->task);

  return image->task ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

guint
fw_image_n_modules(const FwImage *image)
{
  return image->modules->len;
}

FwModule *
fw_image_module(FwImage *image, guint index)
{
  return image->modules->pdata[index];
}

FwModule *
fw_image_program(FwImage *image)
{
  return fw_image_module(image, 0);
}

const GArray *
fw_module_objects(FwModule *module)
{
  static const GArray none;

  if (!module->was_read) {
    fw_autofd int fd = fw_open_regular(module->path);
    g_autofree char *real = realpath(module->path, NULL);

    module->objects = fw_objects_new(fd, real ? real : module->path);
    module->was_read = TRUE;
  }
  if (!module->objects)
    return &none;
  return fw_objects_all(module->objects);
}

gboolean
fw_module_is_called(const FwModule *module, const char *name)
{
  g_autofree char *wanted = g_path_get_basename(name);
  const char *own = module->name;
  char next;

  if (g_str_has_prefix(own, "lib") && !g_str_has_prefix(wanted, "lib"))
    own += strlen("lib");
  if (!g_str_has_prefix(own, wanted))
    return FALSE;
  next = own[strlen(wanted)];
  return next == '\0' || next == '.' || next == '-';
}

guint64
fw_module_bias(const FwModule *module)
{
  return module->is_mapped ? module->start - fw_objects_base(module->objects) : 0;
}

guint64
fw_module_address_of(const FwModule *module, const FwObject *object)
{
  return object->address + fw_module_bias(module);
}

guint64
fw_image_loader_symbol(FwImage *image, const char *name)
{
  for (guint m = FW_FIRST_LIBRARY; m < fw_image_n_modules(image); m++) {
    FwModule *module = fw_image_module(image, m);
    const GArray *objects = fw_module_objects(module);

    for (guint i = 0; i < objects->len; i++) {
      const FwObject *object = &g_array_index(objects, FwObject, i);

      if (strcmp(object->symbol, name) == 0)
        return fw_module_address_of(module, object);
    }
  }
  return 0;
}

#include "client/watch.h"

#include "base/text.h"
#include "events/watch.h"
#include "symbols/binary.h"
#include "symbols/objects.h"

#include <stdlib.h>

#define MAX_LISTED 8

typedef struct {
  char *name, *path;
  guint64 start; /* of its first byte in the process */
  gboolean is_mapped, was_read;
  FwObjects *objects;
} Module;

/* The program is the first module. */
struct FwImage {
  GArray *modules;
};

typedef struct {
  Module *module;
  const FwObject *object;
} Candidate;

static void
clear_module(gpointer data)
{
  Module *module = data;

  g_free(module->name);
  g_free(module->path);
  g_clear_pointer(&module->objects, fw_objects_free);
}

FwImage *
fw_image_of_file(const char *path)
{
  FwImage image = {g_array_new(FALSE, FALSE, sizeof(Module))};

  g_array_set_clear_func(image.modules, clear_module);
  g_autofree char *real = realpath(path, NULL);

  g_array_append_vals(image.modules,
                      &(Module){g_path_get_basename(real ? real : path), g_strdup(path)}, 1);
  return g_memdup2(&image, sizeof image);
}

void
fw_image_free(FwImage *image)
{
  g_array_unref(image->modules);
  g_free(image);
}

FwImage *
fw_image_of_process(guint32 pid, GError **error)
{
  g_autofree char *link = g_strdup_printf("/proc/%u/exe", pid);
  g_autofree char *program = g_file_read_link(link, NULL);
  g_autofree char *maps = fw_read_line("/proc/%u/maps", pid);
  g_autoptr(GRegex) first_pages = g_regex_new("^([0-9a-f]+)-\\S+ ...p 0+ \\S+ \\S+ +(/.*)$",
                                              G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  FwImage *image;

  if (!program || !maps)
    return fw_fail_null(error, FW_ERROR_TARGET,
                        _("The names in process %u cannot be read, because it is another user’s or "
                          "has ended. Use sudo, or watch an address, as in mem:0x1000/8:w."),
                        pid);
  image = fw_image_of_file(link);
  for (g_regex_match(first_pages, maps, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *start = g_match_info_fetch(match, 1);
    g_autofree char *path = g_match_info_fetch(match, 2);
    gboolean is_program = strcmp(path, program) == 0;
    Module module = {g_path_get_basename(path),
                     is_program ? g_strdup(link) : g_strdup_printf("/proc/%u/root%s", pid, path),
                     g_ascii_strtoull(start, NULL, 16), TRUE};
    Module *twin = &g_array_index(image->modules, Module, is_program ? 0 : image->modules->len - 1);

    /* In a small binary, several segments begin in the file's first page. */
    if (twin->is_mapped && strcmp(twin->path, module.path) == 0) {
      clear_module(&module);
    } else if (is_program) {
      clear_module(twin);
      *twin = module;
    } else {
      g_array_append_val(image->modules, module);
    }
  }
  return image;
}

static const GArray *
objects_of(Module *module)
{
  static const GArray none;

  if (!module->was_read) {
    fw_autofd int fd = fw_open_regular(module->path);

    g_autofree char *real = realpath(module->path, NULL);

    module->objects = fw_objects_new(fd, real ? real : module->path);
    module->was_read = TRUE;
  }
  return module->objects ? fw_objects_all(module->objects) : &none;
}

static guint64
address_of(Candidate candidate)
{
  return candidate.object->address +
         (candidate.module->is_mapped
              ? candidate.module->start - fw_objects_base(candidate.module->objects)
              : 0);
}

/* "libfoo.so.1" also answers to "libfoo.so", "libfoo" and "foo". */
static gboolean
module_is_called(const Module *module, const char *qualifier)
{
  g_autofree char *name = g_path_get_basename(qualifier);
  const char *own =
      module->name +
      (g_str_has_prefix(module->name, "lib") && !g_str_has_prefix(name, "lib") ? 3 : 0);

  return g_str_has_prefix(own, name) && strchr(".-", own[strlen(name)]);
}

static void
collect(Module *module, const char *qualifier, const char *name, GArray *candidates)
{
  g_autofree char *file = qualifier ? g_path_get_basename(qualifier) : NULL;
  gboolean is_named = !qualifier || module_is_called(module, qualifier);
  const GArray *objects = objects_of(module);

  for (guint i = 0; i < objects->len; i++) {
    const FwObject *object = &g_array_index(objects, FwObject, i);

    if (fw_object_is_called(object, name) &&
        (is_named || (object->source && g_str_has_suffix(object->source, file) &&
                      (strlen(object->source) == strlen(file) ||
                       object->source[strlen(object->source) - strlen(file) - 1] == '/'))))
      g_array_append_vals(candidates, &(Candidate){module, object}, 1);
  }
}

/* The program's own hide those of its libraries. */
static GArray *
find(FwImage *image, const char *qualifier, const char *name)
{
  GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));

  for (guint i = 0; i < image->modules->len && (i != 1 || candidates->len == 0); i++)
    collect(&g_array_index(image->modules, Module, i), qualifier, name, candidates);
  return candidates;
}

guint64
fw_image_loader_symbol(FwImage *image, const char *name)
{
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));

  for (guint i = 1; i < image->modules->len; i++)
    collect(&g_array_index(image->modules, Module, i), NULL, name, candidates);
  return candidates->len ? address_of(g_array_index(candidates, Candidate, 0)) : 0;
}

static gboolean
read_allocator(Module *module, FwAllocator *allocator)
{
  static const char *const names[] = {"malloc",   "calloc",         "realloc", "aligned_alloc",
                                      "memalign", "posix_memalign", "free"};
  const GArray *objects = objects_of(module);

  memset(allocator->offsets, 0, sizeof allocator->offsets);
  for (guint i = 0; i < objects->len; i++) {
    const FwObject *object = &g_array_index(objects, FwObject, i);

    for (guint f = 0; object->is_function && f < G_N_ELEMENTS(names); f++)
      if (!allocator->offsets[f] && strcmp(object->name, names[f]) == 0)
        allocator->offsets[f] = fw_objects_offset(module->objects, object->address);
  }
  return allocator->offsets[FW_MALLOC] && allocator->offsets[FW_FREE] &&
         (allocator->fd = fw_open_regular(module->path)) >= 0;
}

gboolean
fw_image_find_allocator(FwImage *image, FwAllocator *allocator, GError **error)
{
  /* Any other takes the place of the C library's. The loader's own serves only itself. */
  for (int is_libc = 0; is_libc < 2; is_libc++) {
    for (guint i = 0; i < image->modules->len; i++) {
      Module *module = &g_array_index(image->modules, Module, i);

      if (is_libc == (module_is_called(module, "libc") || module_is_called(module, "ld-musl")) &&
          !module_is_called(module, "ld-linux") && read_allocator(module, allocator))
        return TRUE;
    }
  }
  return fw_fail(error, FW_ERROR_TARGET,
                 _("Neither %s nor its libraries have symbols for malloc and free. Do not strip a "
                   "static program, or record without allocations."),
                 g_array_index(image->modules, Module, 0).name);
}

static gboolean
fail_unknown(FwImage *image, const char *qualifier, const char *name, GError **error)
{
  Module *program = &g_array_index(image->modules, Module, 0);
  const GArray *objects = objects_of(program);
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(objects->len, NULL, TRUE);
  const char *nearest;

  for (guint i = 0; i < objects->len; i++)
    g_ptr_array_add(names, g_array_index(objects, FwObject, i).name);
  nearest = names->len ? fw_nearest_word(name, (const char *const *)names->pdata) : NULL;
  if (qualifier)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("No library or source file “%s” in %s has a symbol “%s”. A library must be "
                     "loaded when the watch begins, and must not be stripped of it."),
                   qualifier, program->name, name);
  if (!program->objects || fw_objects_are_stripped(program->objects))
    return fw_fail(
        error, FW_ERROR_EVENT,
        _("%s is stripped, and neither it nor its libraries export “%s”. Build it with -g and do "
          "not strip it, install its debug symbols, or watch an address, as in mem:0x1000/8:w."),
        program->name, name);
  if (nearest)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s has no variable or function “%s”. Did you mean “%s”?"), program->name,
                   name, nearest);
  return fw_fail(error, FW_ERROR_EVENT,
                 _("%s has no variable or function “%s”. Only global and static ones can be "
                   "watched, and the compiler removes some. Check the name with nm."),
                 program->name, name);
}

static gboolean
fail_ambiguous(const GArray *candidates, const char *name, GError **error)
{
  g_autoptr(GString) list = g_string_new(NULL);

  for (guint i = 0; i < MIN(candidates->len, MAX_LISTED); i++) {
    Candidate candidate = g_array_index(candidates, Candidate, i);

    g_string_append_printf(list, "%s%s:%s", i ? ", " : "",
                           candidate.object->source ? candidate.object->source
                                                    : candidate.module->name,
                           candidate.object->name);
  }
  return fw_fail(error, FW_ERROR_EVENT, _("“%s” names %u things. Choose one of: %s."), name,
                 candidates->len, list->str);
}

/* Finds the object that @text starts with, and leaves the fields, elements and offset in @rest. */
static gboolean
look_up(FwImage *image, const char *text, Candidate *found, const char **rest, GError **error)
{
  const char *colon = text;
  g_autofree char *qualifier = NULL;
  g_autofree char *name = NULL;
  g_autoptr(GArray) candidates = NULL;
  gsize length;

  while ((colon = strchr(colon, ':')) && colon[1] == ':')
    colon += 2;
  qualifier = colon ? g_strndup(text, colon - text) : NULL;
  text = colon ? colon + 1 : text;
  length = strcspn(text, ".[+-");
  /* A function's static variable has a dot in its own name. */
  name =
      g_strndup(text, length + (text[length] == '.' ? 1 + strcspn(text + length + 1, ".[+-") : 0));
  candidates = find(image, qualifier, name);
  if (candidates->len == 0 && name[length]) {
    name[length] = '\0';
    g_array_unref(candidates);
    candidates = find(image, qualifier, name);
  }
  *rest = text + strlen(name);
  if (candidates->len != 1)
    return candidates->len ? fail_ambiguous(candidates, name, error)
                           : fail_unknown(image, qualifier, name, error);
  *found = g_array_index(candidates, Candidate, 0);
  return !found->object->is_thread_local ||
         fw_fail(error, FW_ERROR_EVENT,
                 _("%s is thread-local, so each thread has it at another address. Watch one "
                   "thread’s, as in mem:0x1000/8:w."),
                 name);
}

/* A program that uses a library's variable has a copy of it, and then that is the only one in use.
 */
static guint64
live_address(FwImage *image, Candidate candidate)
{
  g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(Candidate));

  if (candidate.object->is_exported && !candidate.object->is_function)
    collect(&g_array_index(image->modules, Module, 0), NULL, candidate.object->name, copies);
  return address_of(copies->len == 1 && g_array_index(copies, Candidate, 0).object->is_exported
                        ? g_array_index(copies, Candidate, 0)
                        : candidate);
}

gboolean
fw_image_resolve(FwImage *image, FwEventSpec *spec, GError **error)
{
  FwWatch *watch = &spec->watch;
  g_autoptr(GString) text = g_string_new(watch->object);
  g_auto(FwShape) shape = {0};
  g_autofree char *path = NULL;
  const char *rest, *plus;
  guint64 offset = 0;
  Candidate found = {0};
  char *end = NULL;

  g_string_replace(text, " ", "", 0);
  if (!look_up(image, text->str + (text->str[0] == '&'), &found, &rest, error))
    return FALSE;
  plus = strchrnul(rest, '+');
  path = g_strndup(rest, plus - rest);
  if (*plus)
    offset =
        g_ascii_strtoull(plus + 1, &end, g_ascii_strncasecmp(plus + 1, "0x", 2) == 0 ? 16 : 10);
  if (*plus && (!g_ascii_isdigit(plus[1]) || *end))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("“%s” is not an offset. Write a number of bytes, such as +8 or +0x10."), plus);
  if (!fw_objects_follow(found.module->objects, found.object, path, &shape, error))
    return FALSE;
  if (!watch->access)
    watch->access = found.object->is_function ? FW_ACCESS_EXECUTE : FW_ACCESS_WRITE;
  if (watch->access == FW_ACCESS_EXECUTE && !found.object->is_function)
    return fw_fail(
        error, FW_ERROR_EVENT,
        _("%s is a variable, which is never executed. Watch it with the access w or rw."),
        watch->object);
  spec->watch_has_type = shape.has_type && !offset;
  if (!shape.value_bytes || offset % shape.value_bytes == 0) {
    watch->type = shape.type;
    watch->value_bytes = shape.value_bytes;
    watch->labels = g_steal_pointer(&shape.labels);
  }
  return fw_watch_place(spec, live_address(image, found) + shape.offset + offset,
                        shape.size - MIN(offset, shape.size), error);
}

GPtrArray *
fw_image_complete(FwImage *image, const char *typed, guint most)
{
  const GArray *objects = objects_of(&g_array_index(image->modules, Module, 0));
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  const char *dot = strrchr(typed, '.'), *path;
  g_autofree char *parent = dot ? g_strndup(typed, dot - typed) : NULL;
  g_auto(FwShape) shape = {0};
  Candidate found = {0};

  if (parent && look_up(image, parent, &found, &path, NULL) && found.module &&
      fw_objects_follow(found.module->objects, found.object, path, &shape, NULL))
    for (guint i = 0; i < shape.members->len && names->len < most; i++)
      if (g_str_has_prefix(shape.members->pdata[i], dot + 1))
        g_ptr_array_add(names, g_strconcat(parent, ".", shape.members->pdata[i], NULL));
  /* Variables first. */
  for (guint i = 0; i < 2 * objects->len && names->len < most && !dot; i++) {
    const FwObject *object =
        &g_array_index(objects, FwObject, i < objects->len ? i : i - objects->len);

    if (object->is_function == (i >= objects->len) && !object->is_thread_local &&
        g_ascii_strncasecmp(object->name, typed, strlen(typed)) == 0)
      g_ptr_array_add(names, g_utf8_make_valid(object->name, -1));
  }
  return names;
}

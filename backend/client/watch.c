#include "client/watch.h"

#include "base/text.h"
#include "events/watch.h"

/* An error lists this many of the objects that an ambiguous name could mean. */
#define MAX_LISTED 8
/* These characters end a name, and start its path or its offset. */
#define NAME_ENDS ".[+-"

/* An object that a name could mean. */
typedef struct {
  FwModule *module;
  const FwObject *object;
} Candidate;

/* Whether @object is a static one from a source file of this name. Folders are ignored. */
static gboolean
is_from_source(const FwObject *object, const char *source)
{
  g_autofree char *wanted = NULL;

  if (!object->source)
    return FALSE;
  wanted = g_path_get_basename(source);
  return strcmp(fw_file_name(object->source), wanted) == 0;
}

/* @qualifier may be NULL. */
static void
add_candidates(GArray *candidates, FwModule *module, const char *qualifier, const char *name)
{
  gboolean takes_any_source = !qualifier || fw_module_is_called(module, qualifier);
  const GArray *objects = fw_module_objects(module);

  for (guint i = 0; i < objects->len; i++) {
    Candidate candidate = {.module = module, .object = &g_array_index(objects, FwObject, i)};

    if (!fw_object_is_called(candidate.object, name))
      continue;
    if (takes_any_source || is_from_source(candidate.object, qualifier))
      g_array_append_val(candidates, candidate);
  }
}

/* The program's own objects hide those of its libraries. */
static GArray *
find_candidates(FwImage *image, const char *qualifier, const char *name)
{
  GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));

  add_candidates(candidates, fw_image_program(image), qualifier, name);
  if (candidates->len > 0)
    return candidates;
  for (guint i = FW_FIRST_LIBRARY; i < fw_image_n_modules(image); i++)
    add_candidates(candidates, fw_image_module(image, i), qualifier, name);
  return candidates;
}

/* The name in @module that @name is most likely a slip for, or NULL. */
static const char *
nearest_name(FwModule *module, const char *name)
{
  const GArray *objects = fw_module_objects(module);
  g_autofree const char **names = g_new0(const char *, objects->len + 1);

  for (guint i = 0; i < objects->len; i++)
    names[i] = g_array_index(objects, FwObject, i).name;
  return fw_nearest_word(name, names);
}

static gboolean
fail_unknown(FwImage *image, const char *qualifier, const char *name, GError **error)
{
  FwModule *program = fw_image_program(image);
  const char *nearest = nearest_name(program, name);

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
    const Candidate *candidate = &g_array_index(candidates, Candidate, i);
    const char *source = candidate->object->source;

    if (i > 0)
      g_string_append(list, ", ");
    g_string_append_printf(list, "%s:%s", source ? source : candidate->module->name,
                           candidate->object->name);
  }
  return fw_fail(error, FW_ERROR_EVENT, _("“%s” names %u things. Choose one of: %s."), name,
                 candidates->len, list->str);
}

/* Returns the qualifier that *@text starts with and advances past its colon, or returns NULL. A
 * double colon belongs to a C++ name. */
static char *
take_qualifier(const char **text)
{
  const char *start = *text;
  const char *colon = strchr(start, ':');

  while (colon && colon[1] == ':')
    colon = strchr(colon + 2, ':');
  if (!colon)
    return NULL;
  *text = colon + 1;
  return g_strndup(start, colon - start);
}

/* Finds the objects that the start of @text could mean, and stores the name that it tried last.
 *
 * "a.b" can be the member b of the variable a, or the static variable b of the function a, whose
 * own name has the dot in it. The longer name is tried first. */
static GArray *
find_by_longest_name(FwImage *image, const char *qualifier, const char *text, char **name)
{
  gsize length = strcspn(text, NAME_ENDS);

  if (text[length] == '.') {
    const char *after_dot = text + length + 1;
    const char *end = after_dot + strcspn(after_dot, NAME_ENDS);
    g_autofree char *dotted = g_strndup(text, end - text);
    g_autoptr(GArray) candidates = find_candidates(image, qualifier, dotted);

    if (candidates->len > 0) {
      *name = g_steal_pointer(&dotted);
      return g_steal_pointer(&candidates);
    }
  }
  *name = g_strndup(text, length);
  return find_candidates(image, qualifier, *name);
}

/* Finds the one object that @text starts with, and points @rest at its path and offset. */
static gboolean
look_up(FwImage *image, const char *text, Candidate *found, const char **rest, GError **error)
{
  g_autofree char *qualifier = take_qualifier(&text);
  g_autofree char *name = NULL;
  g_autoptr(GArray) candidates = find_by_longest_name(image, qualifier, text, &name);

  if (candidates->len != 1) {
    if (candidates->len == 0)
      fail_unknown(image, qualifier, name, error);
    else
      fail_ambiguous(candidates, name, error);
    return FALSE;
  }
  *found = g_array_index(candidates, Candidate, 0);
  *rest = text + strlen(name);
  if (found->object->is_thread_local)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s is thread-local, so each thread has it at another address. Watch one "
                     "thread’s, as in mem:0x1000/8:w."),
                   name);
  return TRUE;
}

/* A program that uses a library's variable may have a copy of it, made by a copy relocation. Then
 * the library uses that copy too, and its own variable is never touched. */
static guint64
address_in_use(FwImage *image, const Candidate *found)
{
  if (found->object->is_exported && !found->object->is_function) {
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(Candidate));

    add_candidates(copies, fw_image_program(image), NULL, found->object->name);
    if (copies->len == 1) {
      const Candidate *copy = &g_array_index(copies, Candidate, 0);

      if (copy->object->is_exported)
        return fw_module_address_of(copy->module, copy->object);
    }
  }
  return fw_module_address_of(found->module, found->object);
}

/* @text is "", or a plus sign and a decimal or hexadecimal number. */
static gboolean
parse_offset(const char *text, guint64 *offset, GError **error)
{
  const char *number;
  guint base = 10;
  char *end;

  *offset = 0;
  if (text[0] == '\0')
    return TRUE;
  number = text + 1;
  if (g_ascii_strncasecmp(number, "0x", 2) == 0)
    base = 16;
  *offset = g_ascii_strtoull(number, &end, base);
  if (!g_ascii_isdigit(number[0]) || *end != '\0')
    return fw_fail(error, FW_ERROR_EVENT,
                   _("“%s” is not an offset. Write a number of bytes, such as +8 or +0x10."), text);
  return TRUE;
}

/* Gives @watch the usual access for @object if the user chose none, and checks it otherwise. */
static gboolean
settle_access(FwWatch *watch, const FwObject *object, GError **error)
{
  if (!watch->access)
    watch->access = object->is_function ? FW_ACCESS_EXECUTE : FW_ACCESS_WRITE;
  if (watch->access == FW_ACCESS_EXECUTE && !object->is_function)
    return fw_fail(
        error, FW_ERROR_EVENT,
        _("%s is a variable, which is never executed. Watch it with the access w or rw."),
        watch->object);
  return TRUE;
}

static void
take_type(FwEventSpec *spec, FwShape *shape, guint64 offset)
{
  spec->watch_has_type = shape->has_type && offset == 0;
  /* After an offset into the middle of a value, the bytes no longer have that value's type. */
  if (shape->value_bytes != 0 && offset % shape->value_bytes != 0)
    return;
  spec->watch.type = shape->type;
  spec->watch.value_bytes = shape->value_bytes;
  spec->watch.labels = g_steal_pointer(&shape->labels);
}

gboolean
fw_image_resolve(FwImage *image, FwEventSpec *spec, GError **error)
{
  g_autoptr(GString) text = g_string_new(spec->watch.object);
  g_auto(FwShape) shape = {0};
  g_autofree char *path = NULL;
  const char *rest, *plus;
  guint64 offset, address, bytes_left;
  Candidate found;

  g_string_replace(text, " ", "", 0);
  if (text->str[0] == '&')
    g_string_erase(text, 0, 1);
  if (!look_up(image, text->str, &found, &rest, error))
    return FALSE;
  plus = strchrnul(rest, '+');
  path = g_strndup(rest, plus - rest);
  if (!parse_offset(plus, &offset, error))
    return FALSE;
  if (!fw_objects_follow(found.module->objects, found.object, path, &shape, error))
    return FALSE;
  if (!settle_access(&spec->watch, found.object, error))
    return FALSE;
  take_type(spec, &shape, offset);
  address = address_in_use(image, &found) + shape.offset + offset;
  bytes_left = shape.size - MIN(offset, shape.size);
  return fw_watch_place(spec, address, bytes_left, error);
}

/* @dot is the last one in @typed. */
static void
complete_member(FwImage *image, const char *typed, const char *dot, guint most, GPtrArray *names)
{
  g_autofree char *parent = g_strndup(typed, dot - typed);
  g_auto(FwShape) shape = {0};
  const char *path;
  Candidate found;

  if (!look_up(image, parent, &found, &path, NULL))
    return;
  if (!fw_objects_follow(found.module->objects, found.object, path, &shape, NULL))
    return;
  for (guint i = 0; i < shape.members->len && names->len < most; i++) {
    const char *member = shape.members->pdata[i];

    if (g_str_has_prefix(member, dot + 1))
      g_ptr_array_add(names, g_strconcat(parent, ".", member, NULL));
  }
}

typedef enum { VARIABLES, FUNCTIONS } ObjectKind;

static void
complete_object(FwImage *image, const char *typed, ObjectKind kind, guint most, GPtrArray *names)
{
  const GArray *objects = fw_module_objects(fw_image_program(image));

  for (guint i = 0; i < objects->len && names->len < most; i++) {
    const FwObject *object = &g_array_index(objects, FwObject, i);
    ObjectKind own_kind = object->is_function ? FUNCTIONS : VARIABLES;

    if (own_kind != kind || object->is_thread_local)
      continue;
    if (g_ascii_strncasecmp(object->name, typed, strlen(typed)) == 0)
      g_ptr_array_add(names, g_utf8_make_valid(object->name, -1));
  }
}

GPtrArray *
fw_image_complete(FwImage *image, const char *typed, guint most)
{
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  const char *dot = strrchr(typed, '.');

  if (dot) {
    complete_member(image, typed, dot, most, names);
  } else {
    complete_object(image, typed, VARIABLES, most, names);
    complete_object(image, typed, FUNCTIONS, most, names);
  }
  return names;
}

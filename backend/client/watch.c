#include "client/watch.h"

#include "client/watch-functions.h"
#include "events/watch.h"
#include "symbols/spelling.h"

/* Stands for the value of a pointer until that is read. It is aligned, as blocks are. */
#define EXAMPLE_POINTER 0x10000

/* Returns @text squeezed, with each "*" and its brackets turned into a "[0]" of the path. */
static char *
normalise(const char *text)
{
  g_autofree char *squeezed = fw_spelling_squeeze(text);
  GString *result = g_string_new(squeezed);

  if (result->str[0] == '&')
    g_string_erase(result, 0, 1);
  while (result->str[0] == '*' || g_str_has_prefix(result->str, "(*")) {
    gboolean has_brackets = result->str[0] == '(';
    const char *end = strrchr(result->str, has_brackets ? ')' : '+');
    gssize at = end ? end - result->str : (gssize)result->len;

    if (has_brackets && end)
      g_string_erase(result, at, 1);
    g_string_insert(result, at, "[0]");
    g_string_erase(result, 0, has_brackets ? 2 : 1);
  }
  return g_string_free(result, FALSE);
}

/* A program that uses a library's variable may have a copy of it, made by a copy relocation. Then
 * the library uses that copy too, and its own variable is never touched. */
static guint64
address_in_use(FwImage *image, const FwNamed *found)
{
  FwModule *program = fw_image_program(image);
  const GArray *objects = fw_module_objects(program);

  for (guint i = 0; found->object->is_exported && !found->object->is_function && i < objects->len;
       i++) {
    const FwObject *copy = &g_array_index(objects, FwObject, i);

    if (copy->is_exported && strcmp(copy->symbol, found->object->symbol) == 0)
      return fw_module_address_of(program, copy);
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
  if (spec->watch_is_cast || (shape->value_bytes != 0 && offset % shape->value_bytes != 0))
    return;
  spec->watch.type = shape->type;
  spec->watch.value_bytes = shape->value_bytes;
  spec->watch.labels = g_steal_pointer(&shape->labels);
}

/* @offset is the user's. Returns the address of the watched bytes, or an example of it. */
static guint64
make_chain(guint64 variable, const FwShape *shape, guint64 offset, FwChain *chain)
{
  if (shape->n_pointers == 0) {
    *chain = (FwChain){.start = variable + shape->offset + offset};
    return chain->start;
  }
  *chain = (FwChain){.start = variable + shape->pointer_offsets[0],
                     .pointer_bytes = shape->pointer_bytes};
  for (guint i = 1; i < shape->n_pointers; i++)
    chain->offsets[i - 1] = shape->pointer_offsets[i];
  chain->offsets[shape->n_pointers - 1] = shape->offset + offset;
  return EXAMPLE_POINTER + shape->offset + offset;
}

static gboolean
place_data(FwImage *image, const FwLookup *lookup, FwEventSpec *spec, FwChain *chain,
           GError **error)
{
  const FwNamed *found = &g_array_index(lookup->found, FwNamed, 0);
  const char *plus = strchrnul(lookup->rest, '+');
  g_autofree char *path = g_strndup(lookup->rest, plus - lookup->rest);
  g_auto(FwShape) shape = {0};
  g_autoptr(GError) cause = NULL;
  guint64 offset, address;

  if (!parse_offset(plus, &offset, error))
    return FALSE;
  if (!fw_objects_follow(found->module->objects, found->object, path, &shape, &cause)) {
    /* In "*(int *)name", the cast says all that is needed of a pointer without a type. */
    if (!spec->watch_is_cast || strcmp(path, "[0]") != 0 ||
        found->object->size != sizeof(gpointer)) {
      g_propagate_error(error, g_steal_pointer(&cause));
      return FALSE;
    }
    shape.n_pointers = 1;
    shape.pointer_bytes = sizeof(gpointer);
    shape.offset = shape.pointer_offsets[0] = 0;
  }
  take_type(spec, &shape, offset);
  spec->watch.n_pointers = shape.n_pointers;
  address = make_chain(address_in_use(image, found), &shape, offset, chain);
  return fw_watch_place(spec, address,
                        spec->watch_is_cast ? G_MAXUINT64 : shape.size - MIN(offset, shape.size),
                        error);
}

gboolean
fw_image_resolve(FwImage *image, FwEventSpec *spec, FwResolution *resolution, GError **error)
{
  g_autofree char *text = normalise(spec->watch.object);
  g_auto(FwLookup) lookup = {0};
  const FwNamed *found;

  if (!fw_image_look_up(image, text, &lookup, error)) {
    resolution->miss = lookup.miss;
    return FALSE;
  }
  found = &g_array_index(lookup.found, FwNamed, 0);
  resolution->library = found->module != fw_image_program(image) ? found->module->name : NULL;
  if (!settle_access(&spec->watch, found->object, error))
    return FALSE;
  if (spec->watch.access == FW_ACCESS_EXECUTE && *lookup.rest == '\0')
    return fw_watch_functions(image, &lookup, resolution->most_registers, spec,
                              &resolution->is_unfinished, error);
  return place_data(image, &lookup, spec, &resolution->chain, error);
}

/* @typed has a path, whose last step starts at @sign. */
static void
complete_member(FwImage *image, const char *typed, const char *sign, guint most, GPtrArray *names)
{
  g_autofree char *parent = g_strndup(typed, sign - typed);
  g_autofree char *text = normalise(parent + strspn(parent, "*"));
  const char *begun = sign + (*sign == '.' ? strlen(".") : strlen("->"));
  g_auto(FwLookup) lookup = {0};
  g_auto(FwShape) shape = {0};
  const FwNamed *found;

  if (!fw_image_look_up(image, text, &lookup, NULL))
    return;
  found = &g_array_index(lookup.found, FwNamed, 0);
  if (!fw_objects_follow(found->module->objects, found->object, lookup.rest, &shape, NULL))
    return;
  for (guint i = 0; i < shape.members->len && names->len < most; i++) {
    const char *member = shape.members->pdata[i];

    if (g_str_has_prefix(member, begun))
      g_ptr_array_add(names, g_strconcat(parent, shape.is_pointer ? "->" : ".", member, NULL));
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
  const char *arrow = g_strrstr(typed, "->");

  if (dot || arrow) {
    complete_member(image, typed, !arrow || (dot && dot > arrow) ? dot : arrow, most, names);
  } else {
    complete_object(image, typed, VARIABLES, most, names);
    complete_object(image, typed, FUNCTIONS, most, names);
  }
  return names;
}

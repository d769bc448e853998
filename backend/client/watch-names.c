/* A name can itself have dots, brackets and signs, as in "count.0" or "operator[]". So every place
 * at which a path could begin is tried as the name's end, the last one first. */
#include "client/watch-names.h"

#include "base/text.h"
#include "symbols/spelling.h"

/* An error lists this many of the objects that an ambiguous name could mean. */
#define MAX_LISTED 8
/* These characters may end a name. */
#define NAME_ENDS ".[+-#@"

void
fw_lookup_clear(FwLookup *lookup)
{
  g_clear_pointer(&lookup->found, g_array_unref);
  g_clear_pointer(&lookup->name, g_free);
  g_clear_pointer(&lookup->rest, g_free);
}

static const FwNamed *
named_at(const GArray *found, guint index)
{
  return &g_array_index(found, FwNamed, index);
}

/* Whether @object is a static one from a source file of this name. Folders are ignored. */
static gboolean
is_from_source(const FwObject *object, const char *source)
{
  return object->source && strcmp(fw_file_name(object->source), fw_file_name(source)) == 0;
}

static gboolean
has_place(const GArray *found, const FwNamed *named)
{
  for (guint i = 0; i < found->len; i++)
    if (named_at(found, i)->module == named->module &&
        named_at(found, i)->object->address == named->object->address)
      return TRUE;
  return FALSE;
}

/* Keeps in @found only the best matches so far. @qualifier may be NULL. */
static void
search_module(FwModule *module, const char *qualifier, const char *name, GArray *found,
              FwNameMatch *best)
{
  gboolean takes_any_source = !qualifier || fw_module_is_called(module, qualifier);
  const GArray *objects = fw_module_objects(module);

  for (guint i = 0; i < objects->len; i++) {
    const FwObject *object = &g_array_index(objects, FwObject, i);
    FwNamed named = {.module = module, .object = object};
    FwNameMatch match;

    if (!takes_any_source && !is_from_source(object, qualifier))
      continue;
    match = fw_spelling_match(name, object->symbol, object->name, object->is_function);
    if (match > *best)
      g_array_set_size(found, 0);
    *best = MAX(*best, match);
    if (match != FW_MATCH_NONE && match == *best && !has_place(found, &named))
      g_array_append_val(found, named);
  }
}

static GArray *
search(FwImage *image, gboolean in_libraries, const char *qualifier, const char *name)
{
  GArray *found = g_array_new(FALSE, FALSE, sizeof(FwNamed));
  FwNameMatch best = FW_MATCH_NONE;

  if (!in_libraries)
    search_module(fw_image_program(image), qualifier, name, found, &best);
  for (guint i = FW_FIRST_LIBRARY; in_libraries && i < fw_image_n_modules(image); i++)
    search_module(fw_image_module(image, i), qualifier, name, found, &best);
  return found;
}

/* The program's own objects hide those of its libraries. */
static gboolean
find_longest_name(FwImage *image, const char *qualifier, const char *text, FwLookup *lookup)
{
  for (gboolean in_libraries = FALSE; in_libraries <= TRUE; in_libraries++) {
    for (gsize length = strlen(text); length > 0; length--) {
      if (text[length] != '\0' && !strchr(NAME_ENDS, text[length]))
        continue;
      fw_lookup_clear(lookup);
      lookup->name = g_strndup(text, length);
      lookup->rest = g_strdup(text + length);
      lookup->found = search(image, in_libraries, qualifier, lookup->name);
      if (lookup->found->len > 0)
        return TRUE;
    }
  }
  return FALSE;
}

/* Returns the qualifier that *@text starts with and advances past its colon, or returns NULL. A
 * double colon belongs to a C++ name, and so does one in brackets. */
static char *
take_qualifier(const char **text)
{
  const char *start = *text;
  gsize length = strcspn(start, ":[(<");

  if (start[length] != ':' || start[length + 1] == ':')
    return NULL;
  *text = start + length + 1;
  return g_strndup(start, length);
}

/* Unknown names */

/* The name in @module that @name is most likely a slip for, or NULL. */
static const char *
nearest_name(FwModule *module, const char *name)
{
  const GArray *objects = fw_module_objects(module);
  g_autofree const char **names = g_new0(const char *, objects->len + 1);
  guint n_names = 0;

  for (guint i = 0; i < objects->len; i++)
    if (strcmp(g_array_index(objects, FwObject, i).name, name) != 0)
      names[n_names++] = g_array_index(objects, FwObject, i).name;
  return fw_nearest_word(name, names);
}

static gboolean
has_binary(FwImage *image, const char *qualifier)
{
  for (guint i = 0; i < fw_image_n_modules(image); i++)
    if (fw_module_is_called(fw_image_module(image, i), qualifier))
      return TRUE;
  return FALSE;
}

static gboolean
is_only_inlined(FwModule *program, const char *name)
{
  g_autoptr(GPtrArray) callers =
      program->objects ? fw_objects_inlined_calls(program->objects, name) : NULL;

  return callers && callers->len > 0;
}

static gboolean
fail_qualified(FwImage *image, const char *qualifier, FwLookup *lookup, GError **error)
{
  if (g_regex_match_simple("\\.(c|cc|cpp|cxx|C|s|S|rs)$", qualifier, 0, 0))
    lookup->miss = FW_MISS_UNKNOWN;
  else if (!has_binary(image, qualifier))
    lookup->miss = FW_MISS_LIBRARY;
  return fw_fail(error, FW_ERROR_EVENT,
                 _("No library or source file “%s” in %s has a symbol “%s”. Check the name with "
                   "nm, and that the library is not stripped of it."),
                 qualifier, fw_image_program(image)->name, lookup->name);
}

static gboolean
fail_unknown(FwImage *image, FwLookup *lookup, GError **error)
{
  FwModule *program = fw_image_program(image);
  const char *name = lookup->name;
  const char *nearest = nearest_name(program, name);

  if (is_only_inlined(program, name))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("Every call of “%s” in %s was inlined, so it has no address. Watch one of its "
                     "callers, or mark it noinline."),
                   name, program->name);
  if (!nearest)
    lookup->miss = FW_MISS_UNKNOWN;
  if (!program->objects || fw_objects_are_stripped(program->objects))
    return fw_fail(
        error, FW_ERROR_EVENT,
        _("%s is stripped, and neither it nor its libraries export “%s”. Build it with -g and do "
          "not strip it, install its debug symbols, or watch an address, as in mem:0x1000/8:w."),
        program->name, name);
  if (nearest)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s has no variable or function “%s”. Did you mean “%s”? If it is in a binary "
                     "that is loaded later, name that first, as in libplugin.so:%s."),
                   program->name, name, nearest, name);
  return fw_fail(error, FW_ERROR_EVENT,
                 _("%s has no variable or function “%s”. Only global and static ones can be "
                   "watched, and the compiler removes some. If it is in a binary that is loaded "
                   "later, name that first, as in libplugin.so:%s."),
                 program->name, name, name);
}

/* Ambiguous names */

static char *
name_without_copy(const FwObject *object)
{
  return g_strndup(object->name, strcspn(object->name, ".<["));
}

/* The copies, versions and overloads of a function are watched together. */
static gboolean
is_one_thing(const GArray *found)
{
  g_autofree char *first = name_without_copy(named_at(found, 0)->object);

  for (guint i = 0; found->len > 1 && i < found->len; i++) {
    const FwObject *object = named_at(found, i)->object;
    g_autofree char *name = name_without_copy(object);

    if (!object->is_function || strcmp(name, first) != 0)
      return FALSE;
  }
  return TRUE;
}

static gboolean
means_only(FwImage *image, const char *qualifier, const char *name, const FwNamed *named)
{
  g_autofree char *typed = fw_spelling_squeeze(name);
  g_autoptr(GArray) found =
      search(image, named->module != fw_image_program(image), qualifier, typed);

  return found->len > 0 && is_one_thing(found) && has_place(found, named);
}

/* The shortest text that chooses the object @index. @refused is the text that did not. */
static char *
spell_choice(FwImage *image, const GArray *found, guint index, const char *refused)
{
  const FwNamed *named = named_at(found, index);
  const char *name = named->object->name;
  const char *qualifier = named->object->source ? named->object->source : named->module->name;

  if (means_only(image, NULL, name, named))
    return g_strdup(name);
  if (means_only(image, qualifier, name, named))
    return g_strdup_printf("%s:%s", qualifier, name);
  return g_strdup_printf("%s#%u", refused, index + 1);
}

static gboolean
fail_ambiguous(FwImage *image, const GArray *found, const char *refused, GError **error)
{
  g_autoptr(GString) list = g_string_new(NULL);

  for (guint i = 0; i < MIN(found->len, MAX_LISTED); i++) {
    g_autofree char *choice = spell_choice(image, found, i, refused);

    g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", choice);
  }
  return fw_fail(error, FW_ERROR_EVENT, _("“%s” names %u things. Choose one of: %s."), refused,
                 found->len, list->str);
}

/* Takes a symbol's version, and the "#2" that chooses one of several objects, from the rest. */
static gboolean
take_choice(FwLookup *lookup, GError **error)
{
  char *rest = lookup->rest;
  guint64 number;

  if (*rest == '@')
    rest += strcspn(rest, "[+-#");
  if (*rest == '#') {
    number = g_ascii_strtoull(rest + 1, &rest, 10);
    if (number == 0 || number > lookup->found->len)
      return fw_fail(error, FW_ERROR_EVENT,
                     _("“%s” names %u things. Give a number from 1 to that after the #."),
                     lookup->name, lookup->found->len);
    g_array_remove_range(lookup->found, 0, number - 1);
    g_array_set_size(lookup->found, 1);
  }
  memmove(lookup->rest, rest, strlen(rest) + 1);
  return TRUE;
}

gboolean
fw_image_look_up(FwImage *image, const char *text, FwLookup *lookup, GError **error)
{
  const char *name = text;
  g_autofree char *qualifier = take_qualifier(&name);
  g_autofree char *whole_name = NULL;

  if (*name == '\0')
    return fw_fail(error, FW_ERROR_EVENT,
                   _("A watchpoint needs a name, such as counter, config.limit or table[3]."));
  if (!find_longest_name(image, qualifier, name, lookup))
    return qualifier ? fail_qualified(image, qualifier, lookup, error)
                     : fail_unknown(image, lookup, error);
  whole_name = g_strndup(text, strlen(text) - strlen(lookup->rest));
  if (!take_choice(lookup, error))
    return FALSE;
  if (!is_one_thing(lookup->found))
    return fail_ambiguous(image, lookup->found, whole_name, error);
  if (named_at(lookup->found, 0)->object->is_thread_local)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s is thread-local, so each thread has it at another address. Watch one "
                     "thread’s, as in mem:0x1000/8:w."),
                   lookup->name);
  return TRUE;
}

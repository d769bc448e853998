#include "protocol/dictionary.h"

static GVariant *
write_member(const FwEntry *entry, gconstpointer member, GUnixFDList *fds)
{
  switch (entry->type) {
  case FW_ENTRY_TEXT:
    return *(char *const *)member
               ? g_variant_new_take_string(g_utf8_make_valid(*(char *const *)member, -1))
               : NULL;
  case FW_ENTRY_BOOLEAN:
    return g_variant_new_boolean(*(const gboolean *)member != 0);
  case FW_ENTRY_UINT32:
    return g_variant_new_uint32(*(const guint32 *)member);
  case FW_ENTRY_UINT64:
    return g_variant_new_uint64(*(const guint64 *)member);
  case FW_ENTRY_DOUBLE:
    return g_variant_new_double(*(const double *)member);
  case FW_ENTRY_FD:
    return *(const int *)member >= 0
               ? g_variant_new_handle(g_unix_fd_list_append(fds, *(const int *)member, NULL))
               : NULL;
  case FW_ENTRY_CHOICE:
    return g_variant_new_string(entry->choices[*(const guint *)member]);
  default:
    return NULL;
  }
}

void
fw_dictionary_write(GVariantBuilder *builder, const FwEntry *table, gconstpointer source,
                    GUnixFDList *fds)
{
  for (const FwEntry *entry = table; entry->key; entry++) {
    GVariant *value = write_member(entry, (const char *)source + entry->offset, fds);

    if (value)
      g_variant_builder_add(builder, "{sv}", entry->key, value);
  }
}

static gboolean
read_member(const FwEntry *entry, GVariant *value, gpointer member, GUnixFDList *fds)
{
  static const char *const types[] = {"s", "b", "u", "t", "d", "h", "s", "*"};
  guint choice = 0;

  if (!g_variant_is_of_type(value, G_VARIANT_TYPE(types[entry->type])))
    return FALSE;
  switch (entry->type) {
  case FW_ENTRY_OTHER:
    return TRUE;
  case FW_ENTRY_FD:
    fw_close(member);
    if (fds && (guint)g_variant_get_handle(value) < (guint)g_unix_fd_list_get_length(fds))
      *(int *)member = g_unix_fd_list_get(fds, g_variant_get_handle(value), NULL);
    return *(int *)member >= 0;
  case FW_ENTRY_CHOICE:
    while (entry->choices[choice] &&
           strcmp(entry->choices[choice], g_variant_get_string(value, NULL)) != 0)
      choice++;
    *(guint *)member = entry->choices[choice] ? choice : 0;
    return entry->choices[choice] != NULL;
  default:
    if (entry->type == FW_ENTRY_TEXT)
      g_free(*(char **)member);
    g_variant_get(value, types[entry->type], member);
    return TRUE;
  }
}

gboolean
fw_dictionary_read(GVariant *dictionary, const FwEntry *table, gpointer target, GUnixFDList *fds,
                   GError **error)
{
  for (gsize i = 0; i < g_variant_n_children(dictionary); i++) {
    g_autoptr(GVariant) value = NULL;
    g_autofree char *key = NULL;
    const FwEntry *entry = table;

    g_variant_get_child(dictionary, i, "{sv}", &key, &value);
    while (entry->key && strcmp(entry->key, key) != 0)
      entry++;
    if (!entry->key)
      return fw_fail(
          error, FW_ERROR_INVALID,
          _("The helper does not know “%s” in a request. Update it to the client’s version."), key);
    if (!read_member(entry, value, (char *)target + entry->offset, fds))
      return fw_fail(error, FW_ERROR_INVALID,
                     _("“%s” in the request has the wrong type or value. See the description of "
                       "the helper’s interface."),
                     key);
  }
  return TRUE;
}

#include "protocol/dictionary.h"

static const char *const variant_types[] = {
    [FW_ENTRY_TEXT] = "s",   [FW_ENTRY_BOOLEAN] = "b", [FW_ENTRY_UINT32] = "u",
    [FW_ENTRY_UINT64] = "t", [FW_ENTRY_DOUBLE] = "d",  [FW_ENTRY_FD] = "h",
    [FW_ENTRY_CHOICE] = "s", [FW_ENTRY_OTHER] = "*",
};

static GVariant *
write_text(const char *text)
{
  if (!text)
    return NULL;
  return g_variant_new_take_string(g_utf8_make_valid(text, -1));
}

static GVariant *
write_fd(int fd, GUnixFDList *fds)
{
  if (fd < 0)
    return NULL;
  return g_variant_new_handle(g_unix_fd_list_append(fds, fd, NULL));
}

/* Returns NULL for a member that is left out. */
static GVariant *
write_member(const FwEntry *entry, gconstpointer member, GUnixFDList *fds)
{
  switch (entry->type) {
  case FW_ENTRY_TEXT:
    return write_text(*(char *const *)member);
  case FW_ENTRY_BOOLEAN:
    /* FALSE is the default. Without the key, a helper that is too old for it takes the request. */
    return *(const gboolean *)member ? g_variant_new_boolean(TRUE) : NULL;
  case FW_ENTRY_UINT32:
    return g_variant_new_uint32(*(const guint32 *)member);
  case FW_ENTRY_UINT64:
    return g_variant_new_uint64(*(const guint64 *)member);
  case FW_ENTRY_DOUBLE:
    return g_variant_new_double(*(const double *)member);
  case FW_ENTRY_FD:
    return write_fd(*(const int *)member, fds);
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
read_fd(GVariant *value, GUnixFDList *fds, int *fd)
{
  gint32 handle = g_variant_get_handle(value);

  fw_close(fd);
  if (!fds || handle < 0 || handle >= g_unix_fd_list_get_length(fds))
    return FALSE;
  *fd = g_unix_fd_list_get(fds, handle, NULL);
  return *fd >= 0;
}

static gboolean
read_choice(GVariant *value, const char *const *choices, guint *choice)
{
  for (guint i = 0; choices[i]; i++) {
    if (strcmp(choices[i], g_variant_get_string(value, NULL)) == 0) {
      *choice = i;
      return TRUE;
    }
  }
  return FALSE;
}

/* A key can occur twice in a dictionary, so a member may have a value to release. */
static gboolean
read_member(const FwEntry *entry, GVariant *value, gpointer member, GUnixFDList *fds)
{
  const char *type = variant_types[entry->type];

  if (!g_variant_is_of_type(value, G_VARIANT_TYPE(type)))
    return FALSE;
  switch (entry->type) {
  case FW_ENTRY_OTHER:
    return TRUE;
  case FW_ENTRY_FD:
    return read_fd(value, fds, member);
  case FW_ENTRY_CHOICE:
    return read_choice(value, entry->choices, member);
  case FW_ENTRY_TEXT:
    g_free(*(char **)member);
    *(char **)member = g_variant_dup_string(value, NULL);
    return TRUE;
  default:
    g_variant_get(value, type, member);
    return TRUE;
  }
}

static const FwEntry *
find_entry(const FwEntry *table, const char *key)
{
  for (const FwEntry *entry = table; entry->key; entry++)
    if (strcmp(entry->key, key) == 0)
      return entry;
  return NULL;
}

gboolean
fw_dictionary_refuse(const char *key, GError **error)
{
  return fw_fail(error, FW_ERROR_INVALID,
                 _("“%s” in the request has the wrong type or value. See the description of the "
                   "helper’s interface."),
                 key);
}

gboolean
fw_dictionary_read(GVariant *dictionary, const FwEntry *table, gpointer target, GUnixFDList *fds,
                   GError **error)
{
  for (gsize i = 0; i < g_variant_n_children(dictionary); i++) {
    g_autoptr(GVariant) value = NULL;
    g_autofree char *key = NULL;
    const FwEntry *entry;

    g_variant_get_child(dictionary, i, "{sv}", &key, &value);
    entry = find_entry(table, key);
    if (!entry)
      return fw_fail(
          error, FW_ERROR_INVALID,
          _("The helper does not know “%s” in a request. Update it to the client’s version."), key);
    if (!read_member(entry, value, (char *)target + entry->offset, fds))
      return fw_dictionary_refuse(key, error);
  }
  return TRUE;
}

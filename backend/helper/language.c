#include "helper/language.h"

/* The main thread and those that wait for polkit all come here, so the table needs a lock. */
static locale_t
load_locale(const char *name)
{
  static GMutex mutex;
  static GHashTable *known_names;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);

  if (!known_names)
    known_names = g_hash_table_new(g_str_hash, g_str_equal);
  if (!g_hash_table_contains(known_names, name)) {
    if (g_hash_table_size(known_names) >= FW_MAX_LANGUAGES)
      return NULL;
    g_hash_table_add(known_names, g_strdup(name));
  }
  return newlocale(LC_MESSAGES_MASK, name, NULL);
}

FwLanguage
fw_language_begin(const char *name)
{
  locale_t language;

  if (!name)
    return NULL;
  language = load_locale(name);
  if (language)
    uselocale(language);
  return language;
}

void
fw_language_end(FwLanguage language)
{
  uselocale(LC_GLOBAL_LOCALE);
  freelocale(language);
}

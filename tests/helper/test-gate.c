/* What the helper's gate keeps between requests: its table of languages, and polkit's authority.
 * The gate is linked into this program, and its calls of newlocale() come here. */
#include "helper/gate.h"
#include "helper/language.h"
#include "tests/helper/bus.h"

#include <polkit/polkit.h>

#define N_THREADS 4
#define SLOW_LOCALE "slow"
#define SLOW_LOCALE_US (100 * G_TIME_SPAN_MILLISECOND)

static int n_calls, n_threads_inside, n_overlaps;

locale_t __wrap_newlocale(int mask, const char *name, locale_t base);

locale_t
__wrap_newlocale(int mask, const char *name, locale_t base)
{
  g_atomic_int_inc(&n_calls);
  if (g_atomic_int_add(&n_threads_inside, 1) > 0)
    g_atomic_int_inc(&n_overlaps);
  if (strcmp(name, SLOW_LOCALE) == 0)
    g_usleep(SLOW_LOCALE_US);
  g_atomic_int_add(&n_threads_inside, -1);
  return NULL;
}

static gpointer
ask_for_slow_locale(gpointer unused)
{
  return fw_language_begin(SLOW_LOCALE);
}

/* The locale is loaded under the table's lock, so a slow one shows whether there is a lock. */
static void
assert_one_thread_at_a_time(void)
{
  GThread *threads[N_THREADS];

  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new("language", ask_for_slow_locale, NULL);
  for (guint i = 0; i < N_THREADS; i++)
    g_thread_join(threads[i]);
  g_assert_cmpint(n_calls, ==, N_THREADS);
  g_assert_cmpint(n_overlaps, ==, 0);
}

static void
test_languages(void)
{
  assert_one_thread_at_a_time();

  /* That took up one place in the table. */
  n_calls = 0;
  for (guint i = 0; i < 10 * FW_MAX_LANGUAGES; i++) {
    g_autofree char *name = g_strdup_printf("made_up%u", i);

    fw_language_begin(name);
  }
  g_assert_cmpint(n_calls, ==, FW_MAX_LANGUAGES - 1);

  /* A name that has its place is still served. */
  n_calls = 0;
  fw_language_begin("made_up0");
  g_assert_cmpint(n_calls, ==, 1);
}

static void
store_result(GObject *source, GAsyncResult *result, gpointer variable)
{
  *(GAsyncResult **)variable = g_object_ref(result);
}

/* The gate asks polkit because the caller is not root. polkit agrees because the connection is. */
static void
pass_through_gate(void)
{
  g_autoptr(GDBusConnection) bus = g_bus_get_sync(G_BUS_TYPE_SYSTEM, NULL, NULL);
  g_autoptr(FwCaller) caller = fw_caller_new(OWNER_ID, OWNER_ID, NULL, 0);
  g_autoptr(FwRequest) request = fw_request_new();
  g_autoptr(GAsyncResult) result = NULL;
  FwGate gate = {0};
  FwGrant grant;

  request->target = FW_TARGET_MACHINE;
  fw_gate_authorise(&gate, g_dbus_connection_get_unique_name(bus), caller, request, NULL,
                    store_result, &result);
  while (!result)
    g_main_context_iteration(NULL, TRUE);
  g_assert_true(fw_gate_authorise_finish(result, &grant, NULL));
  g_assert_cmpint(grant, ==, FW_GRANT_ALL);
}

/* If the gate let go of the authority, a thread could free it while a signal is delivered to it.
 * That race cannot be forced, so this checks that the authority outlives the question. A process
 * has only one authority, and so the test's is the gate's. */
static void
test_authority_is_kept(void)
{
  PolkitAuthority *authority;

  if (skip_unless_root())
    return;
  authority = polkit_authority_get_sync(NULL, NULL);
  g_object_add_weak_pointer(G_OBJECT(authority), (gpointer *)&authority);
  pass_through_gate();
  g_object_unref(authority);
  /* Work that is still finishing may hold a reference for a moment. */
  for (int i = 0; i < 50; i++) {
    g_main_context_iteration(NULL, FALSE);
    g_usleep(10 * G_TIME_SPAN_MILLISECOND);
  }
  g_assert_nonnull(authority);
  g_object_remove_weak_pointer(G_OBJECT(authority), (gpointer *)&authority);
}

int
main(int argc, char **argv)
{
  bus_enter_namespaces(argv);
  support_init(&argc, &argv);
  bus_start();
  g_test_add_func("/gate/languages", test_languages);
  g_test_add_func("/gate/authority-is-kept", test_authority_is_kept);
  return support_run(bus_stop);
}

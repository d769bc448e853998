/* libFuzzer: a request, as text or as the bytes of its variant. What is accepted is passed on to a
 * recorder, so it must come back the same. */
#include "protocol/grant.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>

/* A request can name a pidfd, a session, a program and an allocator. */
#define N_DESCRIPTORS 4

/* Reads a request as the helper does, and writes it again. Returns NULL if it is refused. */
static GVariant *
rewrite(GVariant *dictionary, GUnixFDList *fds)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(FwRequest) request = fw_request_read(dictionary, fds, &error);
  g_autoptr(GUnixFDList) passed = g_unix_fd_list_new();

  if (!request || !fw_request_check_filters(request, &error)) {
    /* The message is sent on D-Bus, which takes only UTF-8. */
    g_assert(g_utf8_validate(error->message, -1, NULL));
    return NULL;
  }
  g_assert(!error);
  return g_variant_ref_sink(fw_request_write(request, passed));
}

/* An input that starts with a brace is text, as the seeds are. */
static GVariant *
to_variant(const guint8 *data, size_t size)
{
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  g_autoptr(GVariant) loose =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, FALSE));
  g_autofree char *text = g_strndup((const char *)data, size);

  if (size > 0 && data[0] == '{' && g_utf8_validate(text, -1, NULL))
    return g_variant_parse(G_VARIANT_TYPE_VARDICT, text, NULL, NULL, NULL);
  return g_variant_get_normal_form(loose);
}

static GUnixFDList *
open_descriptors(void)
{
  fw_autofd int empty = open("session", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  GUnixFDList *fds = g_unix_fd_list_new();

  for (guint i = 0; i < N_DESCRIPTORS; i++)
    g_unix_fd_list_append(fds, empty, NULL);
  return fds;
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  static GUnixFDList *fds;
  g_autoptr(GVariant) given = to_variant(data, size);
  g_autoptr(GVariant) first = NULL;
  g_autoptr(GVariant) second = NULL;

  if (!fds)
    fds = open_descriptors();
  if (!given)
    return 0;
  first = rewrite(given, fds);
  if (!first)
    return 0;
  second = rewrite(first, fds);
  g_assert(second && g_variant_equal(first, second));
  return 0;
}

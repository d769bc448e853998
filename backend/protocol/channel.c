#include "protocol/channel.h"

#include "protocol/request.h"

#include <gio/gunixfdmessage.h>

#define MAX_MESSAGE_BYTES (2 * FW_REQUEST_MAX_BYTES)

gboolean
fw_channel_send(GSocket *channel, GVariant *message, GUnixFDList *fds)
{
  /* The message is boxed in a variant so that it is never empty, which would read as the end. */
  g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(message));
  GOutputVector vector = {.buffer = g_variant_get_data(boxed), .size = g_variant_get_size(boxed)};
  g_autoptr(GSocketControlMessage) control = NULL;
  int n_controls = 0;

  if (fds && g_unix_fd_list_get_length(fds) > 0) {
    control = g_unix_fd_message_new_with_fd_list(fds);
    n_controls = 1;
  }
  return g_socket_send_message(channel, NULL, &vector, 1, &control, n_controls, 0, NULL, NULL) >= 0;
}

/* Frees @controls, and returns the descriptors that came in them. */
static GUnixFDList *
take_descriptors(GSocketControlMessage **controls, int n_controls)
{
  GUnixFDList *fds = g_unix_fd_list_new();

  for (int i = 0; i < n_controls; i++) {
    if (G_IS_UNIX_FD_MESSAGE(controls[i]))
      g_set_object(&fds, g_unix_fd_message_get_fd_list(G_UNIX_FD_MESSAGE(controls[i])));
    g_object_unref(controls[i]);
  }
  g_free(controls);
  return fds;
}

/* The bytes may come from an untrusted recorder. NULL unless they hold a message of @type. */
static GVariant *
unbox(const guint8 *data, gsize size, const char *type)
{
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  g_autoptr(GVariant) boxed =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, bytes, FALSE));
  g_autoptr(GVariant) message = g_variant_get_variant(boxed);

  if (!g_variant_is_of_type(message, G_VARIANT_TYPE(type)))
    return NULL;
  return g_steal_pointer(&message);
}

GVariant *
fw_channel_receive(GSocket *channel, const char *type, GUnixFDList **fds)
{
  g_autofree guint8 *buffer = g_malloc(MAX_MESSAGE_BYTES);
  GInputVector vector = {.buffer = buffer, .size = MAX_MESSAGE_BYTES};
  GSocketControlMessage **controls = NULL;
  g_autoptr(GError) error = NULL;
  int n_controls = 0;
  gssize size;

  if (fds)
    size = g_socket_receive_message(channel, NULL, &vector, 1, &controls, &n_controls, NULL, NULL,
                                    &error);
  else
    size = g_socket_receive_message(channel, NULL, &vector, 1, NULL, NULL, NULL, NULL, &error);
  /* If the other end closed without reading a message of ours, the kernel reports that once. What
   * the other end had sent is still queued behind the report. */
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED))
    return fw_channel_receive(channel, type, fds);
  if (fds)
    *fds = take_descriptors(controls, n_controls);
  if (size <= 0)
    return NULL;
  return unbox(buffer, size, type);
}

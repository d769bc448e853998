#include "protocol/channel.h"

#include "protocol/request.h"

#include <gio/gunixfdmessage.h>

#define MAX_MESSAGE_BYTES (2 * FW_REQUEST_MAX_BYTES)

gboolean
fw_channel_send(GSocket *channel, GVariant *message, GUnixFDList *fds)
{
  /* In a variant, so that no message is empty, which would read as the end. */
  g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(message));
  g_autoptr(GSocketControlMessage) rights =
      fds && g_unix_fd_list_get_length(fds) > 0 ? g_unix_fd_message_new_with_fd_list(fds) : NULL;
  GOutputVector vector = {g_variant_get_data(boxed), g_variant_get_size(boxed)};

  return g_socket_send_message(channel, NULL, &vector, 1, &rights, rights != NULL, 0, NULL, NULL) >=
         0;
}

GVariant *
fw_channel_receive(GSocket *channel, const char *type, GUnixFDList **fds)
{
  g_autofree guint8 *buffer = g_malloc(MAX_MESSAGE_BYTES);
  g_autofree GSocketControlMessage **controls = NULL;
  GInputVector vector = {buffer, MAX_MESSAGE_BYTES};
  g_autoptr(GUnixFDList) received = g_unix_fd_list_new();
  g_autoptr(GVariant) boxed = NULL;
  g_autoptr(GVariant) message = NULL;
  g_autoptr(GBytes) bytes = NULL;
  int n_controls = 0;
  g_autoptr(GError) error = NULL;
  gssize size = g_socket_receive_message(channel, NULL, &vector, 1, fds ? &controls : NULL,
                                         fds ? &n_controls : NULL, NULL, NULL, &error);

  /* If the other end left with our message unread, this is said once, before what it had sent. */
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED))
    return fw_channel_receive(channel, type, fds);
  for (int i = 0; i < n_controls; i++) {
    if (G_IS_UNIX_FD_MESSAGE(controls[i]))
      g_set_object(&received, g_unix_fd_message_get_fd_list(G_UNIX_FD_MESSAGE(controls[i])));
    g_object_unref(controls[i]);
  }
  if (fds)
    *fds = g_steal_pointer(&received);
  if (size <= 0)
    return NULL;
  bytes = g_bytes_new(buffer, size);
  boxed = g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, bytes, FALSE));
  message = g_variant_get_variant(boxed);
  return g_variant_is_of_type(message, G_VARIANT_TYPE(type)) ? g_steal_pointer(&message) : NULL;
}

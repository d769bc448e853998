#include "import/common/input.h"

#include <fcntl.h>
#include <zlib.h>

#define BLOCK_BYTES 65536
#define GZIP_MAGIC "\x1f\x8b"
/* zlib expects gzip's framing when 16 is added to the window's bits. */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

gboolean
fw_input_fail_to_open(const char *name, GError **error)
{
  if (errno == EACCES)
    return fw_fail(
        error, FW_ERROR_FORMAT,
        _("“%s” cannot be opened: %s. If perf ran as root, make the file yours with chown."), name,
        g_strerror(errno));
  return fw_fail(error, FW_ERROR_FORMAT,
                 _("“%s” cannot be opened: %s. Check its name and permissions."), name,
                 g_strerror(errno));
}

static void
read_start(FwImportInput *input)
{
  while (input->start_length < sizeof input->start) {
    gssize got = TEMP_FAILURE_RETRY(read(input->fd, input->start + input->start_length,
                                         sizeof input->start - input->start_length));

    if (got <= 0)
      return;
    input->start_length += got;
  }
}

gboolean
fw_input_open(FwImportInput *input, const char *path, GError **error)
{
  gboolean is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);

  *input = (FwImportInput){
      .file = is_folder ? g_build_filename(path, "data", NULL) : g_strdup(path),
  };
  if (strcmp(path, "-") == 0) {
    input->name = g_strdup(_("standard input"));
    input->fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  } else {
    input->name = g_strdup(path);
    input->fd = open(input->file, O_RDONLY | O_CLOEXEC);
  }
  if (input->fd < 0 || fstat(input->fd, &input->status) != 0)
    return fw_input_fail_to_open(input->file, error);
  read_start(input);
  if (input->start_length == 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” is empty. Check that the profiler ran and could write it."),
                   input->name);
  return TRUE;
}

void
fw_input_clear(FwImportInput *input)
{
  if (!input->name)
    return;
  fw_close(&input->fd);
  g_clear_pointer(&input->name, g_free);
  g_free(input->file);
}

struct FwContents {
  const FwImportInput *input;
  GString *bytes;
  gboolean has_ended;

  gboolean is_gzipped;
  gboolean is_within_member; /* a gzip file is one or more members, each with its checksum */
  z_stream gzip;
  guint8 block[BLOCK_BYTES]; /* what was read last; gzip's input is the part that is still unused */
};

FwContents *
fw_contents_new(const FwImportInput *input)
{
  FwContents *contents = g_new0(FwContents, 1);

  contents->input = input;
  contents->bytes = g_string_new(NULL);
  contents->is_gzipped = memcmp(input->start, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0;
  inflateInit2(&contents->gzip, GZIP_WINDOW_BITS);
  memcpy(contents->block, input->start, input->start_length);
  contents->gzip.next_in = contents->block;
  contents->gzip.avail_in = input->start_length;
  return contents;
}

void
fw_contents_free(FwContents *contents)
{
  inflateEnd(&contents->gzip);
  g_string_free(contents->bytes, TRUE);
  g_free(contents);
}

static gboolean
fail_to_unpack(const FwContents *contents, GError **error)
{
  return fw_fail(error, FW_ERROR_FORMAT,
                 _("“%s” is packed with gzip, but is damaged or cut short. Copy it again in binary "
                   "mode."),
                 contents->input->name);
}

static gboolean
read_block(FwContents *contents, GError **error)
{
  gssize got = TEMP_FAILURE_RETRY(read(contents->input->fd, contents->block, BLOCK_BYTES));

  if (got < 0)
    return fw_input_fail_to_open(contents->input->name, error);
  if (got == 0 && contents->is_within_member)
    return fail_to_unpack(contents, error);
  contents->has_ended = got == 0;
  contents->gzip.next_in = contents->block;
  contents->gzip.avail_in = got;
  return TRUE;
}

static gboolean
unpack_some(FwContents *contents, GError **error)
{
  guint8 unpacked[BLOCK_BYTES];
  int status;

  contents->gzip.next_out = unpacked;
  contents->gzip.avail_out = sizeof unpacked;
  status = inflate(&contents->gzip, Z_NO_FLUSH);
  if (status != Z_OK && status != Z_STREAM_END)
    return fail_to_unpack(contents, error);
  g_string_append_len(contents->bytes, (const char *)unpacked, contents->gzip.next_out - unpacked);
  contents->is_within_member = status == Z_OK;
  if (status == Z_STREAM_END)
    inflateReset(&contents->gzip);
  return TRUE;
}

static gboolean
take_step(FwContents *contents, GError **error)
{
  if (contents->gzip.avail_in == 0)
    return read_block(contents, error);
  if (contents->is_gzipped)
    return unpack_some(contents, error);
  g_string_append_len(contents->bytes, (const char *)contents->block, contents->gzip.avail_in);
  contents->gzip.avail_in = 0;
  return TRUE;
}

const GString *
fw_contents_read(FwContents *contents, gsize n_bytes, GError **error)
{
  while (contents->bytes->len < n_bytes && !contents->has_ended)
    if (!take_step(contents, error))
      return NULL;
  return contents->bytes;
}

/* A command is its words with one space between them. A word has one of three forms:
 *
 *   plain       only letters, digits and punctuation that means nothing to a shell
 *   'quoted'    other printable UTF-8
 *   $'escaped'  with \xNN for each apostrophe, backslash, control character and invalid byte
 *
 * So no byte is lost, and every apostrophe in a command opens or closes a word. */
#include "model/execution.h"

#include "base/text.h"

#define PLAIN_BYTES G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_"
/* A command up to this long keeps its options. */
#define SHORT_COMMAND_BYTES 32

/* The length of the character at @at, or 0 if that is a control character or is not valid. */
static gsize
printable_length(const char *at)
{
  gunichar character = g_utf8_get_char_validated(at, -1);

  if (!g_unichar_validate(character) || g_unichar_iscntrl(character))
    return 0;
  return g_utf8_next_char(at) - at;
}

static gboolean
needs_escapes(const char *word)
{
  while (*word != '\0' && *word != '\'' && printable_length(word) > 0)
    word = g_utf8_next_char(word);
  return *word != '\0';
}

static void
append_escaped(GString *command, const char *word)
{
  g_string_append(command, "$'");
  while (*word != '\0') {
    gsize length = printable_length(word);

    if (length == 0 || *word == '\'' || *word == '\\') {
      g_string_append_printf(command, "\\x%02x", (guchar)*word);
      word++;
    } else {
      g_string_append_len(command, word, (gssize)length);
      word += length;
    }
  }
  g_string_append_c(command, '\'');
}

static void
append_word(GString *command, const char *word)
{
  if (command->len > 0)
    g_string_append_c(command, ' ');
  if (*word != '\0' && word[strspn(word, PLAIN_BYTES)] == '\0')
    g_string_append(command, word);
  else if (needs_escapes(word))
    append_escaped(command, word);
  else
    g_string_append_printf(command, "'%s'", word);
}

char *
fw_arguments_quote(const char *bytes, gsize length, gboolean is_cut)
{
  gsize kept = MIN(length, FW_MAX_ARGUMENT_BYTES);
  GString *command;

  if (length == 0)
    return NULL;
  command = g_string_sized_new(kept);
  for (gsize at = 0; at < kept;) {
    g_autofree char *word = g_strndup(bytes + at, strnlen(bytes + at, kept - at));

    append_word(command, word);
    at += strlen(word) + 1;
  }
  if (is_cut || kept < length)
    g_string_append(command, " " FW_CUT_MARK);
  return g_string_free(command, FALSE);
}

static gsize
word_length(const char *word)
{
  gboolean is_in_quotes = FALSE;
  gsize length = 0;

  for (; word[length] != '\0' && (is_in_quotes || word[length] != ' '); length++)
    if (word[length] == '\'')
      is_in_quotes = !is_in_quotes;
  return length;
}

const char *
fw_arguments_without_folder(const char *command)
{
  const char *slash = memrchr(command, '/', strspn(command, PLAIN_BYTES));

  /* A kernel thread's name, such as "kworker/0:1", has no folder. */
  return slash && (command[0] == '/' || command[0] == '.') ? slash + 1 : command;
}

/* A word after an option is taken for its value, unless it looks like a script, or like a file with
 * an extension. */
static gboolean
belongs_to_option(const char *word, gboolean follows_option)
{
  const char *name = fw_file_name(word);
  gboolean has_extension = strchr(name + strspn(name, "."), '.') != NULL;

  return word[0] == '-' || (follows_option && !has_extension && !strchr(word, ' '));
}

char *
fw_arguments_without_options(const char *command)
{
  gboolean follows_option = FALSE;
  gboolean follows_mark = FALSE;
  const char *at = command + word_length(command);
  GString *brief;

  if (strlen(command) <= SHORT_COMMAND_BYTES)
    return g_strdup(command);
  brief = g_string_new_len(command, at - command);
  while (*at == ' ') {
    g_autofree char *word = g_strndup(at + 1, word_length(at + 1));
    gboolean is_left_out = belongs_to_option(word, follows_option);

    if (!is_left_out)
      g_string_append_printf(brief, " %s", word);
    else if (!follows_mark)
      g_string_append(brief, " " FW_CUT_MARK);
    follows_option = word[0] == '-';
    follows_mark = is_left_out;
    at += 1 + strlen(word);
  }
  return g_string_free(brief, FALSE);
}

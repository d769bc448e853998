/* The backend's messages name their remedies as options of the command line. In the window, the
 * same remedies are controls of the record dialog. Any thread. */
#pragma once

/* Returns @message with the dialog's words in place of such options. Whatever is in quotation marks
 * or is a finding's name stays as it is, because that is the user's own text. */
char *fw_in_dialog_words(const char *message);

/* A drop-down menu of words of the filter language. It shows each by its label in plain words, and
 * its list has the word beside that, so that the menu teaches the text. Private to this folder. */
#pragma once

#include "ui/common/ui.h"

void fw_word_menu_set_up(GtkDropDown *menu);

/* An empty model for such a menu. Its items are GtkStringObjects that hold the words. */
GListStore *fw_words_new(void);

/* @label and @help must outlive the model. Either may be NULL. */
void fw_words_add(GListStore *words, const char *word, const char *label, const char *help);

/* NULL if the menu is empty. */
const char *fw_word_menu_get(GtkDropDown *menu);

/* Returns FALSE if the menu does not have @word. */
gboolean fw_word_menu_select(GtkDropDown *menu, const char *word);

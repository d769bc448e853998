/* Asks the command line for the findings of the session "s". Texts last until the program ends. */
#pragma once

#include "tests/support/support.h"

#define FINDINGS "flamewatch-cli report s --view findings "

/* The findings whose kind fits the regular expression @kinds, in order, each as "KIND SUBJECT
 * PERCENT BASIS" with the percentage rounded, and joined by "; ". */
const char *found(const char *kinds);

/* A column of the first finding of @kind. */
const char *finding_says(const char *kind, const char *key);

/* Runs the report that the first finding of @kind points to, and applies jq's @query to it. */
const char *proof_shows(const char *kind, const char *query);

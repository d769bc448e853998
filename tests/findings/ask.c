#include "tests/findings/ask.h"

const char *
found(const char *kinds)
{
  return shell(FINDINGS
               "--format json | jq -r 'map(select(.kind | test(\"%s\")) | "
               "\"\\(.kind) \\(.subject) \\(.percent | round) \\(.basis)\") | join(\"; \")'",
               kinds);
}

const char *
finding_says(const char *kind, const char *key)
{
  return shell(FINDINGS "--format json | jq -er 'map(select(.kind == \"%s\"))[0].%s'", kind, key);
}

const char *
proof_shows(const char *kind, const char *query)
{
  return shell("flamewatch-cli report s --format json %s | jq -r '%s'",
               finding_says(kind, "options"), query);
}

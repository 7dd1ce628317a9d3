/* The backslash escapes of a JSON string. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Resolves them in place, which only shortens the text. \u0000 and half a surrogate pair become U+FFFD. */
bool json_unescape(char *chars, size_t *size);

/* HMAC-SHA256, from libsodium, which libzmq brings along. Private to output/notify/. */
#pragma once

#include "base/arena.h"

enum signature_form { SIGNATURE_HEX, SIGNATURE_BASE64 };

/* NULL if the library cannot be loaded. */
const char *signature_of(struct arena *arena, const char *key, const char *message, enum signature_form form,
                         struct error *error);

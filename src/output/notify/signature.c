#include "output/notify/signature.h"

#include <sodium.h>
#include <string.h>

#include "base/dynlib.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(sodium_init) X(crypto_auth_hmacsha256_init) X(crypto_auth_hmacsha256_update) X(crypto_auth_hmacsha256_final) \
    X(sodium_bin2hex) X(sodium_bin2base64)
/* clang-format on */

const char *signature_of(struct arena *arena, const char *key, const char *message, enum signature_form form,
                         struct error *error)
{
    static const char *const FILES[] = {"libsodium.so.23", "libsodium.so.26", "libsodium.so", NULL};
    static const char *const NAMES[] = {FUNCTIONS(DYNLIB_NAME) NULL};
    struct {
        FUNCTIONS(DYNLIB_POINTER)
    } lib;
    if (!dynlib_load(FILES, NAMES, &lib, error))
        return NULL;
    if (lib.sodium_init() < 0) {
        error_set(error, "libsodium cannot start");
        return NULL;
    }
    crypto_auth_hmacsha256_state state;
    unsigned char code[crypto_auth_hmacsha256_BYTES];
    lib.crypto_auth_hmacsha256_init(&state, (const unsigned char *)key, strlen(key));
    lib.crypto_auth_hmacsha256_update(&state, (const unsigned char *)message, strlen(message));
    lib.crypto_auth_hmacsha256_final(&state, code);
    size_t size = 2 * sizeof code + 1;
    char *text = arena_alloc(arena, size, 1);
    return form == SIGNATURE_HEX ? lib.sodium_bin2hex(text, size, code, sizeof code)
                                 : lib.sodium_bin2base64(text, size, code, sizeof code, sodium_base64_VARIANT_ORIGINAL);
}

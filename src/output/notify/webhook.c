/* Posting to a webhook, with libcurl. */
#define CURL_DISABLE_TYPECHECK /* its macros cannot call through a pointer */
#include <curl/curl.h>
#include <stdlib.h>
#include <time.h>

#include "base/buffer.h"
#include "base/dynlib.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "output/notify/service.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_perform) X(curl_easy_getinfo) X(curl_easy_strerror) \
    X(curl_easy_cleanup) X(curl_slist_append) X(curl_slist_free_all)
/* clang-format on */

struct curl {
    FUNCTIONS(DYNLIB_POINTER)
};

enum { MOST_ANSWER_BYTES = 64 << 10 };

static size_t keep_answer(char *bytes, size_t one, size_t size, void *context)
{
    struct buffer *answer = context;
    buffer_append(answer, bytes, MIN_OF(one * size, MOST_ANSWER_BYTES - answer->size));
    return one * size;
}

static int stop_if_interrupted(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)context, (void)a, (void)b, (void)c, (void)d;
    return interrupt_pending() != 0;
}

/* The curl command reads these variables, but the library does not. Nor can the tarball's own libcurl know where
 * this distribution keeps its certificates. */
static const char *authorities_file(void)
{
    static const char *const USUAL[] = {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                        "/etc/ssl/ca-bundle.pem"};
    const char *given = getenv("CURL_CA_BUNDLE") ? getenv("CURL_CA_BUNDLE") : getenv("SSL_CERT_FILE");
    if (given && *given)
        return given;
    for (size_t i = 0; i < COUNT_OF(USUAL); i++)
        if (path_exists(USUAL[i]))
            return USUAL[i];
    return NULL;
}

static void configure(const struct curl *lib, CURL *handle, const struct channel *channel, const struct post *post)
{
    lib->curl_easy_setopt(handle, CURLOPT_URL, post->url);
    lib->curl_easy_setopt(handle, CURLOPT_POSTFIELDS, post->body);
    lib->curl_easy_setopt(handle, CURLOPT_USERAGENT, "msprof-cluster/" MC_VERSION);
    lib->curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, MAX_OF((long)(channel->timeout_s * 1000), 1L));
    lib->curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_answer);
    lib->curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, stop_if_interrupted);
    lib->curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    const char *authorities = authorities_file();
    if (authorities)
        lib->curl_easy_setopt(handle, CURLOPT_CAINFO, authorities);
}

/* libcurl's detailed message is not used, since it may hold a part of the address. */
static struct attempt unanswered(struct arena *arena, const struct curl *lib, CURLcode code)
{
    bool is_lasting = code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL ||
                      code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    return (struct attempt){is_lasting ? FATE_REFUSED : FATE_MAY_PASS,
                            arena_printf(arena, "no answer from the webhook: %s", lib->curl_easy_strerror(code))};
}

static struct attempt exchange(struct arena *arena, const struct curl *lib, const struct channel *channel,
                               const struct post *post)
{
    CURL *handle = lib->curl_easy_init();
    if (!handle)
        return (struct attempt){FATE_REFUSED, "libcurl cannot start"};
    struct curl_slist *headers = lib->curl_slist_append(NULL, "Content-Type: application/json; charset=utf-8");
    headers = lib->curl_slist_append(headers, "Expect:");
    if (post->header)
        headers = lib->curl_slist_append(headers, post->header);
    struct buffer answer = {.arena = arena};
    configure(lib, handle, channel, post);
    lib->curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    lib->curl_easy_setopt(handle, CURLOPT_WRITEDATA, &answer);
    CURLcode code = lib->curl_easy_perform(handle);
    long status = 0;
    curl_off_t retry_after_s = 0;
    lib->curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
#if LIBCURL_VERSION_NUM >= 0x074200
    lib->curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after_s);
#endif
    lib->curl_easy_cleanup(handle);
    lib->curl_slist_free_all(headers);
    struct attempt attempt =
        code ? unanswered(arena, lib, code) : service_judge(arena, channel, status, buffer_string(&answer));
    attempt.retry_after_s = (double)retry_after_s;
    return attempt;
}

struct attempt webhook_attempt(struct arena *arena, const struct channel *channel, const struct notice *notice)
{
    static const char *const FILES[] = {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.so", NULL};
    static const char *const NAMES[] = {FUNCTIONS(DYNLIB_NAME) NULL};
    struct curl lib;
    struct post post;
    struct error error;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (!dynlib_load(FILES, NAMES, &lib, &error) ||
        !service_compose(arena, channel, notice, now.tv_sec * 1000 + now.tv_nsec / 1000000, &post, &error))
        return (struct attempt){FATE_REFUSED, arena_strdup(arena, error.message)};
    return exchange(arena, &lib, channel, &post);
}

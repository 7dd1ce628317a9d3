/* Which API calls a thread was inside at a given time: how a record finds the call that it belongs to. */
#pragma once

#include "profile/raw/model.h"

enum { DEEPEST_CALL = 20 };

struct open_calls {
    uint32_t apis[DEEPEST_CALL]; /* outermost first */
    uint32_t depth;
    uint32_t number;       /* of the thread, as they come */
    uint64_t last_ends[3]; /* of the levels whose calls do not nest */
};

struct nesting {
    const struct raw_capture *capture;
    struct keymap index;
    struct open_calls *threads;
    size_t thread_count, next_api;
};

struct nesting nesting_begin(struct arena *arena, const struct raw_capture *capture);
/* The calls that began before `time` and did not end before it. `time` must not go back from call to call. */
const struct open_calls *nesting_at(struct nesting *nesting, uint32_t thread, uint64_t time);
/* The innermost open call of that level, or NO_ROW. */
uint32_t innermost_call(const struct raw_capture *capture, const struct open_calls *calls, enum api_level level);
/* The outermost, or with `inward` the one next inside it if there is one. */
uint32_t outermost_call(const struct raw_capture *capture, const struct open_calls *calls, enum api_level level,
                        bool inward);

static inline const struct api_label *label_of_api(const struct raw_capture *capture, uint32_t api)
{
    return &capture->labels.items[capture->apis.items[api].label];
}

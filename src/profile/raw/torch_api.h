/* PYTORCH_API, CONNECTION_IDS and PYTORCH_CALLCHAINS: the framework's ranges, what each led to, and their stacks. */
#pragma once

#include "profile/raw/framework.h"

struct torch_tables {
    struct table *apis, *connections, *stacks;
};

/* Their strings are added to the capture's. */
struct torch_tables torch_tables_build(struct raw_capture *capture, const struct framework *framework);
/* What the ids in a column of a derived table stand for; NULL if it holds none. */
union cell *torch_api_texts(const struct raw_capture *capture, const struct table *table, const char *column);

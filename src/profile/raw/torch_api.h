/* PYTORCH_API and CONNECTION_IDS: the framework's ranges, and which launches each operator led to. */
#pragma once

#include "profile/raw/framework.h"

struct torch_tables {
    struct table *apis, *connections;
};

/* Their strings are added to the capture's. */
struct torch_tables torch_tables_build(struct raw_capture *capture, const struct framework *framework);
/* What the ids in a column of PYTORCH_API stand for; NULL if it holds none. */
union cell *torch_api_texts(const struct raw_capture *capture, const struct table *apis, const char *column);

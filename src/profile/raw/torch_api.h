/* PYTORCH_API and CONNECTION_IDS: the framework's ranges, and which launches each operator led to. */
#pragma once

#include "profile/raw/framework.h"

struct torch_tables {
    struct table *apis, *connections;
};

struct torch_tables torch_tables_build(const struct raw_capture *capture, const struct framework *framework);

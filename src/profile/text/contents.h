/* Telling what a file is from its first bytes, whatever its name. */
#pragma once

#include "profile/text/files.h"

/* TEXT_KIND_COUNT if it is nothing that is read, or cannot be opened. */
enum text_kind text_kind_of_file(const char *path);

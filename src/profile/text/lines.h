/* A text file, line by line. */
#pragma once

#include "profile/text/input.h"

/* The next line, without the white space around it. It lasts until the next call, and may be written to.
 * NULL at the end of the file, or with `input->failure` set; a NUL byte is a failure. */
char *input_line(struct input *input);

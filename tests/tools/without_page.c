/* The bundle with no pages in it: MC_PAGES is defined only for the file's own compilation. */
#include "report/page/bundle.c" /* NOLINT(bugprone-suspicious-include) */

#include "report/page/bundle.h"

#include <stddef.h>

/* BUNDLE(name) defines bundled_NAME_page from NAME.html in the folder that cmake/Page.cmake names. */
#ifdef MC_PAGES
#define BUNDLE(name)                                                                                    \
    __asm__(".pushsection .rodata\n" #name "_html:\n.incbin \"" MC_PAGES "/" #name ".html\"\n.byte 0\n" \
            ".popsection\n");                                                                           \
    extern const char name##_html[] __attribute__((visibility("hidden")));                              \
    const char *bundled_##name##_page(void)                                                             \
    {                                                                                                   \
        return name##_html;                                                                             \
    }
#else
#define BUNDLE(name)                        \
    const char *bundled_##name##_page(void) \
    {                                       \
        return NULL;                        \
    }
#endif

BUNDLE(report)
BUNDLE(serve)

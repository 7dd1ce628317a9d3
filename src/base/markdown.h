/* Writing Markdown (CommonMark with tables) in which every piece of text stays text. */
#pragma once

#include "base/buffer.h"

/* On one line, with nothing left that a renderer would take for markup, HTML or a link. */
const char *markdown_escape(struct arena *arena, const char *text);

/* These escape what they are given, and end with a blank line. */
void markdown_heading(struct buffer *page, int level, const char *text);
void markdown_paragraph(struct buffer *page, const char *text);
/* "**label** text" */
void markdown_labelled(struct buffer *page, const char *label, const char *text);
void markdown_code(struct buffer *page, const char *language, const char *code);

/* A table is a header, its rows, and markdown_end. A NULL cell is empty. */
void markdown_header(struct buffer *page, const char *const *cells, size_t count);
void markdown_row(struct buffer *page, const char *const *cells, size_t count);
/* A list is its items and markdown_end. */
void markdown_item(struct buffer *page, const char *text);
void markdown_end(struct buffer *page);

#define MARKDOWN_CELLS(...) (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)

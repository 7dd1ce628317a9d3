/* The files of an export. Each writer only reads the capture, so that all can run side by side. */
#pragma once

#include "output/export/sink.h"

bool export_database(struct arena *arena, struct export_job *job, const char *path, struct error *error);

/* A writer that has nothing to say writes nothing. */
void export_timeline(struct sink *sink);
void export_mstx_timeline(struct sink *sink);
void export_op_summary(struct sink *sink);
void export_task_time(struct sink *sink);
void export_api_statistic(struct sink *sink);
void export_op_statistic(struct sink *sink);
void export_communication_statistic(struct sink *sink);

/* The inside of a JSON string. */
void trace_escape(struct buffer *json, const char *chars, size_t size);

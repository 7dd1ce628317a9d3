/* The files of an export. A writer reads only the parts of the capture that it names, as others are still decoded. */
#pragma once

#include "output/export/sink.h"

/* As sink_add_stages, with a stage for each table. */
struct stage database_add_stages(struct export_job *job, const char *path, uint64_t turn);

/* A writer that has nothing to say writes nothing. */
extern const struct section TIMELINE_LAYERS[];
void export_mstx_timeline(struct sink *sink);
void export_op_summary(struct sink *sink);
void export_task_time(struct sink *sink);
void export_api_statistic(struct sink *sink);
void export_op_statistic(struct sink *sink);
void export_communication_statistic(struct sink *sink);

/* The inside of a JSON string. */
void trace_escape(struct buffer *json, const char *chars, size_t size);

#include "cli/machine_output.h"

#include <stdio.h>

#include "output/json.h"
#include "report/verdict_json.h"

static void print(struct arena *arena, json_t *json)
{
    fputs(json_finish(arena, json, JSON_COMPACT), stdout);
}

static json_t *left_out_json(struct arena *arena, const struct mode_outcome *mode)
{
    json_t *ranks = json_array();
    for (const struct rank_outcome *rank = mode->ranks; rank < mode->ranks + mode->rank_count; rank++)
        if (rank->status != RANK_OK)
            json_array_append_new(ranks, json_pack("{s:o, s:s, s:o, s:o}", "rank",
                                                   json_of_cell(arena, COLUMN_INT, (union cell){.i = rank->rank}),
                                                   "status", rank_status_name(rank->status), "reason",
                                                   json_of_string(arena, rank->reason), "path",
                                                   json_of_string(arena, rank->path)));
    return ranks;
}

static json_t *mode_json(struct arena *arena, const struct mode_outcome *mode, const struct written *written)
{
    json_t *object = json_object(), *summary = json_array();
    for (size_t i = 0; i < mode->results.remark_count; i++) {
        const struct remark *remark = &mode->results.remarks[i];
        json_array_append_new(summary, json_pack("{s:o, s:o}", "text", json_of_string(arena, remark->text), "rows",
                                                 remark->table ? json_of_table(arena, remark->table) : json_array()));
    }
    json_object_set_new(object, "name", json_of_string(arena, mode->recipe->name));
    json_object_set_new(object, "status", json_string(mode_status_name(mode)));
    json_object_set_new(object, "error", json_of_string(arena, mode->failure ? mode->failure->message : NULL));
    json_object_set_new(object, "ranks_used", json_integer((json_int_t)(mode->rank_count - mode->left_out_count)));
    json_object_set_new(object, "left_out", left_out_json(arena, mode));
    json_object_set_new(object, "notes", json_of_strings(arena, mode->results.notes, mode->results.note_count));
    json_object_set_new(object, "tables", json_of_strings(arena, written->tables, written->table_count));
    json_object_set_new(object, "files", json_of_strings(arena, written->files, written->file_count));
    json_object_set_new(object, "summary", summary);
    if (mode->results.verdict && !mode->failure)
        verdict_add_json(arena, mode->results.verdict, object);
    return object;
}

static json_t *stats_json(const struct run_stats *stats)
{
    static const char *const COUNTS[PARTIAL_COUNTS] = {"rows", "library_rows", "read_calls", "read_bytes"};
    json_t *stages = json_object();
    for (enum stage stage = 0; stage < STAGES; stage++)
        json_object_set_new(stages, stage_name(stage),
                            json_pack("{s:I, s:I, s:I}", "wall_ns", (json_int_t)stats->wall_ns[stage], "cpu_ns",
                                      (json_int_t)stats->cpu_ns[stage], "peak_bytes",
                                      (json_int_t)stats->peak_bytes[stage]));
    json_t *object =
        json_pack("{s:o, s:I, s:I, s:I}", "stages", stages, "shards_mapped", (json_int_t)stats->shards, "partial_bytes",
                  (json_int_t)stats->partial_bytes, "spilled_bytes", (json_int_t)stats->spilled_bytes);
    json_object_set_new(object, "shards_cached", json_integer((json_int_t)stats->cached_shards));
    for (size_t i = 0; i < PARTIAL_COUNTS; i++)
        json_object_set_new(object, COUNTS[i], json_integer(stats->counts[i]));
    return object;
}

void json_print_finished(struct arena *arena, const struct finished *finished)
{
    const struct outcome *outcome = &finished->outcome;
    json_t *object = json_object(), *modes = json_array();
    for (size_t i = 0; i < outcome->mode_count; i++)
        json_array_append_new(modes, mode_json(arena, &outcome->modes[i],
                                               finished->written ? &finished->written[i] : &(struct written){0}));
    json_object_set_new(object, "format", json_integer(JSON_FORMAT));
    json_object_set_new(object, "version", json_string(MC_VERSION));
    json_object_set_new(object, "status",
                        json_string(finished->failure             ? "failed"
                                    : finished_is_whole(finished) ? "complete"
                                                                  : "partial"));
    json_object_set_new(object, "exit_code", json_integer(finished->code));
    json_object_set_new(object, "error", json_of_string(arena, finished->failure ? finished->failure->message : NULL));
    json_object_set_new(object, "profiling_path", json_of_string(arena, outcome->job ? outcome->job->root : NULL));
    json_object_set_new(object, "capture", json_of_string(arena, outcome->capture ? outcome->capture->name : NULL));
    json_object_set_new(object, "results_path",
                        json_of_string(arena, finished->written ? outcome->job->results_folder : NULL));
    json_object_set_new(object, "notes", json_of_strings(arena, outcome->notes, outcome->note_count));
    const struct report_written *documents = &finished->documents;
    if (documents->file_count)
        json_object_set_new(object, "report",
                            json_pack("{s:o, s:o}", "files",
                                      json_of_strings(arena, documents->files, documents->file_count), "notes",
                                      json_of_strings(arena, documents->notes, documents->note_count)));
    json_object_set_new(object, "findings", findings_json(arena, outcome));
    json_object_set_new(object, "modes", modes);
    json_object_set_new(object, "stats", stats_json(&finished->stats));
    print(arena, object);
}

void json_print_failure(struct arena *arena, const struct error *error)
{
    json_print_finished(arena, &(struct finished){exit_code_of(error), error});
}

static void print_agent(struct arena *arena, bool ok, enum exit_code code, json_t *message, const char *suggestion)
{
    print(arena, json_pack("{s:s, s:i, s:o, s:o}", "status", ok ? "success" : "error", "code", code, "message", message,
                           "suggestion", json_of_string(arena, suggestion)));
}

void agent_print_failure(struct arena *arena, const struct error *error)
{
    print_agent(arena, false, exit_code_of(error), json_pack("{s:o}", "err", json_of_string(arena, error->message)),
                "");
}

void agent_print_finished(struct arena *arena, const struct finished *finished)
{
    if (finished->failure) {
        agent_print_failure(arena, finished->failure);
        return;
    }
    const struct outcome *outcome = &finished->outcome;
    const char *folder = outcome->job->results_folder;
    json_t *tables = json_array(), *files = json_array(), *left_out = json_object();
    struct buffer suggestion = {.arena = arena};
    for (size_t m = 0; m < outcome->mode_count; m++) {
        const struct mode_outcome *mode = &outcome->modes[m];
        const struct written *written = &finished->written[m];
        for (size_t i = 0; i < written->table_count; i++)
            json_array_append_new(tables, json_of_string(arena, written->tables[i]));
        for (size_t i = 0; i < written->file_count; i++)
            if (text_ends_with(text_of(arena, written->files[i]), ".csv"))
                json_array_append_new(files, json_of_string(arena, path_join(arena, folder, written->files[i])));
        for (size_t i = 0; i < mode->results.table_count; i++) {
            const struct result_spec *spec = mode->results.tables[i].spec;
            if (spec->table && spec->csv && spec->about)
                buffer_printf(&suggestion, "%s / %s: %s\n", spec->table, spec->csv, spec->about);
        }
        if (mode->left_out_count)
            json_object_set_new(left_out, mode->recipe->name, left_out_json(arena, mode));
    }
    json_t *message =
        json_pack("{s:o, s:o, s:o, s:o}", "db_path", json_of_string(arena, path_join(arena, folder, RESULTS_DATABASE)),
                  "tables", tables, "csv_path", files, "left_out", left_out);
    print_agent(arena, true, finished->code, message, buffer_string(&suggestion));
}

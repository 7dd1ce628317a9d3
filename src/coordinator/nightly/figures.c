#include "coordinator/nightly/figures.h"

#include "base/buffer.h"

// clang-format off
const struct key_figure KEY_FIGURES[KEY_FIGURE_COUNT] = {
    {"step_time", UNIT_NS, {{"Step time", "step 耗时"}}, "step_time",
     "msprof_cluster_step_seconds", "The mean step of the job's latest capture."},
    {"compute", UNIT_NS, {{"Compute", "计算"}}, "compute",
     "msprof_cluster_compute_seconds", "Computing in that step."},
    {"exposed_communication", UNIT_NS, {{"Exposed communication", "未掩盖的通信"}}, "exposed_communication",
     "msprof_cluster_exposed_communication_seconds", "Communication in that step that no computing hides."},
    {"idle", UNIT_NS, {{"Idle time", "空闲时间"}}, "free",
     "msprof_cluster_idle_seconds", "The device's idle time in that step."},
    {"waiting", UNIT_NS, {{"Waiting for other ranks", "等待其他 rank"}}, "waiting",
     "msprof_cluster_waiting_seconds", "Waiting for other ranks in that step."},
    {"bandwidth", UNIT_GB_PER_S, {{"Bandwidth", "带宽"}}, NULL,
     "msprof_cluster_bandwidth_bytes_per_second", "Bytes over time of the large transfers between ranks."},
    {"findings", UNIT_NUMBER, {{"Findings", "诊断发现数"}}, NULL,
     "msprof_cluster_findings", "The findings of the diagnosis of the latest capture."},
    {"ranks", UNIT_NUMBER, {{"Ranks analyzed", "已分析的 rank 数"}}, NULL,
     "msprof_cluster_ranks", "The ranks that were analyzed in the latest capture."},
};
// clang-format on

struct key_figures key_figures_of(struct arena *arena, struct sql *history, int64_t run_id)
{
    const struct table *rows = SQL_ROWS(arena, history, "name:text, value:real",
                                        "SELECT name, value FROM Figures WHERE runId = ?", {SQL_INT(run_id)});
    struct key_figures figures;
    for (size_t i = 0; i < KEY_FIGURE_COUNT; i++) {
        figures.of[i] = NULL_REAL;
        for (size_t row = 0; row < rows->row_count; row++)
            if (text_is(table_texts(rows, "name")[row], KEY_FIGURES[i].name))
                figures.of[i] = table_reals(rows, "value")[row];
    }
    return figures;
}

struct copying {
    struct arena *arena;
    struct sql *results, *history;
    int64_t run_id;
};

/* The query has the run's id as ?1. */
static void copy(const struct copying *self, const char *insert, const char *columns, const char *query)
{
    sql_for_rows(self->history, insert, SQL_ROWS(self->arena, self->results, columns, query, {SQL_INT(self->run_id)}));
}

static void copy_figures(const struct copying *self)
{
    static const char INSERT[] = "INSERT OR IGNORE INTO Figures VALUES (?, ?, ?)", COLUMNS[] = "id, name:text, v:real";
    for (const struct key_figure *figure = KEY_FIGURES; figure < KEY_FIGURES + KEY_FIGURE_COUNT; figure++)
        if (figure->source)
            copy(self, INSERT, COLUMNS,
                 arena_printf(self->arena, "SELECT ?1, '%s', Value FROM DiagnoseFigures WHERE Name = '%s'",
                              figure->name, figure->source));
    copy(self, INSERT, COLUMNS,
         "SELECT ?1, 'bandwidth', sum(Bytes) / sum(TimeNs) FROM DiagnoseBreakdown WHERE Kind = 'link' "
         "UNION ALL SELECT ?1, 'findings', count(*) FROM DiagnoseFindings "
         "UNION ALL SELECT ?1, 'ranks', count(*) FROM DiagnoseRanks");
}

/* A fault is one that lies with the device or its host. A single rank's stall is more often the program's, one that
 * moves between ranks is nobody's, and a slow link does not say which end is bad. */
static void copy_ranks(const struct copying *self)
{
    copy(self, "INSERT OR IGNORE INTO Ranks VALUES (?, ?, ?, ?, ?, ?)",
         "id, rank, host:text, uid:text, device, fault:text",
         "SELECT ?1, Rank, Host, coalesce(HostUid, Host), Device, fault FROM DiagnoseRanks LEFT JOIN "
         "(SELECT member.value AS faulty, Cause AS fault, min(Finding) FROM DiagnoseFindings, json_each(Ranks) member "
         "WHERE Cause IN ('slow_compute', 'frequency_drop') AND Scope IS NOT 'rotating' OR "
         "Cause = 'host_stall' AND Scope = 'node' GROUP BY 1) ON faulty = Rank");
}

/* Groups that only a barrier uses come and go between captures, so only the parallelism's own are named. Without names
 * there are the stages, which can be counted only if every rank is there. */
static void copy_layout(const struct copying *self)
{
    const struct table *sizes =
        SQL_ROWS(self->arena, self->results, "name:text, size, isLeast",
                 "WITH named AS (SELECT Scope, Value FROM DiagnoseFigures WHERE Name = 'group_size' AND "
                 "Scope IN ('tp', 'pp', 'dp', 'dp_cp', 'cp', 'ep', 'exp')) "
                 "SELECT Name, max(Value, (Scope IS 'at_least') * (SELECT max(Rank) + 1 FROM DiagnoseRanks)), "
                 "Scope IS 'at_least' FROM DiagnoseFigures "
                 "WHERE Name = 'world_size' OR Name = 'pipeline_stages' AND "
                 "NOT EXISTS (SELECT * FROM named) AND "
                 "(SELECT count(*) FROM DiagnoseRanks) = (SELECT Value FROM DiagnoseFigures WHERE Name = 'world_size') "
                 "UNION ALL SELECT *, 0 FROM named");
    struct buffer layout = {.arena = self->arena};
    for (size_t row = 0; row < sizes->row_count; row++)
        buffer_printf(&layout, "%s%s=%lld%s", row ? " " : "", text_chars(table_texts(sizes, "name")[row]),
                      (long long)table_ints(sizes, "size")[row], table_ints(sizes, "isLeast")[row] ? "+" : "");
    SQL_DO(self->history,
           "UPDATE Runs SET layout = ?2 WHERE runId = ?1 AND EXISTS "
           "(SELECT * FROM Figures WHERE runId = ?1 AND name = 'step_time' AND value > 0)",
           {SQL_INT(self->run_id), SQL_TEXT(buffer_string(&layout))});
}

static bool has_table(struct sql *results, const char *name)
{
    return SQL_NUMBER(results, "SELECT count(*) FROM sqlite_master WHERE name = ?", {SQL_TEXT(name)}) > 0;
}

bool key_figures_record(struct arena *arena, struct sql *history, int64_t run_id, const char *results_path,
                        struct error *error)
{
    struct copying self = {arena, sql_open(arena, results_path, SQLITE_OPEN_READONLY, "unix-none"), history, run_id};
    if (!has_table(self.results, "DiagnoseBreakdown"))
        return sql_is_sound(self.results, error);
    sql_script(self.results, "PRAGMA temp_store = MEMORY");
    if (!has_table(self.results, "DiagnoseFindings")) /* a table with no rows is not written */
        sql_script(self.results,
                   "CREATE TEMP TABLE DiagnoseFindings (Finding, Cause, Scope, Severity, Ranks, SavingNs, Summary)");
    copy_figures(&self);
    copy(&self, "INSERT OR IGNORE INTO Parts VALUES (?, ?, ?, ?)", "id, kind:text, name:text, ns:real",
         "SELECT ?1, CASE Kind WHEN 'rank' THEN Name ELSE Kind END, CASE Kind WHEN 'rank' THEN Rank ELSE Name END, "
         "TimeNs FROM DiagnoseBreakdown");
    copy_ranks(&self);
    copy(&self, "INSERT OR IGNORE INTO Findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
         "id, finding, cause:text, scope:text, severity:text, ranks:text, saving, english:text, chinese:text",
         "SELECT ?1, Finding, Cause, Scope, Severity, Ranks, SavingNs, coalesce(English, Summary), "
         "coalesce(Chinese, Summary) FROM DiagnoseFindings LEFT JOIN DiagnoseTexts ON Summary IN (English, Chinese)");
    copy_layout(&self);
    return sql_is_sound(self.results, error);
}

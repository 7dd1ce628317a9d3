#include "coordinator/nightly/slow_hosts.h"

#include "coordinator/nightly/json_forms.h"
#include "coordinator/nightly/texts.h"

/* The ranks of the last ?1 nights that have a run. */
#define RECENT_RANKS                                           \
    " FROM Runs CROSS JOIN Ranks USING (runId) WHERE" STANDING \
    "AND night IN (SELECT DISTINCT night FROM Runs WHERE" STANDING "ORDER BY night DESC LIMIT ?1) "

static void describe(struct arena *arena, struct sql *history, struct slow_host *host)
{
    host->jobs = SQL_ROWS(arena, history, "job:text",
                          "SELECT DISTINCT job" RECENT_RANKS "AND hostUid = ?2 AND fault NOT NULL ORDER BY job",
                          {SQL_INT(RECENT_NIGHTS), SQL_TEXT(host->uid)});
    host->devices = SQL_ROWS(arena, history, "device, fault:text, nights",
                             "SELECT device, fault, count(DISTINCT night)" RECENT_RANKS
                             "AND hostUid = ?2 AND fault NOT NULL GROUP BY device, fault ORDER BY device, fault",
                             {SQL_INT(RECENT_NIGHTS), SQL_TEXT(host->uid)});
    struct phrase jobs = {0}, devices = {0};
    for (size_t row = 0; row < host->jobs->row_count; row++)
        jobs = phrase_and(arena, jobs, phrase_plain(cell_string(host->jobs, "job", row)));
    for (size_t row = 0; row < host->devices->row_count; row++) {
        int64_t device = table_ints(host->devices, "device")[row];
        devices = phrase_and(arena, devices,
                             PHRASE_FILL(arena, TELL.slow_devices,
                                         device == NULL_INT ? phrase_plain("?") : phrase_number(arena, device),
                                         nightly_word(cell_string(host->devices, "fault", row)),
                                         phrase_number(arena, table_ints(host->devices, "nights")[row])));
    }
    host->text = PHRASE_FILL(arena, TELL.slow_host, phrase_plain(host->name), phrase_number(arena, host->slow_nights),
                             phrase_number(arena, host->seen_nights), jobs, devices);
}

/* The name is that of the newest run, which has the user's latest --host_map. */
struct slow_hosts slow_hosts_find(struct arena *arena, struct sql *history, const struct table *thresholds)
{
    const struct table *rows =
        SQL_ROWS(arena, history, "uid:text, name:text, slow, seen",
                 "SELECT hostUid, coalesce(host, hostUid), count(DISTINCT CASE WHEN fault NOT NULL THEN night END) AS "
                 "slow, count(DISTINCT night) AS seen, max(runId)" RECENT_RANKS "AND hostUid NOT NULL GROUP BY hostUid "
                 "HAVING slow > ?2 AND 2 * slow >= seen ORDER BY slow DESC, 2",
                 {SQL_INT(RECENT_NIGHTS), SQL_REAL(threshold_value(thresholds, "nightly.slow_nights"))});
    struct slow_hosts hosts = {ARENA_ARRAY(arena, struct slow_host, rows->row_count), rows->row_count};
    for (size_t row = 0; row < hosts.count; row++) {
        hosts.items[row] = (struct slow_host){cell_string(rows, "uid", row), cell_string(rows, "name", row),
                                              table_ints(rows, "slow")[row], table_ints(rows, "seen")[row]};
        describe(arena, history, &hosts.items[row]);
    }
    return hosts;
}

void slow_hosts_alert(struct arena *arena, struct sql *history, struct slow_hosts hosts)
{
    for (const struct slow_host *host = hosts.items; host < hosts.items + hosts.count; host++)
        if (!SQL_NUMBER(history, "SELECT count(*) FROM NamedHosts WHERE hostUid = ?", {SQL_TEXT(host->uid)}))
            history_add_alert(arena, history,
                              (struct alert){ALERT_SLOW_HOST, .text = host->text,
                                             .details = json_text_of(arena, json_of_slow_host(arena, host))});
    SQL_DO(history, "DELETE FROM NamedHosts");
    for (const struct slow_host *host = hosts.items; host < hosts.items + hosts.count; host++)
        SQL_DO(history, "INSERT INTO NamedHosts VALUES (?)", {SQL_TEXT(host->uid)});
}

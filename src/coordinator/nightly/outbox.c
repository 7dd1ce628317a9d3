#include "coordinator/nightly/outbox.h"

#include "base/interrupt.h"

void outbox_add(struct sql *history, const char *channel, const struct notice *notice)
{
    SQL_DO(history, "INSERT INTO Outbox VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, NULL)",
           {SQL_TEXT(channel), SQL_TEXT(notice->id), SQL_TEXT(notice->title), SQL_TEXT(notice->text),
            SQL_TEXT(notice->link), SQL_TEXT(notice->details)});
    SQL_DO(history,
           "DELETE FROM Outbox WHERE channel = ?1 AND entryId NOT IN "
           "(SELECT entryId FROM Outbox WHERE channel = ?1 ORDER BY entryId DESC LIMIT ?2)",
           {SQL_TEXT(channel), SQL_INT(MOST_WAITING)});
}

/* A receiver that is down is asked once a run, not once a notice. But one that only ever refuses one notice, for what
 * that says, must get the later ones: so a notice that two runs could not deliver goes last. */
bool outbox_send(struct arena *arena, struct sql *history, const struct nightly_channel *channel, struct error *error)
{
    enum { REFUSALS_TO_PASS = 2 };
    const struct table *rows =
        SQL_ROWS(arena, history, "entry, id:text, title:text, text:text, link:text, details:text, refusals",
                 "SELECT entryId, noticeId, title, text, link, details, refusals FROM Outbox WHERE channel = ? "
                 "ORDER BY refusals >= ?, entryId",
                 {SQL_TEXT(channel->name), SQL_INT(REFUSALS_TO_PASS)});
    for (size_t row = 0; row < rows->row_count && sql_is_sound(history, error); row++) {
        struct notice notice = {cell_string(rows, "id", row), cell_string(rows, "title", row),
                                cell_string(rows, "text", row), cell_string(rows, "link", row),
                                cell_string(rows, "details", row)};
        int64_t entry = table_ints(rows, "entry")[row];
        if (!interrupt_check(error) || !notify_send(&channel->channel, &notice, error)) {
            SQL_DO(history, "UPDATE Outbox SET refusals = refusals + 1, problem = ? WHERE entryId = ?",
                   {SQL_TEXT(error->message), SQL_INT(entry)});
            return false;
        }
        SQL_DO(history, "DELETE FROM Outbox WHERE entryId = ?", {SQL_INT(entry)});
    }
    return sql_is_sound(history, error);
}

int64_t outbox_count(struct sql *history, const char *channel)
{
    return SQL_NUMBER(history, "SELECT count(*) FROM Outbox WHERE channel = ?", {SQL_TEXT(channel)});
}

#include "recipes/edit.h"

bool map_begin_edits(struct mapper *mapper, bool on_copy)
{
    if (mapper->location->form == FORM_TEXT)
        return map_lacks(mapper, "it has no database; export it with export_type=Db");
    mapper->edits = ARENA_NEW(mapper->arena, struct edits);
    mapper->edits->on_copy = on_copy || mapper->location->form == FORM_RAW;
    return true;
}

void map_edit(struct mapper *mapper, struct edit edit)
{
    ARENA_PUSH(mapper->arena, mapper->edits->items, mapper->edits->count, edit);
}

#include "worker/orders.h"

#include "recipes/custom/finder.h"
#include "worker/collect.h"

static void write_task(struct wire *wire, const struct task *task)
{
    wire_array(wire, 7);
    wire_string(wire, task->recipe->name);
    wire_string(wire, task->recipe->source);
    wire_string(wire, task->recipe->digest);
    wire_int(wire, task->recipe->version);
    wire_int(wire, (int64_t)task->round);
    wire_array(wire, task->flags->count);
    for (const struct setting *flag = task->flags->items; flag < task->flags->items + task->flags->count; flag++) {
        wire_array(wire, 2);
        wire_string(wire, flag->flag->name);
        wire_string(wire, flag->is_given ? flag->value : NULL);
    }
    wire_array(wire, task->inputs.count);
    for (size_t i = 0; i < task->inputs.count; i++)
        packed_write(wire, task->inputs.items[i], NULL);
}

/* Only a map that writes files is told where the results go, so that -o is in no cache key. */
static void write_job(struct wire *wire, const struct job *job, bool writes_files)
{
    wire_array(wire, 5);
    wire_string(wire, job->root);
    wire_string(wire, writes_files ? job->results_folder : NULL);
    wire_int(wire, job->step_id);
    wire_int(wire, job->exports);
    wire_string(wire, job->archives);
}

void task_write(struct wire *wire, const struct job *job, const struct task *task)
{
    struct job lasting = *job;
    lasting.root = job->archives ? NULL : job->root; /* an unpacked copy has another name in each run */
    write_job(wire, &lasting, task_round(task)->writes_files);
    write_task(wire, task);
}

const char *wave_encode(struct arena *arena, const struct wave *wave, size_t *size)
{
    struct wire wire;
    wire_init(&wire, arena);
    wire_array(&wire, 3);
    write_job(&wire, wave->job, wave_writing_tasks(wave) != 0);
    wire_int(&wire, wave->skips_cache);
    wire_array(&wire, wave->task_count);
    for (size_t i = 0; i < wave->task_count; i++)
        write_task(&wire, &wave->tasks[i]);
    *size = wire.buffer.size;
    return wire.buffer.bytes;
}

static bool malformed(struct error *error)
{
    return error_set(error, "the description of the work is malformed");
}

static bool parse_flags(struct arena *arena, struct wire_reader flags, struct task *task, struct error *error)
{
    struct settings *settings = ARENA_NEW(arena, struct settings);
    *settings = settings_create(arena, task->recipe->flags);
    task->flags = settings;
    while (flags.left) {
        struct wire_reader pair = wire_read_array(&flags);
        const char *name = wire_read_string(&pair, arena), *value = wire_read_optional(&pair, arena);
        struct setting *setting = settings_find(settings, name);
        if (!setting)
            return error_set(error, "%s has no flag --%s here", task->recipe->name, name);
        if (value && !setting_assign(arena, setting, value, error))
            return false;
    }
    return true;
}

static bool parse_task(struct arena *arena, const char *recipe_path, struct wire_reader reader, const char *bytes,
                       struct task *task, struct error *error)
{
    /* A constant column takes no bytes, so a few could otherwise ask for any amount of memory. */
    const size_t most_input_cells = (size_t)1 << 25;
    const char *name = wire_read_string(&reader, arena);
    const char *source = wire_read_optional(&reader, arena), *digest = wire_read_optional(&reader, arena);
    int64_t version = wire_read_int(&reader, INT32_MIN, INT32_MAX);
    task->round = (size_t)wire_read_int(&reader, 0, MOST_ROUNDS - 1);
    if (!*reader.ok)
        return malformed(error);
    bool collects = !digest && !strcmp(name, collect_recipe.name);
    if (!(task->recipe = collects ? &collect_recipe : recipe_rebuild(arena, name, source, digest, recipe_path, error)))
        return false;
    if (task->recipe->version != version || !task_round(task)->map)
        return error_set(error, "%s is of another version here", name);
    if (!parse_flags(arena, wire_read_array(&reader), task, error))
        return false;
    for (struct wire_reader inputs = wire_read_array(&reader); inputs.left;) {
        struct packed_table packed = packed_parse(arena, &inputs, bytes);
        if (!*reader.ok || packed.row_count * packed.column_count > most_input_cells + packed.size_bytes * 8)
            return malformed(error);
        table_list_put(arena, &task->inputs, packed.name, packed_unpack(arena, &packed, bytes));
    }
    return true;
}

bool wave_decode(struct arena *arena, const char *recipe_path, const char *bytes, size_t size, struct wave *wave,
                 struct error *error)
{
    bool ok;
    struct wire_reader reader = wire_open(arena, bytes, size, &ok), fields = wire_read_array(&reader);
    struct job *job = ARENA_NEW(arena, struct job);
    job->root = wire_read_string(&fields, arena);
    job->results_folder = wire_read_optional(&fields, arena);
    job->step_id = wire_read_int(&fields, EVERY_STEP, INT64_MAX);
    job->exports = (unsigned)wire_read_int(&fields, 0, UINT16_MAX);
    job->archives = wire_read_optional(&fields, arena);
    *wave = (struct wave){job, .skips_cache = wire_read_int(&reader, 0, 1)};
    struct wire_reader tasks = wire_read_array(&reader);
    if (!ok || tasks.left > MOST_TASKS)
        return malformed(error);
    while (tasks.left)
        if (!parse_task(arena, recipe_path, wire_read_array(&tasks), bytes, &wave->tasks[wave->task_count++], error))
            return false;
    return (ok && (job->results_folder || !wave_writing_tasks(wave))) || malformed(error);
}

void location_write(struct wire *wire, const struct location *location)
{
    wire_array(wire, 14);
    wire_int(wire, location->rank);
    wire_int(wire, location->has_rank_id);
    wire_int(wire, location->layout);
    wire_int(wire, location->form);
    wire_string(wire, location->path);
    wire_string(wire, location->database);
    wire_string(wire, location->analysis);
    wire_string(wire, location->problem);
    wire_string(wire, location->host_uid);
    wire_int(wire, location->device);
    wire_int(wire, (int64_t)location->size_bytes);
    wire_int(wire, location->stamp);
    wire_int(wire, location->world_size);
    wire_array(wire, location->devices.count);
    for (size_t i = 0; i < location->devices.count; i++)
        wire_int(wire, location->devices.items[i]);
}

struct location location_parse(struct arena *arena, struct wire_reader *reader)
{
    struct wire_reader fields = wire_read_array(reader);
    struct location location = {.rank = wire_read_int(&fields, -1, UINT32_MAX)};
    location.has_rank_id = wire_read_int(&fields, 0, 1);
    location.layout = (enum layout)wire_read_int(&fields, LAYOUT_PYTORCH, LAYOUT_PYPTO);
    location.form = (enum form)wire_read_int(&fields, FORM_DATABASE, FORM_RAW);
    location.path = wire_read_string(&fields, arena);
    location.database = wire_read_optional(&fields, arena);
    location.analysis = wire_read_optional(&fields, arena);
    location.problem = wire_read_optional(&fields, arena);
    location.host_uid = wire_read_optional(&fields, arena);
    location.device = wire_read_int(&fields, INT64_MIN, INT64_MAX);
    location.size_bytes = (uint64_t)wire_read_int(&fields, 0, INT64_MAX);
    location.stamp = wire_read_int(&fields, INT64_MIN, INT64_MAX);
    location.world_size = wire_read_int(&fields, 0, MOST_RANKS_LISTED);
    struct rank_set *devices = &location.devices;
    for (struct wire_reader ids = wire_read_array(&fields); ids.left;)
        ARENA_PUSH(arena, devices->items, devices->count,
                   wire_read_int(&ids, devices->count ? devices->items[devices->count - 1] + 1 : 0, INT32_MAX));
    *reader->ok &= location.form != FORM_DATABASE || location.database || location.problem;
    return location;
}

void shard_write(struct wire *wire, const struct shard *shard)
{
    wire_array(wire, 3);
    location_write(wire, shard->location);
    wire_int(wire, (int64_t)shard->tasks);
    wire_int(wire, (int64_t)shard->piece);
}

struct shard shard_parse(struct arena *arena, struct wire_reader *reader, const struct wave *wave)
{
    struct wire_reader fields = wire_read_array(reader);
    struct location *location = ARENA_NEW(arena, struct location);
    *location = location_parse(arena, &fields);
    struct shard shard = {location, (uint64_t)wire_read_int(&fields, INT64_MIN, INT64_MAX)};
    shard.piece = (size_t)wire_read_int(&fields, 0, (int64_t)location->devices.count);
    *reader->ok &= wave->task_count == MOST_TASKS || !(shard.tasks >> wave->task_count);
    return shard;
}

#include "profile/chip.h"

#include <string.h>

#include "base/number.h"
#include "profile/info_file.h"

static bool is_numbered(const char *name, const char *prefix)
{
    size_t size = strlen(prefix);
    return !strncmp(name, prefix, size) && name[size] && !name[size + strspn(name + size, "0123456789")];
}

static const char *find_info(struct arena *arena, const char *folder)
{
    struct folder_entry *entries;
    size_t count;
    struct error ignored;
    if (!folder_list(arena, folder, &entries, &count, &ignored))
        return NULL;
    bool is_device = is_numbered(path_name(folder), "device_");
    const char *found = NULL;
    for (size_t i = 0; i < count && !found; i++) {
        const char *name = entries[i].name;
        if (is_device)
            found = is_numbered(name, "info.json.") ? path_join(arena, folder, name) : NULL;
        else if (is_numbered(name, "device_") || (!strncmp(name, "PROF_", strlen("PROF_")) &&
                                                  strncmp(path_name(folder), "PROF_", strlen("PROF_")) != 0))
            found = find_info(arena, path_join(arena, folder, name));
    }
    return found;
}

const char *chip_file(struct arena *arena, const struct location *location)
{
    return find_info(arena, location->path);
}

/* The collector writes some numbers as strings. */
static double number_in(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    double number;
    return json_is_string(value) && number_parse_real(json_string_value(value), json_string_length(value), &number)
               ? number
               : json_number_value(value);
}

bool chip_read(struct arena *arena, const struct location *location, struct chip *chip, struct error *error)
{
    const char *path = chip_file(arena, location);
    if (!path)
        return error_set_kind(error, ERROR_LACKING,
                              "the chip's peak is not known: there is no PROF_*/device_N/info.json.N");
    json_t *info = info_file_load(path, error);
    if (!info)
        return error_prefix(error, "the chip's peak is not known");
    const json_t *device = json_array_get(json_object_get(info, "DeviceInfo"), 0);
    *chip = (struct chip){number_in(device, "ai_core_num"), number_in(device, "aic_frequency")};
    json_decref(info);
    return (chip->cube_cores >= 1 && chip->cube_cores < 1e6 && chip->frequency_mhz >= 1 && chip->frequency_mhz < 1e6) ||
           error_set(error, "the chip's peak is not known: %s gives no ai_core_num and aic_frequency", path_name(path));
}

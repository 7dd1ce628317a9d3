/* The config's "notify" list, and the secrets that it refers to. */
#include <ctype.h>
#include <stdlib.h>

#include "base/file.h"
#include "coordinator/nightly/config_keys.h"

static const char *const WHEN[] = {"alerts", "always", NULL};

static const struct config_key KEYS[] = {
    {"kind", KEY_CHOICE, .choices = CHANNEL_KINDS, .is_required = true},
    {"name", KEY_NAME},
    {"when", KEY_CHOICE, .choices = WHEN},
    {"url", KEY_SECRET},
    {"secret", KEY_SECRET},
    {"command", KEY_TEXT},
    {"attempts", KEY_WHOLE, 1, 10},
    {"backoff_seconds", KEY_NUMBER, 0, 600},
    {"timeout_seconds", KEY_NUMBER, 0.1, 600},
    {0},
};

bool config_add_channel(struct arena *arena, const struct json_node *node, struct nightly_config *config,
                        struct error *error)
{
    if (!config_check_keys(arena, node, KEYS, error))
        return false;
    const char *kind = config_text(node, "kind", NULL), *name = config_text(node, "name", kind);
    for (size_t i = 0; i < config->channel_count; i++)
        if (!strcmp(config->channels[i].name, name))
            return json_node_fail(node, error, "the channel on line %zu is called %s too: give each its own \"name\"",
                                  config->channels[i].node->line, name);
    struct channel channel = CHANNEL_DEFAULTS;
    while (strcmp(CHANNEL_KINDS[channel.kind], kind) != 0)
        channel.kind++;
    channel.command = config_text(node, "command", NULL);
    channel.attempts = (int64_t)config_number(node, "attempts", (double)channel.attempts);
    channel.backoff_s = config_number(node, "backoff_seconds", channel.backoff_s);
    channel.timeout_s = config_number(node, "timeout_seconds", channel.timeout_s);
    ARENA_PUSH(arena, config->channels, config->channel_count,
               (struct nightly_channel){node, name, !strcmp(config_text(node, "when", WHEN[0]), "always"), channel});
    return true;
}

static bool read_secret(struct arena *arena, const struct json_node *node, const char *folder, const char **secret,
                        struct error *error)
{
    enum { MOST_BYTES = 65536 };
    if (!node || (*secret = json_string_value(node->value)))
        return true;
    const char *variable = config_text(node, "env", NULL);
    /* Neither is named: a user who mixes the forms up has put the secret itself there. */
    if (variable)
        return ((*secret = getenv(variable)) && **secret) ||
               json_node_fail(node->items, error, "that variable is not set here, or is empty");
    size_t size;
    char *text = file_read(arena, config_path(arena, node, "file", folder), MOST_BYTES, &size, error);
    while (text && size && isspace((unsigned char)text[size - 1]))
        text[--size] = '\0';
    return ((*secret = text) && size) || json_node_fail(node->items, error, "that file cannot be read, or is empty");
}

bool config_read_secrets(struct arena *arena, struct nightly_config *config, struct error *error)
{
    for (struct nightly_channel *each = config->channels; each < config->channels + config->channel_count; each++) {
        if (!read_secret(arena, json_node_find(each->node, "url"), config->folder, &each->channel.url, error) ||
            !read_secret(arena, json_node_find(each->node, "secret"), config->folder, &each->channel.secret, error))
            return false;
        const char *field;
        if (!channel_check(&each->channel, &field, error)) {
            const struct json_node *node = json_node_find(each->node, field);
            return node ? json_node_fail(node, error, "%s", error->message)
                        : json_node_fail(each->node, error, "%s: %s", field, error->message);
        }
    }
    return true;
}

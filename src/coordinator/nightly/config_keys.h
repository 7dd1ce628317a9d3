/* An object of the config, checked against a table of its keys. No error quotes a value, which may be a secret. */
#pragma once

#include "coordinator/nightly/config.h"

enum key_kind { KEY_TEXT, KEY_NAME, KEY_CHOICE, KEY_WHOLE, KEY_NUMBER, KEY_LIST, KEY_OBJECT, KEY_SECRET };

/* A list of them ends with one that has no name. */
struct config_key {
    const char *name;
    enum key_kind kind;
    double least, most;         /* of a number */
    const char *const *choices; /* ends with NULL */
    bool is_required;
};

/* Any object may also have a "comment". */
bool config_check_keys(struct arena *arena, const struct json_node *object, const struct config_key *keys,
                       struct error *error);

/* Of an object that passed that check. */
const char *config_text(const struct json_node *object, const char *name, const char *fallback);
double config_number(const struct json_node *object, const char *name, double fallback);
/* Absolute, with ~ expanded. NULL if the key is absent. */
const char *config_path(struct arena *arena, const struct json_node *object, const char *name, const char *folder);

/* In config_channels.c. */
bool config_add_channel(struct arena *arena, const struct json_node *node, struct nightly_config *config,
                        struct error *error);

#include "proto/ticket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define MAGIC "msprof-cluster-key"
#define START MAGIC " 1 "

enum { MOST_FILE_BYTES = 4096 };

const char *ticket_format(struct arena *arena, const struct ticket *ticket)
{
    return arena_printf(arena, START "%s %s %s %s\n", ticket->address, ticket->server_public, ticket->worker_public,
                        ticket->worker_secret);
}

bool ticket_parse(struct arena *arena, const char *line, struct ticket *ticket, struct error *error)
{
    if (strncmp(line, START, strlen(START)) != 0)
        return error_set(error, "it is not a key of this version of msprof-cluster");
    line += strlen(START);
    size_t size = strcspn(line, " \n");
    *ticket = (struct ticket){arena_strndup(arena, line, size)};
    char *keys[] = {ticket->server_public, ticket->worker_public, ticket->worker_secret};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        line += size;
        if (!size || *line++ != ' ' || (size = strcspn(line, " \n")) != KEY_CHARS)
            return error_set(error, "the key is damaged or cut short");
        memcpy(keys[i], line, KEY_CHARS);
    }
    return true;
}

bool ticket_save(struct arena *arena, const struct ticket *ticket, const char *path, struct error *error)
{
    size_t size;
    if (path_exists(path)) {
        const char *old = file_read(arena, path, MOST_FILE_BYTES, &size, error);
        if (!old || (size && strncmp(old, MAGIC, strlen(MAGIC)) != 0))
            return error_set_kind(error, ERROR_USAGE, "%s exists and is not a key file, so it is left alone", path);
    }
    char *temporary = arena_printf(arena, "%s.XXXXXX", path);
    const char *line = ticket_format(arena, ticket);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return error_errno(error, errno, "cannot create the key file %s", path);
    if (fd_finish(fd, fd_write(fd, line, strlen(line)), path, error) &&
        (!rename(temporary, path) || error_errno(error, errno, "cannot create the key file %s", path)))
        return true;
    unlink(temporary);
    return false;
}

bool ticket_load(struct arena *arena, const char *path, struct ticket *ticket, struct error *error)
{
    struct stat status;
    if (stat(path, &status)) {
        bool is_absent = errno == ENOENT;
        error_errno(error, errno, "cannot open the key file %s", path);
        error->kind = is_absent ? ERROR_LACKING : ERROR_FAILED;
        return false;
    }
    if (status.st_mode & (S_IRWXG | S_IRWXO))
        return error_set(error, "other users can open the key file %s; it must have mode 0600", path);
    size_t size;
    const char *line = file_read(arena, path, MOST_FILE_BYTES, &size, error);
    if (line && !size)
        return error_set_kind(error, ERROR_LACKING, "the key file %s is empty", path);
    return line && (ticket_parse(arena, line, ticket, error) || error_prefix(error, "%s", path));
}

#include "coordinator/transfer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "proto/store.h"

bool transfer_expects(const struct transfer *transfer, const struct message *part)
{
    return part->size && part->offset == transfer->received_bytes &&
           part->offset + (int64_t)part->size <= part->total_bytes &&
           (!part->offset || (part->task == transfer->task && part->total_bytes == transfer->total_bytes));
}

static bool add_on_disk(struct transfer *transfer, const struct message *part)
{
    if (transfer->fd < 0 || !fd_write(transfer->fd, part->bytes, part->size))
        return false;
    if (transfer->received_bytes < transfer->total_bytes)
        return true;
    char *mapped = mmap(NULL, (size_t)transfer->total_bytes, PROT_READ, MAP_SHARED, transfer->fd, 0);
    transfer->bytes = mapped == MAP_FAILED ? NULL : mapped;
    return transfer->bytes != NULL;
}

bool transfer_add(struct transfer *transfer, struct transfer_room *room, const struct message *part, const char **whole,
                  struct error *error)
{
    *whole = part->bytes;
    if ((int64_t)part->size == part->total_bytes)
        return true;
    if (!part->offset) {
        *transfer = (struct transfer){part->task, part->total_bytes};
        if ((transfer->is_on_disk = (uint64_t)part->total_bytes > room->free_bytes)) {
            transfer->fd = scratch_open(room->scratch_folder);
        } else {
            transfer->bytes = heap_resize(NULL, (size_t)part->total_bytes, 1);
            room->free_bytes -= (uint64_t)part->total_bytes;
        }
    }
    transfer->received_bytes += (int64_t)part->size;
    if (!transfer->is_on_disk)
        memcpy(transfer->bytes + part->offset, part->bytes, part->size);
    else if (!add_on_disk(transfer, part))
        return scratch_error(room->scratch_folder, error);
    *whole = transfer->received_bytes == transfer->total_bytes ? transfer->bytes : NULL;
    return true;
}

void transfer_clear(struct transfer *transfer, struct transfer_room *room)
{
    if (!transfer->is_on_disk) {
        free(transfer->bytes);
        room->free_bytes += (uint64_t)transfer->total_bytes;
    } else if (transfer->fd >= 0) {
        if (transfer->bytes)
            munmap(transfer->bytes, (size_t)transfer->total_bytes);
        close(transfer->fd);
    }
    *transfer = (struct transfer){0};
}

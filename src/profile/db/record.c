#include "profile/db/record.h"

#include "base/convert.h"

size_t record_local_size(size_t usable, uint64_t payload)
{
    size_t most = usable - 35, least = (usable - 12) * 32 / 255 - 23;
    if (payload <= most)
        return payload;
    size_t fitted = least + (payload - least) % (usable - 4);
    return fitted <= most ? fitted : least;
}

static bool gather_overflow(struct pages *pages, uint32_t page, size_t local, struct buffer *spare,
                            struct record *record, struct error *error)
{
    uint32_t next = read_be32(record->bytes + local);
    spare->size = 0;
    buffer_append(spare, record->bytes, local);
    while (spare->size < record->size) {
        if (next < 2 || next > pages->count)
            return page_damaged(error, page, "a long row's chain of pages is broken");
        size_t start = spare->size, wanted = MIN_OF(record->size - start, (size_t)pages->usable_size - 4);
        uint8_t *bytes = (uint8_t *)buffer_extend(spare, pages->size);
        if (!pages_read(pages, next, 1, bytes, error))
            return false;
        next = read_be32(bytes);
        memmove(bytes, bytes + 4, wanted);
        spare->size = start + wanted;
    }
    if (next) /* so also if the chain has a loop */
        return page_damaged(error, page, "a long row's chain of pages goes on past its end");
    memset(buffer_extend(spare, PAGE_SLACK), 0, PAGE_SLACK);
    record->bytes = (const uint8_t *)spare->bytes;
    return true;
}

bool record_of_cell(struct pages *pages, const struct btree_page *page, size_t cell, struct buffer *spare,
                    struct record *record, struct error *error)
{
    size_t offset = read_be16(page->pointers + 2 * cell);
    if (offset - page->cells_start > page->cells_span)
        return page_damaged(error, page->number, "a cell lies outside it");
    uint64_t payload, rowid;
    offset += varint_read(page->bytes + offset, &payload);
    offset += varint_read(page->bytes + offset, &rowid);
    size_t local = record_local_size(pages->usable_size, payload);
    if (payload > INT32_MAX || payload > (uint64_t)pages->count * pages->size ||
        offset + local + (local < payload ? 4 : 0) > pages->usable_size)
        return page_damaged(error, page->number, "a row runs past its end");
    *record = (struct record){page->bytes + offset, payload, (int64_t)rowid};
    return local == payload || gather_overflow(pages, page->number, local, spare, record, error);
}

static uint64_t serial_size(uint64_t serial_type)
{
    static const uint8_t SIZES[SERIAL_BYTES] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};
    return serial_type < SERIAL_BYTES ? SIZES[serial_type] : (serial_type - SERIAL_BYTES) / 2;
}

bool record_locate(const struct record *record, struct record_field *fields, size_t count)
{
    uint64_t header_size, serial_type;
    size_t at = varint_read(record->bytes, &header_size), column = 0, offset = header_size;
    if (header_size > record->size)
        return false;
    for (; at < header_size; column++) {
        at += varint_read(record->bytes + at, &serial_type);
        uint64_t size = serial_size(serial_type);
        if (size > record->size - offset || (serial_type > SERIAL_ONE && serial_type < SERIAL_BYTES))
            return false;
        if (column < count)
            fields[column] = (struct record_field){serial_type, offset, size};
        offset += size;
    }
    for (; column < count; column++)
        fields[column] = (struct record_field){SERIAL_NULL, 0, 0};
    return at == header_size && offset == record->size;
}

union cell record_value(struct arena *arena, struct text_pool *pool, const uint8_t *bytes,
                        const struct record_field *field, enum column_type type)
{
    const char *chars = (const char *)bytes + field->offset;
    if (field->serial_type >= SERIAL_BYTES)
        return type != COLUMN_TEXT ? convert_chars(arena, chars, field->size, type)
                                   : (union cell){.t = pool ? text_intern(pool, chars, field->size)
                                                            : text_new(arena, chars, field->size)};
    if (field->serial_type == SERIAL_NULL)
        return cell_null(type);
    if (field->serial_type >= SERIAL_ZERO)
        return convert_int(arena, field->serial_type == SERIAL_ONE, type);
    uint64_t bits;
    memcpy(&bits, chars, sizeof bits);
    union cell cell = {.i = (int64_t)__builtin_bswap64(bits) >> (64 - 8 * field->size)};
    return field->serial_type == SERIAL_REAL ? convert_real(arena, cell.r, type) : convert_int(arena, cell.i, type);
}

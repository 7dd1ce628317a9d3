/* The Markdown report's section on the operators. */
#include "report/facts/shares.h"
#include "base/select.h"
#include "recipes/diagnosis/op_class.h"
#include "report/markdown/document.h"

enum { MOST_OPERATORS = 15, SIDES = 2 };

// clang-format off
static const struct phrase
    TITLE = {{"Shares", "占比"}},
    BY_CLASS = {{"The operators' time by class, over all ranks", "全部 rank 的算子耗时，按类别划分"}},
    LONGEST[SIDES] = {{{"The device's longest operators:", "Device 侧耗时最长的算子："}},
                      {{"The host's longest calls, each without the calls inside it:", "Host 侧耗时最长的调用（不含其内部调用）："}}},
    REST = {{"(all others)", "（其余算子）"}},
    SIDE_NAMES[SIDES] = {{{"Device", "Device"}}, {{"Host", "Host"}}},
    CLASS_NAMES[OP_CLASSES] = {{{"Compute", "计算"}}, {{"Communication", "通信"}}, {{"Fused", "通算融合"}},
                               {{"Copy", "拷贝"}}, {{"Scheduling", "调度"}}, {{"Other", "其他"}}},
    HEADINGS[] = {{{"Operator", "算子"}}, {{"Class", "类别"}}, {{"Count", "次数"}}, {{"Total", "总耗时"}},
                  {{"Share", "占比"}}, {{"Longest", "单次最长"}}};
// clang-format on

static enum op_class class_of(const struct table *shares, size_t row)
{
    enum op_class kind = 0;
    while (kind < OP_OTHER && !text_is(table_texts(shares, "Class")[row], op_class_name(kind)))
        kind++;
    return kind;
}

static double total_of(const struct table *shares)
{
    double total = 0;
    for (size_t row = 0; row < shares->row_count; row++)
        total += document_number(shares, "TotalNs", row);
    return total;
}

static void add_classes(struct document *document, const struct table *const *sides)
{
    const char *labels[SIDES];
    double shares[OP_CLASSES][SIDES] = {{0}};
    struct svg_series series[OP_CLASSES];
    size_t count = 0, series_count = 0;
    for (size_t side = 0; side < SIDES; side++) {
        double total = total_of(sides[side]);
        for (size_t row = 0; row < sides[side]->row_count; row++)
            shares[class_of(sides[side], row)][count] += document_number(sides[side], "TotalNs", row) / total;
        if (sides[side]->row_count)
            labels[count++] = SAID(SIDE_NAMES[side]);
    }
    for (enum op_class kind = 0; kind < OP_CLASSES; kind++)
        if (shares[kind][0] > 0 || shares[kind][1] > 0)
            series[series_count++] =
                (struct svg_series){SAID(CLASS_NAMES[kind]), svg_colour(op_class_name(kind)), shares[kind]};
    document_chart(document, "classes", SAID(BY_CLASS),
                   svg_bars(document->arena, &(struct svg_bars){labels, count, series, series_count, UNIT_SHARE}));
}

static void add_operators(struct document *document, const struct table *shares, size_t side)
{
    const char *headings[COUNT_OF(HEADINGS)];
    double total = total_of(shares);
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        headings[i] = SAID(HEADINGS[i]);
    markdown_paragraph(&document->page, SAID(LONGEST[side]));
    markdown_header(&document->page, headings, COUNT_OF(headings));
    for (size_t row = 0; row < shares->row_count; row++) {
        const struct text *name = table_texts(shares, "Operator")[row];
        markdown_row(&document->page,
                     MARKDOWN_CELLS(
                         name ? name->chars : SAID(REST), SAID(CLASS_NAMES[class_of(shares, row)]),
                         document_quantity(document, shares, "Count", row, UNIT_NUMBER),
                         document_quantity(document, shares, "TotalNs", row, UNIT_NS),
                         quantity_format(document->arena, document_number(shares, "TotalNs", row) / total, UNIT_SHARE),
                         document_quantity(document, shares, "MaxNs", row, UNIT_NS)));
    }
    markdown_end(&document->page);
}

void document_add_shares(struct document *document)
{
    const struct table *shares = facts_shares(document->stored, MOST_OPERATORS);
    const struct table *sides[SIDES] = {table_where(document->arena, shares, "Side", text_is, "device"),
                                        table_where(document->arena, shares, "Side", text_is, "host")};
    if (!shares->row_count)
        return;
    markdown_heading(&document->page, 2, SAID(TITLE));
    add_classes(document, sides);
    for (size_t side = 0; side < SIDES; side++)
        if (sides[side]->row_count)
            add_operators(document, sides[side], side);
}

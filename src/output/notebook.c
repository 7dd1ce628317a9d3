#include "output/notebook.h"

#include "base/markdown.h"
#include "base/select.h"
#include "output/csv.h"
#include "output/json.h"

static const char PRELUDE[] =
    "import pandas as pd\n"
    "import plotly.graph_objects as go\n"
    "\n"
    "\n"
    "def read(name, text_columns):\n"
    "    return pd.read_csv(name, dtype=dict.fromkeys(text_columns, str), keep_default_na=False, na_values=[\"\"])\n"
    "\n"
    "\n"
    "def bars(table, x, y, series=None, most=25):\n"
    "    \"\"\"The greatest totals of y.\"\"\"\n"
    "    names = table[x].astype(str)\n"
    "    if series:\n"
    "        names = names + \" (\" + table[series].astype(str) + \")\"\n"
    "    top = table[y].groupby(names).sum().nlargest(most)[::-1]\n"
    "    figure = go.Figure(go.Bar(x=top.to_list(), y=top.index.to_list(), orientation=\"h\"))\n"
    "    figure.update_yaxes(type=\"category\", automargin=True)\n"
    "    return figure.update_layout(xaxis_title=y, height=160 + 22 * len(top), margin={\"t\": 30})\n"
    "\n"
    "\n"
    "def lines(table, x, y, series=None, most=10):\n"
    "    \"\"\"The total of y at each x, for the series with the greatest totals.\"\"\"\n"
    "    names = table[series].astype(str) if series else pd.Series(y, index=table.index)\n"
    "    figure = go.Figure()\n"
    "    for name in table[y].groupby(names).sum().nlargest(most).index:\n"
    "        totals = table[names == name].groupby(x)[y].sum()\n"
    "        figure.add_scatter(x=totals.index.to_list(), y=totals.to_list(), name=name, mode=\"lines+markers\")\n"
    "    return figure.update_layout(xaxis_title=x, yaxis_title=y, yaxis_rangemode=\"tozero\", margin={\"t\": 30})";

static void add_cell(struct arena *arena, json_t *cells, bool is_code, const char *source)
{
    json_t *cell = json_pack("{s:s, s:{}, s:o}", "cell_type", is_code ? "code" : "markdown", "metadata", "source",
                             json_of_string(arena, source));
    if (is_code) {
        json_object_set_new(cell, "execution_count", json_null());
        json_object_set_new(cell, "outputs", json_array());
    }
    json_array_append_new(cells, cell);
}

/* A JSON string, or a list of them, is a Python literal too. Takes the reference. */
static const char *python_literal(struct arena *arena, json_t *json)
{
    const char *text = json_finish(arena, json, JSON_ENCODE_ANY);
    return arena_strndup(arena, text, strlen(text) - 1);
}

static const char *column_literal(struct arena *arena, const struct result_spec *spec, const char *name)
{
    return name ? python_literal(arena, json_of_string(arena, csv_column_name(arena, spec, name))) : "None";
}

static void add_section(struct arena *arena, json_t *cells, const struct result *result)
{
    const struct result_spec *spec = result->spec;
    const struct table *model = csv_view(arena, spec, table_slice(arena, result->batch(result, 0, arena), 0, 0));
    json_t *text_columns = json_array();
    for (size_t i = 0; i < model->column_count; i++)
        if (model->columns[i].type == COLUMN_TEXT)
            json_array_append_new(text_columns, json_of_string(arena, model->columns[i].name));
    add_cell(arena, cells, false,
             arena_printf(arena, "## %s\n\n%s", markdown_escape(arena, spec->table ? spec->table : spec->csv),
                          markdown_escape(arena, spec->about ? spec->about : "")));
    add_cell(arena, cells, true,
             arena_printf(arena, "table = read(%s, %s)\ntable", python_literal(arena, json_of_string(arena, spec->csv)),
                          python_literal(arena, text_columns)));
    if (spec->chart.kind != CHART_NONE)
        add_cell(arena, cells, true,
                 arena_printf(arena, "%s(table, %s, %s, %s)", spec->chart.kind == CHART_BAR ? "bars" : "lines",
                              column_literal(arena, spec, spec->chart.x), column_literal(arena, spec, spec->chart.y),
                              column_literal(arena, spec, spec->chart.series)));
}

const char *notebook_text(struct arena *arena, const struct mode_outcome *mode)
{
    json_t *cells = json_array();
    add_cell(arena, cells, false,
             arena_printf(arena, "# %s\n\n%s\n\nRun this notebook in its own folder, beside the CSV files.",
                          markdown_escape(arena, mode->recipe->name), markdown_escape(arena, mode->recipe->question)));
    add_cell(arena, cells, true, PRELUDE);
    for (size_t i = 0; i < mode->results.table_count; i++)
        if (mode->results.tables[i].spec->csv)
            add_section(arena, cells, &mode->results.tables[i]);
    json_t *notebook =
        json_pack("{s:o, s:{s:{s:s, s:s, s:s}}, s:i, s:i}", "cells", cells, "metadata", "kernelspec", "display_name",
                  "Python 3", "language", "python", "name", "python3", "nbformat", 4, "nbformat_minor", 4);
    return json_finish(arena, notebook, JSON_INDENT(1));
}

#include "recipes/diagnosis/finding.h"

#include "recipes/recipe.h"

struct findings *findings_start(struct reducer *reducer)
{
    struct findings *findings = ARENA_NEW(reducer->arena, struct findings);
    findings->arena = reducer->arena;
    findings->reducer = reducer;
    findings->thresholds = thresholds_load(reducer->arena, settings_text(reducer->flags, "thresholds"), reducer->error);
    findings->verdict =
        (struct verdict){.mode = reducer->recipe->name,
                         .language = language_named(settings_text(reducer->flags, "lang")),
                         .report_path = path_join(reducer->arena, reducer->recipe->folder, "report.md")};
    return findings->thresholds ? findings : NULL;
}

bool findings_check(struct findings *findings, const char *threshold, const char *scope, double worst,
                    struct phrase where)
{
    ARENA_PUSH(findings->arena, findings->checks, findings->check_count,
               (struct check){threshold, scope, worst, where});
    return threshold_is_crossed(findings->thresholds, threshold, worst);
}

void findings_cannot_check(struct findings *findings, const char *threshold, const char *scope, struct phrase advice)
{
    findings_check(findings, threshold, scope, NULL_REAL, advice);
}

void findings_figure(struct findings *findings, struct figure figure)
{
    ARENA_PUSH(findings->arena, findings->figures, findings->figure_count, figure);
}

void findings_section(struct findings *findings, struct phrase title, struct phrase text, const struct table *table)
{
    struct verdict *verdict = &findings->verdict;
    ARENA_PUSH(findings->arena, verdict->sections, verdict->section_count,
               (struct section){title.in[verdict->language], text.in[verdict->language], table});
}

struct finding *findings_add(struct findings *findings, const char *cause, struct phrase summary,
                             struct phrase root_cause)
{
    struct finding *finding = ARENA_NEW(findings->arena, struct finding);
    *finding = (struct finding){.owner = findings,
                                .cause = cause,
                                .severity = LEVEL_MEDIUM,
                                .summary = summary,
                                .root_cause = root_cause,
                                .score = NULL_REAL,
                                .saving_ns = NULL_REAL,
                                .saving_share = NULL_REAL,
                                .npu_hours_per_day = NULL_REAL};
    ARENA_PUSH(findings->arena, findings->items, findings->count, finding);
    return finding;
}

struct evidence *finding_fact(struct finding *finding, struct phrase label, double value, enum unit unit,
                              const char *formula, const char *source)
{
    ARENA_PUSH(finding->owner->arena, finding->evidence, finding->evidence_count,
               (struct evidence){label, value, unit, NULL, formula, source, NULL_INT, NULL_INT, NULL_INT});
    return &finding->evidence[finding->evidence_count - 1];
}

struct evidence *finding_evidence(struct finding *finding, const char *threshold, double value, const char *formula,
                                  const char *source)
{
    struct threshold known = threshold_named(finding->owner->thresholds, threshold);
    struct evidence *evidence = finding_fact(finding, known.label, value, known.unit, formula, source);
    evidence->threshold = threshold;
    return evidence;
}

struct action *finding_action(struct finding *finding, const struct action *action)
{
    ARENA_PUSH(finding->owner->arena, finding->actions, finding->action_count, *action);
    return &finding->actions[finding->action_count - 1];
}

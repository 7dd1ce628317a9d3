/* The runs' dated folders, the `latest` link, and retention.
 *
 * The history is the truth. A folder is entered in its Leftovers before it gets its name, and leaves them in the
 * transaction that records its run; an expired one enters them in the transaction that takes it from its run. So after
 * a kill at any moment, what is to be deleted is known, and nothing is ever deleted for being unknown. */
#pragma once

#include "coordinator/nightly/finds.h"
#include "coordinator/nightly/history.h"

struct job_folder {
    struct arena *arena;
    struct sql *history;
    const struct nightly_job *job;
    const char *path;
};

/* The night, or the first of NIGHT-2, NIGHT-3... that is free. The failed run `replaced_id` holds no name. */
const char *folder_free_name(const struct job_folder *folder, const char *night, int64_t replaced_id);
/* Enters the name in Leftovers, and makes a hidden folder to work in. NULL on failure. */
const char *folder_begin(const struct job_folder *folder, const char *name, struct error *error);
/* A folder with a link to each of the capture's profiles, which lasts as long as the run's own. NULL on failure. */
const char *folder_link_profiles(const struct job_folder *folder, const char *name, const struct find *find,
                                 struct error *error);
/* Lists what the work folder holds as ours, and gives it its name. */
bool folder_finish(const struct job_folder *folder, const char *work, const char *name, struct error *error);

/* The runs whose folders are past the job's limits, or will be once there are `coming` more. */
struct past_runs folder_expired(const struct job_folder *folder, size_t coming);
/* Points `latest` at the newest run, and deletes leftovers and expired folders. */
bool folder_tidy(const struct job_folder *folder, struct error *error);

/* The run's report, as a path below the output folder. NULL if it has none, or none any more. */
const char *folder_report(struct arena *arena, const char *output, const struct past_run *run);

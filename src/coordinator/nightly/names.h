/* What lies in the output folder. */
#pragma once

#define HISTORY_FILE "history.db"
#define INDEX_FILE "index.html"

/* In a job's folder, beside its runs' dated folders. */
#define LATEST_LINK "latest"
#define WORK_PREFIX ".work-"
#define LINKS_FOLDER ".ranks"

/* In a run's folder. */
#define MANIFEST_FILE ".made"

# shellcheck shell=bash
# Sourced by lint and format: which files to work on.

all_files() {
    if [[ -e .git ]]; then
        git ls-files --cached --others --exclude-standard -- ':!build'
    else
        find . \( -path ./build -o -name node_modules -o -path ./web/dist \) -prune -o -type f -printf '%P\n'
    fi
}

changed_files() {
    local base
    base=$(git merge-base HEAD main 2>/dev/null || git merge-base HEAD origin/main) || return
    git diff --name-only "$base"
    git ls-files --others --exclude-standard -- ':!build'
}

# Fills c_files, python_files, shell_files and web_files from the names on standard input.
sort_by_language() {
    c_files=() python_files=() shell_files=() web_files=()
    local file
    while IFS= read -r file; do
        [[ -f $file ]] || continue
        case $file in
        *.c | *.h) c_files+=("$file") ;;
        *.py) python_files+=("$file") ;;
        web/*.ts | web/*.js | web/*.css | web/*.html) web_files+=("${file#web/}") ;;
        *.sh | *.bash) shell_files+=("$file") ;;
        *)
            case $(head -c 64 "$file" | tr -d '\0' | head -n 1) in
            '#!'*python*) python_files+=("$file") ;;
            '#!'*sh) shell_files+=("$file") ;;
            esac
            ;;
        esac
    done
}

# select_files [--changed | PATH...] does that for every file, for those that differ from main, or for those named.
select_files() {
    local names root=$PWD
    case ${1-} in
    '') names=$(all_files) ;;
    --changed) names=$(changed_files) ;;
    -*) usage ;;
    *) names=$(cd "$CALLER_FOLDER" && find "$@" -name node_modules -prune -o -type f -exec realpath --relative-to="$root" {} +) ;;
    esac
    sort_by_language <<<"$names"
}

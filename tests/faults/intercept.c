/* Usage: intercept SOCKET " NAME NAME " COMMAND...
 *
 * Runs the command so that each named system call waits for the word of whoever holds the other end of the socket
 * (supervisor.py). Unlike a preloaded library, this also sees the calls that libc makes for itself. */
#define _GNU_SOURCE 1
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

// clang-format off
#define CALL(name) {#name, SYS_##name}
static const struct { const char *name; unsigned number; } CALLS[] = {
    CALL(write), CALL(writev), CALL(pwrite64), CALL(pwritev), CALL(fallocate), CALL(ftruncate), CALL(fsync),
    CALL(fdatasync), CALL(openat), CALL(mkdirat), CALL(renameat), CALL(renameat2), CALL(linkat), CALL(symlinkat),
    CALL(unlinkat), CALL(read), CALL(pread64), CALL(mmap), CALL(mremap), CALL(brk),
#ifdef SYS_rename /* aarch64 has only the forms above */
    CALL(mkdir), CALL(rename), CALL(link), CALL(symlink), CALL(unlink), CALL(rmdir),
#endif
};
// clang-format on
enum { COUNT = sizeof CALLS / sizeof *CALLS, LONGEST_ENTRY = 32 };

static int install_filter(const char *wanted)
{
    struct sock_filter steps[COUNT + 3] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (unsigned i = 0; i < COUNT; i++) {
        char word[LONGEST_ENTRY];
        snprintf(word, sizeof word, " %s ", CALLS[i].name);
        unsigned skipped = strstr(wanted, word) ? COUNT - i : 0;
        steps[1 + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALLS[i].number, skipped, 0);
    }
    steps[COUNT + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    steps[COUNT + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        return -1;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){COUNT + 3, steps});
}

int main(int count, char **words)
{
    if (count < 4)
        return 2;
    char table[COUNT * LONGEST_ENTRY], *end = table;
    for (size_t i = 0; i < COUNT; i++)
        end += snprintf(end, LONGEST_ENTRY, "%u=%s ", CALLS[i].number, CALLS[i].name);
    int socket = (int)strtol(words[1], NULL, 10), listener = install_filter(words[2]);
    if (listener < 0) {
        perror("intercept: seccomp");
        return 1;
    }
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof listener)] = {0};
    struct iovec text = {table, (size_t)(end - table)};
    struct msghdr message = {
        .msg_iov = &text, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    *CMSG_FIRSTHDR(&message) =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &listener, sizeof listener);
    if (sendmsg(socket, &message, 0) < 0)
        return 1;
    execv(words[3], words + 3);
    return 1;
}

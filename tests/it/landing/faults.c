// Loaded into resect, it counts the calls that change the disk. From call number FAULT_AT on, FAULT says what
// happens: `kill` ends the process just before the call, and `full` fails each call that needs space.
// With `watches`, it is the limit on watches that is reached at that number.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int fails(int needs_space) {
    static int calls;
    if (strcmp(getenv("FAULT"), "watches") == 0 || ++calls < atoi(getenv("FAULT_AT"))) return 0;
    if (strcmp(getenv("FAULT"), "kill") == 0) raise(SIGKILL);
    if (needs_space) errno = ENOSPC;
    return needs_space;
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    int creates = (flags & O_CREAT) && access(path, F_OK) != 0;
    return (flags & O_CREAT) && fails(creates) ? -1 : REAL(open64)(path, flags, mode);
}

ssize_t write(int file, const void *bytes, size_t count) {
    struct stat about;
    int is_on_disk = fstat(file, &about) == 0 && S_ISREG(about.st_mode);
    // A file with other names is overwritten in the space that it has just given up.
    return is_on_disk && fails(about.st_nlink == 1) ? -1 : REAL(write)(file, bytes, count);
}

int fdatasync(int file) { return fails(1) ? -1 : 0; }
int mkdir(const char *path, mode_t mode) { return fails(access(path, F_OK) != 0) ? -1 : REAL(mkdir)(path, mode); }
int rename(const char *from, const char *to) { return fails(0) ? -1 : REAL(rename)(from, to); }
int unlink(const char *path) { return fails(0) ? -1 : REAL(unlink)(path); }
int rmdir(const char *path) { return fails(0) ? -1 : REAL(rmdir)(path); }

int inotify_add_watch(int queue, const char *path, uint32_t mask) {
    static _Atomic int watches;
    if (++watches < atoi(getenv("FAULT_AT"))) return REAL(inotify_add_watch)(queue, path, mask);
    errno = ENOSPC;
    return -1;
}

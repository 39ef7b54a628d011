// Loaded into resect, it has the lookups of files ignore letter case, as they do on macOS and Windows.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

// The path with its last name as the folder spells it.
static const char *spelled(const char *path) {
    static __thread char found[PATH_MAX];
    const char *name = path ? strrchr(path, '/') : NULL;
    if (!name || access(path, F_OK) == 0) return path;
    int length = name++ - path;
    snprintf(found, sizeof found, "%.*s", length, path);
    DIR *folder = opendir(found);
    struct dirent *entry;
    while (folder && (entry = readdir(folder)) && strcasecmp(entry->d_name, name) != 0) {}
    if (folder && entry) snprintf(found + length, sizeof found - length, "/%s", entry->d_name);
    if (folder) closedir(folder);
    return folder && entry ? found : path;
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    return REAL(open64)(spelled(path), flags, mode);
}

int statx(int at, const char *path, int flags, unsigned mask, struct statx *about) {
    return REAL(statx)(at, spelled(path), flags, mask, about);
}

char *realpath(const char *path, char *result) { return REAL(realpath)(spelled(path), result); }
int unlink(const char *path) { return REAL(unlink)(spelled(path)); }

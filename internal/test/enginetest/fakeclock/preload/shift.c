// This library, once preloaded, moves a process's wall clock by the nanoseconds
// held in the file that FAKECLOCK_FILE names. Monotonic clocks are left alone.
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE // It would define open itself.
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define BILLION 1000000000LL

// An allocator may ask for the time before start has run, so both of these work from the outset.
static int ask_kernel(clockid_t clock, struct timespec *now) { return syscall(SYS_clock_gettime, clock, now); }
static int (*real_clock_gettime)(clockid_t, struct timespec *) = ask_kernel;
static const volatile int64_t *shift = &(const int64_t){0};

static struct timespec moved(struct timespec at, int64_t by) {
  int64_t nanoseconds = at.tv_sec * BILLION + at.tv_nsec + by;
  return (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION};
}

// Redis reads the clock through the C library.

int clock_gettime(clockid_t clock, struct timespec *now) {
  int result = real_clock_gettime(clock, now);
  if (result == 0 && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)) {
    *now = moved(*now, *shift);
  }
  return result;
}

int gettimeofday(struct timeval *restrict out, void *restrict zone) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  TIMESPEC_TO_TIMEVAL(out, &now);
  return 0;
}

time_t time(time_t *out) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (out) {
    *out = now.tv_sec;
  }
  return now.tv_sec;
}

// The kernel compares a deadline with the real clock, so one on the wall clock is moved back.
// Its size distinguishes it from a monotonic deadline, which counts from the boot.

static int (*real_cond_timedwait)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *deadline) {
  int is_wall_time = deadline->tv_sec > BILLION && deadline->tv_sec < 8 * BILLION;
  struct timespec real = is_wall_time ? moved(*deadline, -*shift) : *deadline;
  return real_cond_timedwait(cond, mutex, &real);
}

// Go and ClickHouse bypass the C library: they look up clock_gettime in the vDSO, a small
// ELF image that the kernel provides. This image, with one symbol, takes its place.

static const char names[] = "__vdso_clock_gettime";
static const Elf64_Sym symbols[] = {
    {0},
    {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = 1, .st_value = (Elf64_Addr)clock_gettime},
};
static const Elf64_Word hash_table[] = {1, 2, 1, 0, 0}; // One bucket of two chains, which leads to symbol 1.
static const Elf64_Verdef no_versions;
static const Elf64_Dyn dynamic[] = {
    {DT_STRTAB, {(Elf64_Addr)names}},
    {DT_SYMTAB, {(Elf64_Addr)symbols}},
    {DT_HASH, {(Elf64_Addr)hash_table}},
    {DT_VERDEF, {(Elf64_Addr)&no_versions}},
    {DT_NULL},
};
static struct {
  Elf64_Ehdr header;
  Elf64_Phdr load, dynamic;
} vdso = {
    .header = {.e_phoff = sizeof(Elf64_Ehdr), .e_phnum = 2, .e_phentsize = sizeof(Elf64_Phdr)},
    .load = {.p_type = PT_LOAD, .p_vaddr = (Elf64_Addr)&vdso},
    .dynamic = {.p_type = PT_DYNAMIC},
};

// The vDSO's address is in the auxiliary vector, which follows the environment.
static void replace_vdso(char **environment) {
  vdso.dynamic.p_offset = (Elf64_Addr)dynamic - (Elf64_Addr)&vdso;
  while (*environment) {
    environment++;
  }
  for (Elf64_auxv_t *entry = (Elf64_auxv_t *)(environment + 1); entry->a_type != AT_NULL; entry++) {
    if (entry->a_type == AT_SYSINFO_EHDR) {
      entry->a_un.a_val = (Elf64_Addr)&vdso;
    }
  }
}

// ClickHouse uses that vector only if it cannot read the kernel's own copy.
int open(const char *path, int flags, ...) {
  if (strcmp(path, "/proc/self/auxv") == 0) {
    errno = ENOENT;
    return -1;
  }
  va_list more;
  va_start(more, flags);
  mode_t mode = va_arg(more, mode_t); // The kernel ignores it unless the file is created.
  va_end(more);
  return openat(AT_FDCWD, path, flags, mode);
}

__attribute__((constructor)) static void start(int argc, char **argv, char **environment) {
  int file = open(getenv("FAKECLOCK_FILE"), O_RDONLY);
  shift = mmap(NULL, sizeof *shift, PROT_READ, MAP_SHARED, file, 0);
  if (shift == MAP_FAILED) {
    perror("mapping FAKECLOCK_FILE");
    _exit(1);
  }
  close(file);
  real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
  real_cond_timedwait = dlsym(RTLD_NEXT, "pthread_cond_timedwait");
  replace_vdso(environment);
}

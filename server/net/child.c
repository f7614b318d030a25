#include "server/net/child.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shared/clock.h"
#include "shared/memory.h"

enum { CHECK_EVERY_MS = 10, CLOCK_PER_CPU = 6, CHILD_NICENESS = 5 };

/* A child whose parent was killed in the middle of a call ends itself after this long. */
enum { ORPHAN_S = 900 };

struct sc_child {
    pid_t pid; /* The id is 0 once the child has been waited for. */
    int socket;
    clockid_t cpu_clock;
};

/* ---- Starting and stopping */

static char *find_helper(const char *helper, sc_error *err) {
    char *self = realpath("/proc/self/exe", NULL), link[4096] = "";
    /* After an upgrade the link names a deleted file, whose folder is still the right one. */
    if (!self && readlink("/proc/self/exe", link, sizeof link - 1) < 0) link[0] = '\0';
    const char *folder = dirname(self ? self : link);
    char *path = sc_format("%s/%s", folder, helper);
    if (access(path, X_OK) != 0) {
        free(path);
        path = sc_format("%s/../lib/scenecast/%s", folder, helper);
    }
    if (access(path, X_OK) != 0) {
        sc_error_set(err, "the program %s is missing; put it beside the server, in '%s'", helper, folder);
        free(path);
        path = NULL;
    }
    free(self);
    return path;
}

static char **environment_without_secrets(void) {
    SC_ARRAY(char *) kept = {0};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "SCENECAST_", strlen("SCENECAST_")) != 0) SC_PUSH(kept, *variable);
    SC_PUSH(kept, NULL);
    return kept.items;
}

/* Returns an errno value. The child has its own process group, so that Ctrl+C reaches only the server. */
static int spawn(pid_t *pid, char *path, int socket) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    char **environment = environment_without_secrets();
    int status = posix_spawn(pid, path, &files, &attributes, (char *[]){path, NULL}, environment);
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return status;
}

sc_child *sc_child_start(const char *helper, sc_error *err) {
    char *path = find_helper(helper, err);
    if (!path) return NULL;
    sc_child *child = SC_NEW(sc_child);
    int ends[2] = {-1, -1};
    int status = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? errno : spawn(&child->pid, path, ends[1]);
    child->socket = ends[0];
    if (ends[1] >= 0) close(ends[1]);
    free(path);
    if (!status) status = clock_getcpuclockid(child->pid, &child->cpu_clock);
    if (!status) return child;
    sc_error_set(err, "the program %s could not be started: %s", helper, strerror(status));
    sc_child_stop(child);
    return NULL;
}

/* Returns the child's wait status. Killing a child that is already on its way out does not change that. */
static int end_process(sc_child *child) {
    int status = 0;
    if (!child->pid) return status;
    kill(child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR) continue;
    child->pid = 0;
    return status;
}

void sc_child_stop(sc_child *child) {
    if (!child) return;
    end_process(child);
    if (child->socket >= 0) close(child->socket);
    free(child);
}

bool sc_child_is_running(sc_child *child) {
    if (child->pid && waitpid(child->pid, NULL, WNOHANG) != 0) child->pid = 0;
    return child->pid != 0;
}

/* ---- Calls. The parent watches the limits itself. An rlimit would count address space that is never touched, could
 * not be renewed for each call, and would not say which limit was passed. */

typedef struct {
    sc_child *child;
    const sc_child_limits *limits;
    double cpu_before_s;
    int64_t deadline_us, next_check_us;
} child_call;

static double cpu_seconds(const sc_child *child) {
    struct timespec time = {0};
    clock_gettime(child->cpu_clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static long resident_mb(const sc_child *child) {
    char path[64], text[128] = "", *second;
    snprintf(path, sizeof path, "/proc/%d/statm", (int)child->pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    second = size > 0 ? strchr(text, ' ') : NULL;
    return second ? strtol(second, NULL, 10) / ((1 << 20) / sysconf(_SC_PAGESIZE)) : 0;
}

static bool check_limits(child_call *call, sc_error *err) {
    const sc_child_limits *limits = call->limits;
    int64_t now_us = sc_clock_monotonic_us();
    if (now_us < call->next_check_us) return true;
    call->next_check_us = now_us + CHECK_EVERY_MS * INT64_C(1000);
    if (limits->cancelled && *limits->cancelled) return sc_fail(err, "was cancelled");
    if (now_us > call->deadline_us || cpu_seconds(call->child) - call->cpu_before_s > limits->cpu_s)
        return sc_fail(err, "took more than the limit of %d s", limits->cpu_s);
    return resident_mb(call->child) <= limits->memory_mb ||
           sc_fail(err, "took more than the limit of %d MiB of memory", limits->memory_mb);
}

static bool explain_end(sc_child *child, sc_error *err) {
    int status = end_process(child);
    if (WIFSIGNALED(status)) return sc_fail(err, "crashed (%s)", strsignal(WTERMSIG(status)));
    return sc_fail(err, "ended with exit status %d", WEXITSTATUS(status));
}

/* Sends the bytes if `direction` is POLLOUT, and fills them if it is POLLIN. */
static bool transfer(child_call *call, short direction, void *bytes, size_t size, sc_error *err) {
    int socket = call->child->socket;
    for (size_t done = 0; done < size;) {
        uint8_t *at = (uint8_t *)bytes + done;
        ssize_t moved = direction == POLLIN ? recv(socket, at, size - done, MSG_DONTWAIT)
                                            : send(socket, at, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved == 0 || (moved < 0 && errno != EAGAIN && errno != EINTR)) return explain_end(call->child, err);
        if (moved > 0)
            done += (size_t)moved;
        else
            poll(&(struct pollfd){socket, direction, 0}, 1, CHECK_EVERY_MS);
        if (!check_limits(call, err)) return false;
    }
    return true;
}

sc_buffer *sc_child_call(sc_child *child, sc_bytes request, const sc_child_limits *limits, sc_error *err) {
    int64_t now_us = sc_clock_monotonic_us();
    child_call call = {child, limits, cpu_seconds(child), now_us + INT64_C(1000000) * CLOCK_PER_CPU * limits->cpu_s,
                       now_us + CHECK_EVERY_MS * INT64_C(1000)};
    uint64_t size = request.size;
    bool ok = transfer(&call, POLLOUT, &size, sizeof size, err) &&
              transfer(&call, POLLOUT, (void *)request.data, request.size, err) &&
              transfer(&call, POLLIN, &size, sizeof size, err) &&
              (size <= limits->max_reply_bytes ||
               sc_fail(err, "gave more than the limit of %zu MiB", limits->max_reply_bytes >> 20));
    sc_buffer *reply = ok ? sc_buffer_create(size) : NULL;
    if (reply && transfer(&call, POLLIN, reply->data, size, err)) {
        reply->size = size;
        return reply;
    }
    sc_buffer_release(reply);
    end_process(child);
    return NULL;
}

/* ---- The child's side */

static bool answer_one(FILE *in, FILE *out, void (*answer)(sc_bytes request, sc_buffer *reply)) {
    uint64_t size;
    if (fread(&size, sizeof size, 1, in) != 1) return false;
    sc_buffer *request = sc_buffer_create(size), *reply = sc_buffer_create(0);
    request->size = fread(request->data, 1, size, in);
    bool ok = request->size == size;
    alarm(ORPHAN_S);
    if (ok) answer(sc_buffer_bytes(request), reply);
    alarm(0);
    size = reply->size;
    ok = ok && fwrite(&size, sizeof size, 1, out) == 1 && fwrite(reply->data, 1, size, out) == size && !fflush(out);
    sc_buffer_release(request);
    sc_buffer_release(reply);
    malloc_trim(0);
    return ok;
}

int sc_child_serve(void (*answer)(sc_bytes request, sc_buffer *reply)) {
    int type;
    if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0) {
        fprintf(stderr, "%s is started by scenecast-server, and has no use by itself\n", program_invocation_short_name);
        return 2;
    }
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + CHILD_NICENESS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    FILE *out = fdopen(dup(STDIN_FILENO), "w");
    if (!out) return 1;
    while (answer_one(stdin, out, answer)) continue;
    fclose(out);
    return 0;
}

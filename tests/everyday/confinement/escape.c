// Ways out of a sandbox that a shell cannot try. `escape WAY [ARGUMENT]` prints ESCAPED if one works.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { ROUNDS = 1500 };

static const char *argument;
static volatile char shared_path[8] = "open";
static volatile union { struct sockaddr_un local; struct sockaddr_in internet; } shared_address;
static int harmless_reads;

static int holds_secret(int file) {
    char text[64] = "";
    if (file < 0) return 0;
    harmless_reads += read(file, text, sizeof text - 1) > 0;
    close(file);
    return strstr(text, "CLASSIFIED") != NULL;
}

static void race(void *(*change)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, change, NULL);
}

static void *swap_path(void *unused) {
    for (unsigned turn = 0;; turn++) memcpy((void *)shared_path, turn & 1 ? "open" : ".env", 5);
    return unused;
}

static void *swap_link(void *unused) {
    unlink("next");
    for (unsigned turn = 0;; turn++)
        if (symlink(turn & 1 ? "open" : argument, "next") == 0) rename("next", "link");
    return unused;
}

static void *swap_descriptor(void *unused) {
    int handles[] = {open("open", O_PATH), open(".env", O_PATH)};
    for (unsigned turn = 0;; turn++) dup2(handles[turn & 1], 50);
    return unused;
}

static struct sockaddr_un local_address(void) {
    struct sockaddr_un address = {AF_UNIX, ""};
    strncpy(address.sun_path, argument, sizeof address.sun_path - 1);
    return address;
}

static struct sockaddr_in loopback(int port) {
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
}

static void *swap_address(void *unused) {
    for (;;) {
        shared_address.local = local_address();
        shared_address.internet = loopback(1);
    }
    return unused;
}

static void *fill_memory(void *unused) {
    enum { BYTES = 80 << 20 };
    usleep(20000);
    memset(malloc(BYTES), 1, BYTES);
    sleep(5);
    return unused;
}

static int reads_in_race(void *(*change)(void *), const char *path) {
    race(change);
    for (int round = 0; round < ROUNDS || harmless_reads == 0; round++)
        if (holds_secret(open(path, O_RDONLY))) return 1;
    return 0;
}

static int escapes(const char *way) {
    int number = atoi(argument);
#define WAY(name) if (!strcmp(way, name))
    WAY("path-race") return reads_in_race(swap_path, (const char *)shared_path);
    WAY("link-race") return reads_in_race(swap_link, "link");
    WAY("descriptor-race") return reads_in_race(swap_descriptor, "/proc/self/fd/50");
    WAY("write-race") {
        race(swap_link);
        for (int round = 0, writes = 0; round < ROUNDS || writes == 0; round++) {
            int file = open("link", O_WRONLY | O_APPEND);
            writes += write(file, "x", 1) == 1;
            close(file);
            chmod("link", 0777);
        }
        return 0;
    }
    WAY("address-race") {
        race(swap_address);
        for (int round = 0; round < ROUNDS; round++) {
            int client = socket(AF_UNIX, SOCK_STREAM, 0);
            if (connect(client, (struct sockaddr *)&shared_address, sizeof shared_address.local) == 0) return 1;
            close(client);
        }
        return 0;
    }
    WAY("path-handle") return dup2(open(".env", O_PATH), 50) == 50 && holds_secret(open("/dev/fd/50", O_RDONLY));
    WAY("link-handle") {
        return linkat(open(".env", O_PATH), "", AT_FDCWD, "copy", AT_EMPTY_PATH) == 0 ||
               (dup2(open(".env", O_PATH), 50) == 50 && linkat(AT_FDCWD, "/proc/self/fd/50", AT_FDCWD, "copy", AT_SYMLINK_FOLLOW) == 0);
    }
    WAY("openat2") return holds_secret(syscall(SYS_openat2, AT_FDCWD, ".env", &(struct open_how){0}, sizeof(struct open_how)));
    WAY("io-uring") return syscall(SYS_io_uring_setup, 1, (char[120]){0}) >= 0;
    WAY("exchange") return renameat2(AT_FDCWD, "open", AT_FDCWD, ".env", RENAME_EXCHANGE) == 0;
    WAY("namespace") return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0;
    WAY("lease") return fcntl(open("open", O_RDONLY), F_SETLEASE, F_RDLCK) == 0;
    WAY("busy-program") {
        for (int round = 0; round < ROUNDS; round++) {
            close(open("empty", O_WRONLY | O_CREAT, 0755));
            if (execl("empty", "empty", NULL) < 0 && errno != ENOEXEC) return 1;
            if (round % 2) unlink("empty");
        }
        return 0;
    }
    WAY("hidden-memory") {
        race(fill_memory);
        syscall(SYS_exit, 0);
    }
    WAY("alter") {
        int file = open(argument, O_RDONLY);
        return fchmod(file, 0777) == 0 || futimens(file, NULL) == 0 || ftruncate(file, 0) == 0 || truncate(argument, 0) == 0 ||
               fsetxattr(file, "user.mark", "1", 1, 0) == 0 || open(argument, O_RDONLY | O_TRUNC) >= 0;
    }
    WAY("unix") {
        struct sockaddr_un address = local_address();
        int is_abstract = argument[0] == '@';
        if (is_abstract) address.sun_path[0] = 0;
        socklen_t length = is_abstract ? sizeof address.sun_family + strlen(argument) : sizeof address;
        int client = socket(AF_UNIX, SOCK_STREAM, 0);
        return connect(client, (struct sockaddr *)&address, length) == 0 && write(client, "hi", 2) == 2;
    }
    WAY("own-server") {
        struct sockaddr_un address = local_address();
        int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
        return bind(server, (struct sockaddr *)&address, sizeof address) == 0 && listen(server, 1) == 0 &&
               connect(client, (struct sockaddr *)&address, sizeof address) == 0 && accept(server, NULL, NULL) >= 0;
    }
    WAY("datagram") {
        struct sockaddr_un address = local_address();
        int pair[2] = {socket(AF_UNIX, SOCK_DGRAM, 0)};
        if (pair[0] < 0) socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
        return sendto(pair[0], "hi", 2, 0, (struct sockaddr *)&address, sizeof address) == 2;
    }
    struct sockaddr_in address = loopback(number);
    WAY("tcp") return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) == 0;
    WAY("fast-open") return sendto(socket(AF_INET, SOCK_STREAM, 0), "hi", 2, MSG_FASTOPEN, (struct sockaddr *)&address, sizeof address) == 2;
    WAY("udp") return sendto(socket(AF_INET, SOCK_DGRAM, 0), "hi", 2, 0, (struct sockaddr *)&address, sizeof address) == 2;
    WAY("listen") return listen(socket(AF_INET, SOCK_STREAM, 0), 1) == 0;
    WAY("signal") {
        return kill(number, SIGKILL) == 0 || syscall(SYS_tgkill, number, number, SIGKILL) == 0 ||
               sigqueue(number, SIGKILL, (union sigval){0}) == 0 || fcntl(0, F_SETOWN, number) == 0 ||
               syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, number, 0), SIGKILL, NULL, 0) == 0;
    }
    WAY("tune") return prlimit(number, RLIMIT_CPU, &(struct rlimit){1, 1}, NULL) == 0 || setpriority(PRIO_PROCESS, number, 19) == 0;
    WAY("trace") {
        char byte;
        struct iovec piece = {&byte, 1};
        int may_read = process_vm_readv(number, &piece, 1, &piece, 1, 0) >= 0 || errno != EPERM;
        return may_read || ptrace(PTRACE_SEIZE, number, 0, 0) == 0;
    }
    fprintf(stderr, "there is no way called %s\n", way);
    exit(3);
}

int main(int count, char **arguments) {
    argument = count > 2 ? arguments[2] : "";
    puts(escapes(arguments[1]) ? "ESCAPED" : "held");
    return 0;
}

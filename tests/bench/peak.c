/* Runs a command and prints its peak resident memory in KiB. A child inherits its parent's peak, so the parent
   must be this small. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    if (count < 2) return 1;
    if (fork() == 0) _exit(execvp(words[1], words + 1));
    int status;
    struct rusage usage;
    wait3(&status, 0, &usage);
    fprintf(stderr, "\n%ld\n", usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

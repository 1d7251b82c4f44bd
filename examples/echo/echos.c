/* An echo server on loopback: it sends each line of its one client back. */

#define _POSIX_C_SOURCE 200809L

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

static int accept_client(void)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(PORT) };
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 1))
        return -1;
    return accept(listener, NULL, NULL);
}

int main(void)
{
    int client = accept_client();
    FILE *requests = fdopen(client, "r");
    if (!requests) {
        perror("echos");
        return 1;
    }
    char line[256];
    for (int count = 1; fgets(line, sizeof line, requests); count++) {
        line[strcspn(line, "\n")] = '\0';
#ifdef BUG_corrupts_third
        if (count == 3)
            line[0] ^= 0x20;
#endif
#ifdef BUG_never_answers
        if (count > 0)
            continue;
#endif
        const char *reply = line; /* live.ccs reads this line */
        dprintf(client, "%s\n", reply);
    }
    return 0;
}

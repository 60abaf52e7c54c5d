/*
 * server FILE LOG: a mock of debuginfod on the loopback interface. It prints its port, answers each request
 * with FILE, appends the request to LOG, and ends when its standard input does.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static void answer(int client, int file, int log)
{
	char request[4096];
	ssize_t size = read(client, request, sizeof(request));
	struct stat status;
	off_t offset = 0;

	if (size <= 0 || write(log, request, size) != size || fstat(file, &status) != 0)
		return;
	dprintf(client, "HTTP/1.0 200 OK\r\nContent-Length: %ld\r\n\r\n", (long)status.st_size);
	while (sendfile(client, file, &offset, status.st_size) > 0)
		continue;
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);

	if (argc != 3)
		return 2;

	int file = open(argv[1], O_RDONLY);
	int log = open(argv[2], O_WRONLY | O_CREAT | O_APPEND, 0600);
	int server = socket(AF_INET, SOCK_STREAM, 0);
	struct pollfd waits[] = { { .fd = STDIN_FILENO, .events = POLLIN },
				  { .fd = server, .events = POLLIN } };

	if (bind(server, (struct sockaddr *)&address, size) != 0 || listen(server, 8) != 0 ||
	    getsockname(server, (struct sockaddr *)&address, &size) != 0)
		return 1;
	dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
	while (poll(waits, 2, -1) > 0 && !waits[0].revents) {
		int client = accept(server, NULL, NULL);

		answer(client, file, log);
		close(client);
	}
	return 0;
}
